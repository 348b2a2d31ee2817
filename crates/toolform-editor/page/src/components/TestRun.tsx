// Runs the handler on the mock input, and shows all that came of it.

import { useLayoutEffect, useRef } from "preact/hooks";
import type { ToolDraft } from "../api";
import type { Session } from "../session";
import { isSame } from "../store";
import type { Result } from "../trials";
import { Icon } from "./Icon";

const OUTCOMES: Record<Result["outcome"], string> = {
  done: "Result",
  refused: "The input was refused, so nothing ran",
  failed: "The run failed",
  stopped: "The run was stopped",
};

export function TestRun({ session: { store, trials }, tool }: { session: Session; tool: ToolDraft }) {
  const { command, path } = store.opened;
  const { running } = trials;
  const trial = trials.of(tool);

  return (
    <section aria-label="Test run">
      <div class="try-head">
        <h2>Test run</h2>
        {command.length > 0 && (
          <button
            type="button"
            class={running ? "danger" : "primary"}
            onClick={() => (running ? trials.stop() : trials.run(tool))}
          >
            <Icon name={running ? "stop" : "play"} /> {running ? "Stop" : "Run"}
          </button>
        )}
      </div>
      <p class="hint">
        {command.length > 0
          ? "Sends the mock input to "
          : "To run this tool on the mock input, start the editor again. It will offer any unsaved work: "}
        <code>{command.length > 0 ? command.join(" ") : `toolform edit ${path} -- COMMAND`}</code>
      </p>
      <div class="ran" role="status">
        {running && <p>{running.trial === trial ? "Running…" : `${running.name} is still running.`}</p>}
        {trial.result && <Report result={trial.result} tool={tool} input={trial.input.text ?? ""} />}
      </div>
    </section>
  );
}

function Report({ result, tool, input }: { result: Result; tool: ToolDraft; input: string }) {
  const { outcome, error, output, standard_error, notes } = result;
  const changed = !isSame(result.tool, tool) ? "tool" : result.input !== input && "mock input";
  const summary = [...notes, error ?? output ?? "It may have done part of its work."].join("\n");
  return (
    <>
      {changed && <p class="stale">Out of date: the {changed} has changed since this run.</p>}
      <Listing title={OUTCOMES[outcome]} text={summary} tone={changed ? "" : outcome} />
      {error && output && <Listing title="Standard output" text={output} />}
      {standard_error && <Listing title="Standard error" text={standard_error} showsEnd />}
    </>
  );
}

interface ListingProps {
  title: string;
  text: string;
  tone?: string;
  showsEnd?: boolean;
}

function Listing({ title, text, tone = "", showsEnd }: ListingProps) {
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    if (showsEnd) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [text]);

  return (
    <div class={`listing ${tone}`}>
      <div class="listing-head">{title}</div>
      <pre ref={box} tabIndex={0}>
        {text}
      </pre>
    </div>
  );
}
