/** All that one response holds. */

import { AnyCall, type Call, describe, Foreign } from "./call.js";
import { attempt } from "./errors.js";
import type * as native from "./native.js";
import type { Reply } from "./output.js";
import { type Usage, usage } from "./records.js";
import { type RunOptions, run } from "./run.js";
import type { Tools } from "./tools.js";
import { Turn } from "./turn.js";

/** The calls in one response, in the model's order. To end a loop, ask `isFinal`, and not whether there are any. */
export class Calls<T = Record<string, unknown>, Answer = unknown> implements Iterable<Call<T>> {
  /** The items that wait for the client and are not calls of the set's tools. */
  readonly foreign: readonly Foreign[];
  /** What the model said beside its calls, without its thoughts. */
  readonly text: string;
  /** Why the model stopped. */
  readonly stop: "finished" | "paused" | "cut-off" | "refused" | "malformed";
  /** The model's or the provider's words, if the turn was refused or malformed. */
  readonly reason: string | undefined;
  /** The tokens that the response cost, if it says. */
  readonly usage: Usage | undefined;
  readonly responseId: string | undefined;
  readonly #tools: Tools<T, Answer>;
  readonly #native: native.Calls;
  readonly #calls: readonly AnyCall[];

  private constructor(
    tools: Tools<T, Answer>,
    calls: native.Calls,
    own: readonly AnyCall[],
    foreign: readonly Foreign[],
  ) {
    const described = JSON.parse(calls.describe());
    this.foreign = foreign;
    this.text = described.text;
    this.stop = described.stop;
    this.reason = described.reason ?? undefined;
    this.usage = described.usage ? usage(described.usage) : undefined;
    this.responseId = described.response_id ?? undefined;
    this.#tools = tools;
    this.#native = calls;
    this.#calls = own;
  }

  /** @internal */
  static of<T, Answer>(tools: Tools<T, Answer>, calls: native.Calls): Calls<T, Answer> {
    const [own, foreign]: [AnyCall[], Foreign[]] = [[], []];
    for (const item of calls.takeItems()) {
      const described = describe(item);
      if ("kind" in described) foreign.push(new Foreign(item, described));
      else own.push(new AnyCall(tools, item, described));
    }
    return new Calls(tools, calls, own, foreign);
  }

  get length(): number {
    return this.#calls.length;
  }

  [Symbol.iterator](): Iterator<Call<T>> {
    return (this.#calls as readonly unknown[] as readonly Call<T>[])[Symbol.iterator]();
  }

  map<U>(convert: (call: Call<T>, index: number) => U): U[] {
    return Array.from(this, convert);
  }

  /**
   * Whether this is the model's final answer: the turn is finished, and nothing in it waits.
   *
   * @throws {InvalidCall} If the turn was cut off or refused without a call, and so leaves nothing to go on with.
   */
  isFinal(): boolean {
    return attempt(() => this.#native.isFinal());
  }

  /**
   * The model's text as the structured `answer` that the tools were compiled with.
   *
   * @throws {InvalidCall} If the model refused, was cut off, wrote something invalid, or is not done yet.
   */
  async answer(): Promise<Answer> {
    return (await this.#tools.decodeAnswer(attempt(() => this.#native.answerText()))).value;
  }

  /** The turn with these replies, to render or to save. */
  turn(replies: Iterable<Reply> = []): Turn {
    return new Turn(this.#native.turn()).extend(replies);
  }

  /** The same calls, with these JSON values for hidden parameters. */
  bind(values: Record<string, unknown>): Calls<T, Answer> {
    const tools = this.#tools.bind(values);
    return new Calls(
      tools,
      this.#native,
      this.#calls.map((call) => call.bind(values) as AnyCall),
      this.foreign,
    );
  }

  /**
   * Runs the valid calls concurrently, and rejects the others. The replies are in the calls' order.
   *
   * What `execute` throws fails its own call, and is that reply's `error`. The model reads its message only if
   * it is a `ToolError`.
   */
  async run(options: RunOptions<T> = {}): Promise<Reply[]> {
    return run((options.bind ? this.bind(options.bind) : this).#calls, options as RunOptions);
  }
}
