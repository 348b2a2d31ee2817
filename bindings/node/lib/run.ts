/** Runs a turn's calls. */

import type { AnyCall, Call, GoodCall } from "./call.js";
import type { Context } from "./definition.js";
import { ToolError } from "./errors.js";
import { Reply } from "./output.js";

type Decision = boolean | string | undefined;

export interface RunOptions<T = Record<string, unknown>> {
  /** Is passed to each `execute`. Once it aborts no further call starts, and `run` rejects with its reason. */
  signal?: AbortSignal | undefined;
  /** JSON values for hidden parameters. */
  bind?: Record<string, unknown>;
  /**
   * Is asked about each valid call before any runs. Only `true` lets it run. `false` or a reason rejects it,
   * and `undefined` leaves it without a reply, to be resumed later.
   */
  approve?(call: Extract<Call<T>, { error: undefined }>): Decision | Promise<Decision>;
  /** Runs the calls of tools that have no `execute`. */
  fallback?(args: unknown, context: Context): unknown;
  /** Run the calls one after the other. */
  inOrder?: boolean;
  /** Is told of each failure whose cause the model does not learn. By default that goes to `console.error`. */
  onError?(error: unknown, call: Call<T>): void;
}

export async function run(calls: readonly AnyCall[], options: RunOptions): Promise<Reply[]> {
  const signal = options.signal ?? new AbortController().signal;
  signal.throwIfAborted();
  let onAbort = () => {};
  const aborted = new Promise<never>((_, reject) => {
    onAbort = () => reject(signal.reason);
  });
  signal.addEventListener("abort", onAbort);
  try {
    return await Promise.race([new Runner(options, signal).run(calls), aborted]);
  } finally {
    signal.removeEventListener("abort", onAbort);
  }
}

class Runner {
  constructor(
    readonly options: RunOptions,
    readonly signal: AbortSignal,
  ) {}

  async run(calls: readonly AnyCall[]): Promise<Reply[]> {
    const steps: (AnyCall | Reply)[] = [];
    for (const call of calls) {
      const step = await this.#screen(call);
      if (step) steps.push(step);
    }
    if (!this.options.inOrder) return Promise.all(steps.map((step) => this.#answer(step)));
    const replies = [];
    for (const step of steps) replies.push(await this.#answer(step));
    return replies;
  }

  /** The call if it is to run, its reply if it is not, or nothing if it waits. */
  async #screen(call: AnyCall): Promise<AnyCall | Reply | undefined> {
    await call.validate();
    this.signal.throwIfAborted();
    if (call.error) {
      if (call.error.kind === "binding") this.#report(call.error, call);
      return call.reject();
    }
    const decision = this.options.approve ? await this.options.approve(call as GoodCall<string, unknown>) : true;
    if (decision === true) return call;
    if (decision === false || typeof decision === "string") return call.reject(decision || undefined);
    if (decision === undefined) return undefined;
    throw new TypeError("`approve` must give true, false, a reason or undefined");
  }

  async #answer(call: AnyCall | Reply): Promise<Reply> {
    if (call instanceof Reply) return call;
    this.signal.throwIfAborted();
    let result: unknown;
    try {
      const execute = call.origin.execute ?? this.options.fallback;
      if (!execute) throw new TypeError(`${call.name} has no \`execute\`, and \`run\` has no \`fallback\``);
      result = await execute(call.arguments as never, { signal: this.signal, call: call as GoodCall<string, unknown> });
    } catch (error) {
      this.signal.throwIfAborted();
      if (error instanceof ToolError) return call.reject(error);
      this.#report(error, call);
      // An error's own words can hold a password or a bound value.
      return new Reply(call.reject("The tool failed.").native, error);
    }
    const reply = await call.replyAsync(result);
    if (reply.error) this.#report(reply.error, call);
    return reply;
  }

  #report(error: unknown, call: AnyCall): void {
    if (this.options.onError) this.options.onError(error, call as Call);
    else console.error("toolform: %s failed:", call.name, error);
  }
}
