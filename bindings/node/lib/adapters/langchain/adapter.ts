/**
 * The adapter for LangChain. It is given LangChain, so that it uses the copy that the application loaded.
 *
 * The agent's state holds each call in the author's shape, which is what approvals and other middleware see. What
 * the model wrote is kept in the message's metadata, and is put back for each request.
 */

import { isDeepStrictEqual } from "node:util";
import type { AIMessage, AIMessageChunk, BaseMessage, InvalidToolCall, ToolCall } from "@langchain/core/messages";
import type { StructuredTool } from "@langchain/core/tools";
import type { toJsonSchema } from "@langchain/core/utils/json_schema";
import type * as LangChain from "langchain";
import type { Definition } from "../../definition.js";
import { InvalidCall } from "../../errors.js";
import type { CompiledTool } from "../../records.js";
import type { Target } from "../../sources.js";
import { isStandard, judge } from "../../standard.js";
import type { Tools } from "../../tools.js";
import {
  declare,
  decodeCall,
  feedback,
  requireFinished,
  standardOf,
  targetAt,
  textOf,
  unknownModel,
} from "../shared.js";

type Framework = typeof LangChain & { toJsonSchema: typeof toJsonSchema };
type Request = LangChain.ModelRequest;
/** Beside a structured answer, the handler gives more than its type says. */
type Response = AIMessage | { messages: BaseMessage[]; structuredResponse: unknown };

/** What a message's `response_metadata.toolform` holds for each call. */
interface CallRecord {
  written: ToolCall;
  /** The call as it was put into the state. */
  decoded: ToolCall;
  feedback?: string;
}

/** The values that the tools' schemas have made, which may not be fit to save. */
const values = new WeakMap<CallRecord, unknown>();

const STOP_KEYS = ["normalized_finish_reason", "finish_reason", "stop_reason", "stopReason", "done_reason", "status"];
/** The keys of a tool's `extras` that Anthropic's integration would have sent. */
const ANTHROPIC_EXTRAS = ["allowed_callers", "cache_control", "defer_loading"];

/** The two builds of LangChain have distinct types for the same things, so each entry point has its own. */
export function middleware(given: object, target: Target | undefined): unknown {
  const langchain = given as Framework;
  return langchain.createMiddleware({
    name: "ToolformMiddleware",
    async wrapModelCall(request, handler) {
      const step = new Step(langchain, request, await modelOf(request), target);
      return (await step.decoded(await handler(step.declared()))) as AIMessage;
    },
    wrapToolCall(request, handler) {
      const { toolCall, tool, state } = request;
      const message = state.messages.findLast((it) => hasCall(it, toolCall));
      // A refusal goes by the id alone, since LangChain's copies of bad arguments may differ from them.
      const refusal = recordsOf(message).find((it) => it.decoded.id === toolCall.id && it.feedback)?.feedback;
      if (refusal !== undefined) {
        const { id = "", name } = toolCall;
        return new langchain.ToolMessage({ content: refusal, tool_call_id: id, name, status: "error" });
      }
      if (tool === undefined) return handler(request);
      const record = recordOf(message, toolCall);
      // A call that was edited, or restored from a checkpoint, is for LangChain to validate.
      const ready = record && values.has(record) && isFunction(tool) ? taking(tool, values.get(record)) : tool;
      return handler({ ...request, tool: reporting(langchain, ready as StructuredTool, request) });
    },
  });
}

/** One request and its response. */
class Step {
  readonly #own: Map<string, StructuredTool>;
  readonly #foreign: Request["tools"];
  readonly #answer: object | undefined;
  readonly #tools: Tools;
  readonly #compiled: Map<string, CompiledTool>;

  constructor(
    private readonly langchain: Framework,
    private readonly request: Request,
    model: Model,
    target: Target | undefined,
  ) {
    const own = request.tools.filter(isFunction);
    this.#own = new Map(own.map((tool) => [tool.name, tool]));
    this.#foreign = request.tools.filter((tool) => !isFunction(tool));
    this.#answer = this.#nativeAnswer(model);
    const tools = own.map((tool) => [tool.name, this.#definition(tool)] as const);
    const foreign = this.#foreign.map(nameOf);
    this.#tools = declare(
      { tools, foreign, answer: this.#answer },
      target ?? targetOf(model, request, this.#answer !== undefined),
    );
    this.#compiled = new Map(this.#tools.names.map((name) => [name, this.#tools.tool(name)]));
  }

  #definition({ description, schema, metadata }: StructuredTool): Definition {
    const annotations = metadata?.annotations;
    return { description, input: this.#schema(schema), ...(annotations ? { annotations } : {}) };
  }

  /** zod 3 and zod/mini offer no JSON Schema, and LangChain's own tools use them. */
  #schema(schema: object): object {
    if (!isStandard(schema) || schema["~standard"].jsonSchema !== undefined) return schema;
    return standardOf(
      () => this.langchain.toJsonSchema(schema as Parameters<typeof toJsonSchema>[0]),
      (value) => judge(schema, value, true),
    );
  }

  /** The schema of the structured answer, where LangChain would ask the provider for it and not declare a tool. */
  #nativeAnswer(model: Model): object | undefined {
    const format: unknown = this.request.responseFormat;
    if (format instanceof this.langchain.ProviderStrategy) return format.schema;
    const isSchema = isStandard(format) || "properties" in Object(format);
    return isSchema && model.profile?.structuredOutput ? this.#schema(format as object) : undefined;
  }

  declared(): Request {
    const { request } = this;
    const own = Array.from(this.#compiled.values(), (tool) => declaration(tool, this.#own.get(tool.name)?.extras));
    const declared = {
      ...request,
      tools: [...own, ...this.#foreign],
      messages: request.messages.map((message) => this.#asWritten(message)),
      toolChoice: this.#renamed(request.toolChoice),
    } as Request;
    if (this.#answer === undefined) return declared;
    const { schema, strict } = this.#tools.answer;
    return { ...declared, responseFormat: this.langchain.providerStrategy({ schema: schema as never, strict }) };
  }

  /** A tool's name, or a tool choice in any provider's form, with the declared names. */
  #renamed<T>(choice: T, key = "name"): T {
    if (typeof choice === "string" && key === "name") return (this.#compiled.get(choice)?.declaredName ?? choice) as T;
    if (typeof choice !== "object" || choice === null) return choice;
    if (Array.isArray(choice)) return choice.map((each) => this.#renamed(each)) as T;
    return Object.fromEntries(Object.entries(choice).map(([key, value]) => [key, this.#renamed(value, key)])) as T;
  }

  #asWritten(message: BaseMessage): BaseMessage {
    const { AIMessage, ToolMessage } = this.langchain;
    if (ToolMessage.isInstance(message) && message.name) {
      return new ToolMessage({ ...message, name: this.#renamed(message.name) } as never);
    }
    if (!AIMessage.isInstance(message) || !message.tool_calls?.length) return message;
    // Arguments that were since edited or redacted have no record, so the old ones do not come back.
    const calls = message.tool_calls.map((call) => recordOf(message, call)?.written ?? this.#encoded(call));
    return this.#withCalls(message, calls);
  }

  #encoded(call: ToolCall): ToolCall {
    if (!this.#own.has(call.name)) return call;
    const renamed = { ...call, name: this.#renamed(call.name) };
    try {
      return { ...renamed, args: this.#tools.encode(call.name, call.args) };
    } catch (error) {
      if (error instanceof InvalidCall) return renamed;
      throw error;
    }
  }

  async decoded(response: Response): Promise<Response> {
    if (!("structuredResponse" in response)) return this.#decodedMessage(response);
    if (this.#answer === undefined) return response;
    const message = response.messages[0] as AIMessage;
    try {
      const { value } = await this.#tools.decodeAnswer(message.text);
      return { structuredResponse: value, messages: [await this.#decodedMessage(message)] };
    } catch (error) {
      throw new this.langchain.StructuredOutputParsingError("answer", [feedback(error)], message);
    }
  }

  async #decodedMessage(message: AIMessage): Promise<AIMessage> {
    const records = await Promise.all([
      ...(message.tool_calls ?? []).map((call) => this.#record(message, call, streamedText(message, call))),
      ...unparsedCalls(message).map(({ id = "", name = "", args = "" }) =>
        this.#record(message, { id, name, args: {} }, args),
      ),
    ]);
    if (records.length === 0) return message;
    const calls = records.map((record) => structuredClone(record.decoded));
    return this.#withCalls(message, calls, { toolform: records });
  }

  async #record(message: AIMessage, given: ToolCall, text: string | undefined): Promise<CallRecord> {
    const written: ToolCall = { ...given, type: "tool_call" };
    const own = [...this.#compiled.values()].find((tool) => tool.declaredName === written.name);
    try {
      const metadata: Record<string, unknown> = message.response_metadata;
      requireFinished(STOP_KEYS.map((key) => metadata[key]).find(Boolean));
      const isForeign = this.#foreign.some((tool) => nameOf(tool) === written.name);
      if (isForeign && message.tool_calls?.includes(given)) return { written, decoded: written };
      const call = await decodeCall(this.#tools, written.name, text ?? textOf(written.args));
      const decoded = { ...written, name: call.name, args: call.json };
      // A call that had to be mended may not have been JSON, so its mended form is replayed.
      const record = { written: call.repairs.length > 0 ? this.#encoded(decoded) : written, decoded };
      values.set(record, call.arguments);
      return record;
    } catch (error) {
      return { written, decoded: { ...written, name: own?.name ?? written.name }, feedback: feedback(error) };
    }
  }

  #withCalls(message: AIMessage, calls: ToolCall[], metadata?: object): AIMessage {
    const { id, name, content, additional_kwargs, response_metadata, usage_metadata } = message;
    // In the standard form of content, the calls are among the blocks too.
    const replaced = (block: { type: string; id?: unknown }) => {
      const call = /^(invalid_)?tool_call$/.test(block.type) && calls.find(({ id }) => id === block.id);
      return call ? { ...block, error: undefined, ...call, type: "tool_call" } : block;
    };
    return new this.langchain.AIMessage({
      id,
      name,
      content: typeof content === "string" ? content : content.map(replaced),
      tool_calls: calls,
      additional_kwargs,
      response_metadata: { ...response_metadata, ...metadata },
      usage_metadata,
    } as never);
  }
}

/** Whether it has a schema, unlike a provider's tool, whoever runs that, and OpenAI's custom tools. */
function isFunction(tool: unknown): tool is StructuredTool {
  const { invoke, schema, extras, metadata } = (tool ?? {}) as Partial<StructuredTool>;
  return Boolean(invoke && schema && !extras?.providerToolDefinition && !metadata?.customTool);
}

function nameOf(tool: object): unknown {
  const { function: inner, name, type } = tool as { function?: { name: string }; name?: string; type?: string };
  return inner?.name ?? name ?? type;
}

/** One of the two forms that LangChain's integrations send as they are. */
function declaration(tool: CompiledTool, extras: Record<string, unknown> = {}): object {
  const { declaredName: name, description, schema: parameters, strict, declaration } = tool;
  const picked = (keys: string[]) => Object.fromEntries(Object.entries(extras).filter(([key]) => keys.includes(key)));
  if ("input_schema" in declaration) return { ...declaration, ...picked(ANTHROPIC_EXTRAS) };
  // For Responses, LangChain overwrites the function's `strict`, and keeps a key that is beside the function.
  const beside = "strict" in declaration && { strict };
  return {
    type: "function",
    function: { name, description, parameters, strict },
    ...beside,
    ...picked(["defer_loading"]),
  };
}

/** The text of a streamed call. LangChain's own reading of it completes JSON that was cut off. */
function streamedText(message: AIMessage, call: ToolCall): string | undefined {
  const chunks = (message as AIMessageChunk).tool_call_chunks?.filter(({ id }) => id === call.id) ?? [];
  return chunks.length > 0 ? chunks.map((chunk) => chunk.args ?? "").join("") : undefined;
}

/** The calls whose text LangChain could not read. A stream of events leaves them among the blocks only. */
function unparsedCalls({ invalid_tool_calls: listed, content }: AIMessage): InvalidToolCall[] {
  if (listed?.length || typeof content === "string") return listed ?? [];
  return content.filter((block) => block.type === "invalid_tool_call") as InvalidToolCall[];
}

function hasCall(message: BaseMessage, call: ToolCall): boolean {
  return (message as AIMessage).tool_calls?.some(({ id }) => id === call.id) ?? false;
}

function recordsOf(message: BaseMessage | undefined): CallRecord[] {
  return (message?.response_metadata as { toolform?: CallRecord[] } | undefined)?.toolform ?? [];
}

/** The record of a call that nothing has changed since. */
function recordOf(message: BaseMessage | undefined, { id, name, args }: ToolCall): CallRecord | undefined {
  return recordsOf(message).find(
    ({ decoded }) => decoded.id === id && decoded.name === name && isDeepStrictEqual(decoded.args, args),
  );
}

/** A view of `tool` that runs with a value that its schema has made already. */
function taking(tool: StructuredTool, value: unknown): StructuredTool {
  const inner = tool as unknown as { _call?(...args: unknown[]): unknown };
  if (inner._call === undefined) return tool;
  const _call = (_: unknown, ...rest: unknown[]) => inner._call?.(value, ...rest);
  return view(tool, { schema: {}, _call });
}

/**
 * LangChain tells the model of a tool's error, but once any middleware wraps tool calls it does so only for a
 * `ToolInvocationError`. This view's errors pass for that, and still for the tool's own, which middleware may retry.
 */
function reporting(langchain: Framework, tool: StructuredTool, request: LangChain.ToolCallRequest): StructuredTool {
  const invoke = async (...args: Parameters<StructuredTool["invoke"]>) => {
    try {
      return await tool.invoke(...args);
    } catch (thrown) {
      const isInterrupt = (thrown as { is_bubble_up?: boolean } | undefined)?.is_bubble_up;
      if (isInterrupt || request.runtime.signal?.aborted) throw thrown;
      const wrapper = new langchain.ToolInvocationError(thrown, request.toolCall);
      const { toolError: error } = wrapper;
      throw view(error, { ...wrapper, name: error.name, message: error.message });
    }
  };
  return view(tool, { invoke });
}

/** An object that is like `original` but for these changes. */
function view<T extends object>(original: T, changes: object): T {
  return Object.create(original, Object.getOwnPropertyDescriptors(changes));
}

/** What the integrations say about themselves, without being loaded. */
interface Model {
  profile?: { structuredOutput?: boolean };
  clientConfig?: { baseURL?: string };
  apiUrl?: string;
  model?: string;
  _llmType?(): string;
  _useResponsesApi?(options: object): boolean;
  _getModelInstance?(): Promise<Model>;
}

/** A model that was given by its name stands for one that is made on demand. */
async function modelOf(request: Request): Promise<Model> {
  const model = request.model as Model;
  return (await model._getModelInstance?.()) ?? model;
}

function targetOf(model: Model, { tools, modelSettings }: Request, hasAnswer: boolean): Target {
  const type = model._llmType?.();
  if (type === "openai" && model._useResponsesApi) {
    const api = model._useResponsesApi({ ...modelSettings, tools }) ? "openai-responses" : "openai-chat";
    // Beside a structured answer, LangChain marks each tool as strict on Chat Completions, at any server.
    if (hasAnswer && api === "openai-chat") return "openai-chat-strict";
    return targetAt(api, model.clientConfig?.baseURL ?? "https://api.openai.com", model.model);
  }
  if (type !== "anthropic") throw unknownModel(model);
  const baseUrl = model.apiUrl ?? "https://api.anthropic.com";
  return model.profile?.structuredOutput ? targetAt("anthropic", baseUrl, model.model) : "anthropic";
}
