/**
 * toolform for the AI SDK: `tools: withToolform(myTools, "openai-responses-strict")`.
 *
 * The SDK keeps one `input` for a call, and replays it. So that stays what the model wrote, and the tool's own
 * functions get the author's shape in its place.
 *
 * @module
 */

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { FlexibleSchema, InferSchema, Schema, Tool, ToolSet } from "ai";
import type { Call } from "../call.js";
import type { Definition } from "../definition.js";
import { messageOf, unusable } from "../errors.js";
import type { Target } from "../sources.js";
import { type Issue, isStandard } from "../standard.js";
import type { Tools } from "../tools.js";
import { declare, decodeCall, standardOf, textOf } from "./shared.js";

export interface Options {
  /** The schema that the same requests pass to `answerSchema`, since it shares their budgets for strict mode. */
  answer?: FlexibleSchema;
}

/** The SDK's mark on a schema of its own. With it, the SDK need not be loaded. */
const SCHEMA = Symbol.for("vercel.ai.schema");

const decoders = new WeakMap<object, Decoder>();

/**
 * The same tools, declared for a target and keyed by the names that it allows. A provider's own are left as they are.
 *
 * @throws {CompileError} If a tool cannot be used.
 */
export function withToolform<TOOLS extends ToolSet>(tools: TOOLS, target: Target, options: Options = {}): TOOLS {
  const given = Object.entries(tools) as [string, Tool][];
  const isForeign = (tool: Tool) => tool.type === "provider";
  const compiled = declare(
    {
      tools: given.filter(([, tool]) => !isForeign(tool)).map(([name, tool]) => [name, definitionOf(tool)]),
      foreign: given.filter(([, tool]) => isForeign(tool)).map(([name]) => name),
      answer: options.answer && schemaOf(options.answer),
    },
    behindSdk(target),
  );
  const declared = given.map(([name, tool]) => (isForeign(tool) ? [name, tool] : declaredTool(compiled, name, tool)));
  return Object.fromEntries(declared);
}

/**
 * The key of the tool that its author calls `name`, for `toolChoice` and `activeTools`.
 *
 * @param tools What `withToolform` gave.
 */
export function declaredName<TOOLS extends ToolSet, Name extends keyof TOOLS & string>(tools: TOOLS, name: Name): Name {
  const found = Object.entries(tools).find(([key, tool]) => (decoders.get(tool.inputSchema)?.name ?? key) === name);
  if (found === undefined) throw new TypeError(`there is no tool called "${name}"`);
  return found[0] as Name;
}

/**
 * A call's input in the author's shape, for a tool with no `execute` or for showing an approval request.
 *
 * @param tools What `withToolform` gave.
 * @throws {InvalidCall} If the call must not run.
 */
export async function inputOf<TOOLS extends ToolSet, Name extends keyof TOOLS & string>(
  tools: TOOLS,
  call: { toolName: Name; input: unknown },
): Promise<InferSchema<TOOLS[Name]["inputSchema"]>> {
  const schema = tools[call.toolName]?.inputSchema;
  const decoder = schema && decoders.get(schema);
  if (decoder === undefined) throw new TypeError(`withToolform has declared no tool as "${call.toolName}"`);
  return (await decoder.input(call.input)) as InferSchema<TOOLS[Name]["inputSchema"]>;
}

/**
 * A schema for structured output: `Output.object({ schema: answerSchema(mySchema, target) })`.
 *
 * @throws {CompileError} If it cannot be used.
 */
export function answerSchema<Answer>(schema: FlexibleSchema<Answer>, target: Target): Schema<Answer> {
  const compiled = declare({ answer: schemaOf(schema) }, behindSdk(target));
  return sdkSchema(compiled.answer.schema, async (written) => {
    return (await compiled.decodeAnswer(textOf(written))).value as Answer;
  });
}

/** Remembers the call that each `input` stands for, so that a transform runs once for all of a tool's functions. */
class Decoder {
  readonly #calls = new WeakMap<object, Call>();

  constructor(
    private readonly tools: Tools,
    readonly name: string,
    private readonly declaredName: string,
  ) {}

  /** The `input` for the SDK to keep. */
  async accept(written: unknown): Promise<object> {
    const call = await decodeCall(this.tools, this.declaredName, textOf(written));
    // What was mended from `null` or from a string could not be replayed, since APIs take only objects.
    const input = typeof written === "object" && written !== null ? written : this.tools.encode(this.name, call.json);
    this.#calls.set(input, call);
    return input;
  }

  /** An input that was not accepted here comes from saved messages, or from the application. */
  async input(written: unknown): Promise<unknown> {
    return this.inputNow(this.#calls.has(written as object) ? written : await this.accept(written));
  }

  inputNow(written: unknown): unknown {
    return (this.#calls.get(written as object) ?? this.tools.call("", this.declaredName, textOf(written))).arguments;
  }
}

function declaredTool(tools: Tools, name: string, author: Tool): [string, Tool] {
  const { declaredName, description, schema, strict } = tools.tool(name);
  const decoder = new Decoder(tools, name, declaredName);
  const tool = { ...author, strict, inputSchema: sdkSchema(schema, (written) => decoder.accept(written)) } as Tool;
  decoders.set(tool.inputSchema, decoder);

  const { execute, needsApproval, onInputAvailable, toModelOutput, inputExamples } = author;
  const decoded = async <Event extends { input: unknown }>(event: Event) => {
    return { ...event, input: await decoder.input(event.input) };
  };
  if (description && typeof author.description !== "function") tool.description = description;
  // It must not be async: the SDK tells a stream of results by what it returns.
  if (execute) tool.execute = (input, options) => execute.call(author, decoder.inputNow(input), options);
  if (typeof needsApproval === "function") {
    tool.needsApproval = async (input, options) => needsApproval.call(author, await decoder.input(input), options);
  }
  if (onInputAvailable) tool.onInputAvailable = async (event) => onInputAvailable.call(author, await decoded(event));
  if (toModelOutput) tool.toModelOutput = async (event) => toModelOutput.call(author, await decoded(event));
  if (inputExamples) tool.inputExamples = inputExamples.map(({ input }) => ({ input: example(tools, name, input) }));
  return [declaredName, tool];
}

function example(tools: Tools, name: string, input: object): object {
  try {
    return tools.encode(name, input);
  } catch (cause) {
    throw unusable(name, `one of its \`inputExamples\` is not valid: ${messageOf(cause)}`, { cause });
  }
}

function definitionOf({ description, inputSchema }: Tool): Definition {
  // Since version 7 a description may be a function, which the SDK calls for each request.
  return { input: schemaOf(inputSchema), ...(typeof description === "string" && { description }) };
}

/** A library's schema as it is, or what the SDK's `jsonSchema`, `zodSchema` or `lazySchema` holds. */
function schemaOf(given: FlexibleSchema): object {
  if (isStandard(given)) return given;
  const schema = typeof given === "function" ? given() : given;
  if (!(SCHEMA in Object(schema))) return schema;
  const { jsonSchema, validate } = schema as Schema;
  if (validate === undefined) return jsonSchema;
  return standardOf(
    () => jsonSchema,
    async (value) => {
      const result = await validate(value);
      if (result.success) return { value: result.value };
      return { issues: (result.error as { issues?: Issue[] }).issues ?? [{ message: messageOf(result.error) }] };
    },
  );
}

function sdkSchema<T>(jsonSchema: object, decode: (written: unknown) => Promise<T>): Schema<T> {
  const validate = (written: unknown) =>
    decode(written).then(
      (value) => ({ success: true, value }),
      (error) => ({ success: false, error }),
    );
  return { [SCHEMA]: true, jsonSchema, validate } as unknown as Schema<T>;
}

/** The SDK's Google provider may rewrite a schema, so Gemini gets only what comes through that. */
function behindSdk(target: Target): Target {
  return target === "gemini" || target === "gemini-openapi" ? pathToFileURL(join(__dirname, "ai-google.toml")) : target;
}
