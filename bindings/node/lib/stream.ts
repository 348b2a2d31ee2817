/** A response while it streams. */

import { Calls } from "./calls.js";
import { attempt } from "./errors.js";
import { bytesOf, type JsonObject, stringify } from "./json.js";
import type * as native from "./native.js";
import { load } from "./tape.js";
import type { Tools } from "./tools.js";

/** More of the model's text or reasoning, or news of a call. A withdrawn call is not yours to run. */
export type StreamEvent =
  | { type: "text" | "reasoning"; text: string }
  | {
      type: "started" | "arguments" | "finished" | "withdrawn";
      /** The call's number, from 0. `Stream.partial` takes it. */
      call: number;
      name: string;
    };

/** Reads a streamed response. Show its events, with `for await`, and run the calls that `finish` gives. */
export class Stream<T = Record<string, unknown>, Answer = unknown> implements AsyncIterable<StreamEvent> {
  readonly #tools: Tools<T, Answer>;
  readonly #native: native.Stream;
  readonly #events: AsyncGenerator<StreamEvent, void>;
  readonly #shown = new Map<number, JsonObject>();
  #failure: { error: unknown } | undefined;
  #calls: Calls<T, Answer> | undefined;

  /** @internal */
  constructor(tools: Tools<T, Answer>, stream: native.Stream, source: AsyncIterable<unknown> | Iterable<unknown>) {
    const isIterable = typeof source === "object" && (Symbol.asyncIterator in source || Symbol.iterator in source);
    if (!isIterable || ArrayBuffer.isView(source)) {
      throw new TypeError("this is not a stream; await it first, or pass a whole response to `calls`");
    }
    this.#tools = tools;
    this.#native = stream;
    // An SDK's helper keeps events only for an iterator that exists when they come.
    const pieces = Symbol.asyncIterator in source ? source[Symbol.asyncIterator]() : undefined;
    this.#events = this.#read(pieces ? { [Symbol.asyncIterator]: () => pieces } : source);
  }

  async *#read(source: AsyncIterable<unknown> | Iterable<unknown>): AsyncGenerator<StreamEvent, void> {
    try {
      for await (const piece of source) yield* this.push(piece);
    } catch (error) {
      this.#failure = { error };
      throw error;
    }
  }

  /** As with any stream, leaving the loop early closes the source. */
  [Symbol.asyncIterator](): AsyncIterator<StreamEvent> {
    return this.#events;
  }

  /**
   * Takes an SDK's event, or text or bytes that are split anywhere, where there is no source to iterate.
   *
   * @throws {ResponseError} If the provider sent an error, or the stream is not of the target's API.
   */
  push(piece: unknown): StreamEvent[] {
    const bytes = typeof piece === "string" ? Buffer.from(piece) : ArrayBuffer.isView(piece) && bytesOf(piece);
    const events = attempt(() => (bytes ? this.#native.push(bytes) : this.#native.pushEvent(stringify(piece))));
    return JSON.parse(events).map(([type, call, name]: [string, unknown, string?]) =>
      name === undefined ? { type, text: call } : { type, call, name },
    );
  }

  /**
   * What has come of a call's arguments, in the author's shape, or `undefined` if nothing has or the stream is
   * finished. It is for display: nothing is validated, and a string may be half written. It is cheap enough
   * to ask after every event: past 4 KiB it lags by under a hundredth, and you get the same object until there is news.
   */
  partial(call: number): JsonObject | undefined {
    const partial = this.#native.partial(call);
    if (typeof partial !== "boolean") this.#shown.set(call, load(partial));
    return partial ? this.#shown.get(call) : undefined;
  }

  /** Reads the rest of the source, and gives all the calls. One that was left unfinished has an `error`. */
  async finish(): Promise<Calls<T, Answer>> {
    while (!(await this.#events.next()).done);
    if (this.#failure) throw this.#failure.error;
    this.#calls ??= Calls.of(
      this.#tools,
      attempt(() => this.#native.finish()),
    );
    return this.#calls;
  }
}
