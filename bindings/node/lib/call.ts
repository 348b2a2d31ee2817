/** What waits for a reply: a call of one of the set's tools, or a foreign item. */

import { attempt, type Invalid, InvalidCall, invalid, messageOf, unbound } from "./errors.js";
import { type Eventually, isPromise, now } from "./eventually.js";
import { bindings, type JsonObject, stringify } from "./json.js";
import type * as native from "./native.js";
import { Reply, reply } from "./output.js";
import type { Misspelling, Repair } from "./records.js";
import type { Origin } from "./sources.js";
import { load, SHARED, TapeReader } from "./tape.js";
import { validate } from "./validation.js";

/** One call of a model's, good or bad. Checking `error` or `name` narrows `arguments`. */
export type Call<T = Record<string, unknown>> = { [Name in keyof T]: GoodCall<Name, T[Name]> }[keyof T] | BadCall<T>;

export interface GoodCall<Name, Arguments> extends Omit<AnyCall, "name" | "arguments" | "error" | "bind"> {
  /** The tool's name in the set. */
  readonly name: Name;
  /** The validated arguments, with the bound ones. */
  readonly arguments: Arguments;
  readonly error: undefined;
  /** The same call, with these JSON values for hidden parameters. */
  bind(values: Record<string, unknown>): Call<Record<Name & string, Arguments>>;
}

export interface BadCall<T = Record<string, unknown>> extends Omit<AnyCall, "arguments" | "error" | "bind"> {
  /** Reading it throws the `error`. */
  readonly arguments: never;
  /** Why it must not run. `reject()` sends that as feedback. */
  readonly error: InvalidCall;
  /** The same call with these values for hidden parameters, which may be all that it lacked. */
  bind(values: Record<string, unknown>): Call<T>;
}

interface Described {
  id: string;
  name: string;
  error?: Invalid | null;
}

interface DescribedCall extends Described {
  is_unknown?: true;
  original_name?: string;
  prefix?: string;
  repairs?: Repair[];
  misspellings?: Misspelling[];
}

interface DescribedForeign extends Described {
  kind: string;
  item: JsonObject;
}

export function describe<T extends Described = DescribedCall | DescribedForeign>(item: native.Item): T {
  const described = item.describe();
  return typeof described === "string" ? JSON.parse(described) : load(described);
}

function reject(item: native.Item, reason: unknown): Reply {
  const message = reason ? messageOf(reason).toWellFormed() : "The call was declined, and did not run.";
  return new Reply(item.reply(stringify({ error: message })), typeof reason === "string" ? undefined : reason);
}

/** Where a call learns of its tool. */
interface Origins {
  origin(name: string): Origin;
}

type Verdict = { value: unknown; error?: undefined } | { error: InvalidCall };

/** What good and bad calls have alike. Each needs a `reply`, or to be rejected. */
export class AnyCall {
  /** The id that the result quotes. */
  readonly id: string;
  /** The tool's name in the set, or what the model wrote if there is no such tool. */
  readonly name: string;
  /** The tool's name without its prefix, which is what its server knows it by. */
  readonly originalName: string;
  readonly prefix: string | undefined;
  /** What was mended in the call. */
  readonly repairs: readonly Repair[];
  /** Keys that were passed on, but that look like slips. */
  readonly misspellings: readonly Misspelling[];
  readonly #origin: Origin;
  readonly #native: native.Item;
  #verdict: Eventually<Verdict> | undefined;

  /** @internal */
  constructor(tools: Origins, item: native.Item, described: DescribedCall) {
    this.id = described.id;
    this.name = described.name;
    this.originalName = described.original_name ?? described.name;
    this.prefix = described.prefix;
    this.repairs = described.repairs ?? [];
    this.misspellings = described.misspellings ?? [];
    this.#origin = described.is_unknown ? {} : tools.origin(described.name);
    this.#native = item;
    if (described.error) this.#verdict = { error: invalid(described.error) };
  }

  /** @internal */
  get origin(): Origin {
    return this.#origin;
  }

  get error(): InvalidCall | undefined {
    return this.#verdictNow().error;
  }

  get arguments(): unknown {
    const verdict = this.#verdictNow();
    if (verdict.error) throw verdict.error;
    return verdict.value;
  }

  /**
   * The arguments as plain JSON in the author's shape, say to show for approval. Nothing hidden is among them.
   *
   * @throws {InvalidCall} If the schema refuses the call.
   */
  get json(): JsonObject {
    return load(attempt(() => this.#native.json()));
  }

  /** Waits for the schema's async refinements, after which `error` and `arguments` can be read. */
  async validate(): Promise<void> {
    await this.#judge(true);
  }

  #verdictNow(): Verdict {
    return now(this.#judge(false), "await call.validate()");
  }

  #judge(mayWait: boolean): Eventually<Verdict> {
    if (this.#verdict) return this.#verdict;
    // A refinement that throws has a bug, and that fails only this call.
    const failed = (error: unknown) => ({ error: error instanceof InvalidCall ? error : unbound(error) });
    const settle = (verdict: Verdict) => (this.#verdict = verdict);
    try {
      const reader = new TapeReader(attempt(() => this.#native.arguments(SHARED)));
      const [value, { input }] = [reader.read(), this.origin];
      const refuse = (found: string) => this.#native.refuse(found);
      const typed = input ? validate(input, value, { hasProto: reader.hasProto, mayWait, refuse }) : { value };
      this.#verdict = isPromise(typed) ? typed.catch(failed).then(settle) : typed;
    } catch (error) {
      this.#verdict = failed(error);
    }
    return this.#verdict;
  }

  /** The same call, with these JSON values for hidden parameters. */
  bind(values: Record<string, unknown>): Call {
    const item = attempt(() => this.#native.bind(bindings(values)));
    return new AnyCall({ origin: () => this.origin }, item, describe(item)) as Call;
  }

  /**
   * Answers with the tool's result: text, data, an `Image` or an `Output`. One that fails the output schema
   * becomes an error result, and never reaches the model.
   */
  reply(result?: unknown): Reply {
    return now(reply(this.#native, result, this.origin.output, false), "replyAsync");
  }

  /** The same for an output schema with async refinements. */
  async replyAsync(result?: unknown): Promise<Reply> {
    return reply(this.#native, result, this.origin.output, true);
  }

  /** Answers with an error, which the model reads: `reason`, or else the call's own `error`, or that it was declined. */
  reject(reason?: string | Error): Reply {
    return reject(this.#native, reason || this.error);
  }
}

/**
 * An item that waits for the client and is no call of the set's tools, such as a shell call. Nothing in it is
 * validated. One that gets no reply is declined when its turn is rendered.
 */
export class Foreign {
  /** The id that the answer quotes. */
  readonly id: string;
  /** The name of the tool that it calls, or else its kind. */
  readonly name: string;
  /** The item's `type` in its API, such as `custom_tool_call` or `mcp_approval_request`. */
  readonly kind: string;
  /** Why it must not be acted on, if it was cut off or its turn ended badly. */
  readonly error: InvalidCall | undefined;
  readonly #item: JsonObject;
  readonly #native: native.Item;

  /** @internal */
  constructor(item: native.Item, described: DescribedForeign) {
    this.id = described.id;
    this.name = described.name;
    this.kind = described.kind;
    this.error = described.error ? invalid(described.error) : undefined;
    this.#item = described.item;
    this.#native = item;
  }

  /** The item as its API sent it. Reading it throws the `error`, if there is one. */
  get item(): JsonObject {
    if (this.error) throw this.error;
    return this.#item;
  }

  /** Answers it. Where the answer is an item with fields of its own, an object gives those: `{ approve: true }`. */
  reply(result: unknown): Reply {
    return reply(this.#native, result) as Reply;
  }

  /** Declines it, or reports that it failed. */
  reject(reason?: string | Error): Reply {
    return reject(this.#native, reason || this.error);
  }
}
