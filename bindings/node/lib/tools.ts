/** One request's tools. */

import { AnyCall, type Call, describe } from "./call.js";
import { Calls } from "./calls.js";
import { Decoder } from "./decoder.js";
import { attempt, type InvalidCall, invalid } from "./errors.js";
import { type Eventually, now, then } from "./eventually.js";
import { bindings, bytesOf, type JsonObject, jsonText, stringify } from "./json.js";
import type * as native from "./native.js";
import type { Reply } from "./output.js";
import { type CompiledTool, type Decoded, inCamelCase, type Note, note } from "./records.js";
import type { Origin, Sources } from "./sources.js";
import type { Issue, StandardSchema } from "./standard.js";
import { Stream } from "./stream.js";
import { load } from "./tape.js";
import type { Turn } from "./turn.js";
import { problems, validate } from "./validation.js";

/** A part of a request. It is in the target's spelling, so it must pass for any SDK's type. */
// biome-ignore lint/suspicious/noExplicitAny: as above
export type Wire = any;

/** With `tool`, the model must call the tool that its author calls so. */
export type ToolChoice<Name = string> = "auto" | "validated" | "none" | "required" | { tool: Name };

/** What a model wrote for a call: JSON text, or what an SDK has parsed. */
type Written = string | Uint8Array | object;

type AnyDecoded<T> = { [Name in keyof T]: Decoded<T[Name], Name> }[keyof T];

interface Described {
  target: string;
  tools: [name: string, source: number][];
  left_out: (Note & { name: string })[];
}

/**
 * Tools that are ready for one target. Get them from `compile`. They never change.
 *
 * @typeParam T For each tool's name, the type of its arguments.
 * @typeParam Answer The type of the structured answer.
 */
export class Tools<T = Record<string, unknown>, Answer = unknown> {
  /** The target's name. */
  readonly target: string;
  /** What is not declared, and why: unusable tools under `isolate`, and other providers' built-in tools. */
  readonly leftOut: Note[];
  readonly #native: native.Tools;
  readonly #sources: Sources;
  readonly #origins: Map<string, Origin>;
  readonly #bound: object;
  readonly #decoders = new Map<string | null, Decoder>();

  /** @internal */
  constructor(tools: native.Tools, sources: Sources, bound: object = {}, same?: Tools<T, Answer>) {
    this.#native = tools;
    this.#sources = sources;
    this.#bound = bound;
    if (same) {
      [this.target, this.leftOut, this.#origins] = [same.target, same.leftOut, same.#origins];
      return;
    }
    const described: Described = JSON.parse(tools.describe());
    this.target = described.target;
    this.leftOut = sources.unusable.flatMap((error) => error.errors);
    for (const each of described.left_out) this.leftOut.push(note(each.name, each));
    this.#origins = new Map(described.tools.map(([name, source]) => [name, sources.origins[source] ?? {}]));
  }

  /** The request's `tools`. For Bedrock, that is `toolConfig.tools`. */
  get declarations(): Wire[] {
    return JSON.parse(this.#native.declarations());
  }

  /** The request's fields that ask for the structured `answer`. */
  get responseFormat(): Wire {
    return JSON.parse(attempt(() => this.#native.responseFormat()));
  }

  /** The tools' names in the set: the authors', after any prefix. */
  get names(): (keyof T & string)[] {
    return [...this.#origins.keys()] as (keyof T & string)[];
  }

  /** How the tool that its author calls `name` is declared. */
  tool(name: keyof T & string): CompiledTool {
    return this.#compiled(String(name));
  }

  /** How the structured `answer` is declared. */
  get answer(): CompiledTool {
    return this.#compiled(null);
  }

  #compiled(name: string | null): CompiledTool {
    const tool = inCamelCase<CompiledTool>(JSON.parse(attempt(() => this.#native.describeTool(name))));
    return { ...tool, notes: tool.notes.map((each) => note(tool.name, each)) };
  }

  /**
   * The request's `tool_choice` (Gemini: `toolConfig`; Bedrock: `toolConfig.toolChoice`). On Gemini's Interactions,
   * it goes into `generation_config`.
   */
  toolChoice(choice: ToolChoice<keyof T & string>): Wire {
    return this.#choose(choice, false);
  }

  /** The request's fields that make this choice, and ask for at most one call in the response. */
  oneCallAtATime(choice: ToolChoice<keyof T & string> = "auto"): Wire {
    return this.#choose(choice, true);
  }

  #choose(choice: ToolChoice, isSingle: boolean): Wire {
    const [mode, tool] = typeof choice === "string" ? [choice, null] : ["required", String(choice.tool)];
    return JSON.parse(attempt(() => this.#native.toolChoice(mode, tool, isSingle)));
  }

  /**
   * Only these tools, for one request. It is quick, and changes no declared name. Decode a response with the
   * selection that its request declared.
   *
   * @throws {CompileError} If a name is not among these tools.
   */
  select<Name extends keyof T & string>(names: Iterable<Name>): Tools<Pick<T, Name>, Answer> {
    const selected = attempt(() => this.#native.select([...names]).bind(stringify(this.#bound)));
    return new Tools(selected, this.#sources, this.#bound);
  }

  /** The same tools, whose calls get these JSON values for their hidden parameters. It is quick. */
  bind(values: Record<string, unknown>): Tools<T, Answer> {
    const bound = attempt(() => this.#native.bind(bindings(values)));
    return new Tools(bound, this.#sources, { ...this.#bound, ...values }, this);
  }

  /**
   * Decodes one call, from the name and the arguments that the model wrote.
   *
   * @throws {InvalidCall} If the call must not run. Its message is feedback for the model.
   */
  decode<Name extends keyof T & string>(name: Name, args: Written): Decoded<T[Name], Name>;
  decode(name: string, args: Written): AnyDecoded<T>;
  decode(name: string, args: Written): unknown {
    return now(this.#decode(String(name), jsonText(args), false), "decodeAsync");
  }

  /** The same for a schema with async refinements. */
  decodeAsync<Name extends keyof T & string>(name: Name, args: Written): Promise<Decoded<T[Name], Name>>;
  decodeAsync(name: string, args: Written): Promise<AnyDecoded<T>>;
  async decodeAsync(name: string, args: Written): Promise<unknown> {
    return this.#decode(String(name), jsonText(args), true);
  }

  /**
   * Decodes the text of a structured answer.
   *
   * @throws {InvalidCall} If it does not fit.
   */
  async decodeAnswer(text: string): Promise<Decoded<Answer>> {
    return (await this.#decode(null, jsonText(text), true)) as Decoded<Answer>;
  }

  /** @internal For a framework whose hook cannot wait. */
  decodeAnswerNow(text: string): Decoded<Answer> {
    return now(this.#decode(null, jsonText(text), false), "decodeAnswer") as Decoded<Answer>;
  }

  #decode(name: string | null, text: string, mayWait: boolean): Eventually<Decoded> {
    const decoder = this.#decoders.get(name) ?? this.#decoder(name);
    const decoded = decoder.decode(text);
    return decoder.schema ? this.#validate(decoder.schema, decoded, decoder.hasProto, name, text, mayWait) : decoded;
  }

  #decoder(name: string | null): Decoder {
    const decoder = new Decoder(this.#native, name, (own) =>
      name === null ? this.#sources.answer : this.origin(own).input,
    );
    // A model can spoil a name in any number of ways that are repaired.
    if (this.#decoders.size <= 2 * this.#origins.size) this.#decoders.set(name, decoder);
    return decoder;
  }

  #validate(
    schema: StandardSchema,
    decoded: Decoded,
    hasProto: boolean,
    name: string | null,
    text: string,
    mayWait: boolean,
  ): Eventually<Decoded> {
    const refuse = (found: string) => this.#native.refuse(name, text, found);
    const typed = validate(schema, decoded.value, { hasProto, mayWait, refuse });
    return then(typed, ({ value }) => Object.assign(decoded, { value }));
  }

  /**
   * The feedback where a validator of your own has these issues with what `decode` gave for this name and
   * these arguments. Its paths are in the shape that the model wrote.
   */
  refuse(name: string, args: Written, issues: readonly Issue[]): InvalidCall {
    return invalid(JSON.parse(attempt(() => this.#native.refuse(name, jsonText(args), problems(issues)))));
  }

  /** What a model would write for these JSON arguments of the tool that its author calls `name`. */
  encode(name: keyof T & string, args: object): JsonObject {
    return load(attempt(() => this.#native.encode(name, stringify(args))));
  }

  /**
   * The calls in a response: an SDK's object, or the text or bytes of a body or of a whole stream. A bad call
   * throws nothing here. It is in its place, with its `error`.
   *
   * @throws {ResponseError} If the provider reported an error, or this is not a response of the target's API.
   */
  calls(response: object | string): Calls<T, Answer> {
    if (typeof response === "object" && Symbol.asyncIterator in response) {
      throw new TypeError("this is a stream; pass it to `stream`");
    }
    // Google's SDK attaches the HTTP response, which has no JSON form.
    const hasHttp = typeof response === "object" && "sdkHttpResponse" in response;
    const body = hasHttp ? { ...response, sdkHttpResponse: undefined } : response;
    const bytes = ArrayBuffer.isView(body) ? bytesOf(body) : Buffer.from(jsonText(body));
    return Calls.of(
      this,
      attempt(() => this.#native.calls(bytes)),
    );
  }

  /** One call, from its id and what the model wrote. This suits a server, or a framework. */
  call(id: string, name: string, args: Written): Call<T> {
    const item = this.#native.call(id, name, jsonText(args));
    return new AnyCall(this, item, describe(item)) as unknown as Call<T>;
  }

  /** Follows a streamed response: an SDK's events, or chunks of its text or bytes. */
  stream(source: AsyncIterable<unknown> | Iterable<unknown> = []): Stream<T, Answer> {
    return new Stream(this, this.#native.stream(), source);
  }

  /** The calls of a saved turn that have no result yet. They are validated again, with no repair. */
  resume(turn: Turn): Calls<T, Answer> {
    return Calls.of(this, this.#native.resume(turn.native));
  }

  /** A message of text from the user, in the target's spelling. */
  userMessage(text: string): Wire {
    return JSON.parse(this.#native.userMessage(text));
  }

  /**
   * The model's turn and then its results, to append to the request's `messages`, `input` or `contents`.
   * The turn is found through its replies. It may have none, as when it is paused, so a loop should `render`.
   */
  messages(replies: Iterable<Reply>): Wire[] {
    return withBlobs(this.#native.messages(Array.from(replies, (reply) => reply.native)));
  }

  /** The messages for a turn, which may have come from another target. A call with no reply gets an error. */
  render(turn: Turn): Wire[] {
    return withBlobs(this.#native.render(turn.native));
  }

  /** @internal */
  origin(name: string): Origin {
    return this.#origins.get(name) ?? {};
  }
}

function withBlobs(rendered: string): Wire[] {
  const { messages, blobs }: { messages: Wire[]; blobs: (string | number)[][] } = JSON.parse(rendered);
  for (const path of blobs) {
    const last = path.pop() ?? "";
    const holder = path.reduce((value, step) => value[step], messages as Wire);
    holder[last] = Buffer.from(holder[last], "base64");
  }
  return messages;
}
