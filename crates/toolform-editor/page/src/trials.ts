// Each tool's mocks and last test run. They follow the tool through renames, moves and undos.

import { api, type Ran, type SchemaPart, type ToolDraft } from "./api";
import { messageOf } from "./hooks";
import type { Store } from "./store";
import { sentence } from "./words";

export interface Mock {
  /** Counts the presses of Generate. */
  seed: number;
  text?: string;
  /** A mock follows its schema until it is typed in. */
  isTyped: boolean;
}

export interface Result extends Omit<Ran, "outcome"> {
  outcome: Ran["outcome"] | "stopped";
  /** What it is the result of. */
  tool: ToolDraft;
  input: string;
}

export type Trial = Record<SchemaPart, Mock> & { result?: Result };

export class Trials {
  /** The one run that is under way. */
  running?: { trial: Trial; name: string; abort: AbortController };
  private readonly trials = new WeakMap<ToolDraft, Trial>();

  constructor(
    private readonly store: Store,
    private readonly onChange: () => void,
  ) {}

  of(tool: ToolDraft): Trial {
    const first = this.store.firstVersion(tool);
    const blank = () => ({ seed: 0, isTyped: false });
    const trial = this.trials.get(first) ?? { input: blank(), output: blank() };
    this.trials.set(first, trial);
    return trial;
  }

  set(mock: Mock, values: Partial<Mock>): void {
    Object.assign(mock, values);
    this.onChange();
  }

  async run(tool: ToolDraft): Promise<void> {
    if (this.running) return;
    const [trial, abort] = [this.of(tool), new AbortController()];
    const input = trial.input.text ?? "";
    this.running = { trial, name: tool.name, abort };
    trial.result = undefined;
    this.onChange();

    const nothing = { error: null, output: null, standard_error: "", notes: [] };
    const ran = await api
      .run({ base: this.store.opened.base, edits: [tool] }, input, abort.signal)
      .catch((error) =>
        abort.signal.aborted
          ? { ...nothing, outcome: "stopped" as const }
          : { ...nothing, outcome: "failed" as const, error: sentence(messageOf(error)) },
      );
    trial.result = { ...ran, tool, input };
    this.running = undefined;
    this.onChange();
  }

  /** The server ends the handler, and all that it started, when its request is given up. */
  stop(): void {
    this.running?.abort.abort();
  }
}
