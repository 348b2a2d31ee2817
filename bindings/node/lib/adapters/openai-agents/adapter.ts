/** The adapter for OpenAI's Agents SDK. It is given the SDK, so that it uses the copy that the application loaded. */

import type * as Sdk from "@openai/agents";
import type { Call } from "../../call.js";
import type { Definition } from "../../definition.js";
import { InvalidCall } from "../../errors.js";
import { stringify } from "../../json.js";
import type { Target } from "../../sources.js";
import { isStandard, type StandardSchema } from "../../standard.js";
import type { Tools } from "../../tools.js";
import { declare, decodeCall, feedback, requireFinished, targetAt, textOf, unknownModel } from "../shared.js";

export type ToolformAgentOptions<Context, Output extends Sdk.AgentOutputType> = Sdk.AgentOptions<Context, Output> & {
  /** A name such as `"openai-responses-strict"`, or the URL of a target file. By default, the model's. */
  target?: Target;
};

export interface Adapter {
  /** The SDK's `tool`, but it keeps a zod schema whole. Only a `ToolformAgent` can use the result. */
  tool: typeof Sdk.tool;
  /** An `Agent` that declares its tools and structured output for its provider, and decodes what the model writes. */
  ToolformAgent: new <Context = unknown, Output extends Sdk.AgentOutputType = Sdk.TextOutput>(
    options: ToolformAgentOptions<Context, Output>,
  ) => Sdk.Agent<Context, Output>;
}

/** The key under which a tool keeps what the SDK's `tool` would have hidden. It survives `toolNamespace`. */
const SOURCE = Symbol("toolform.source");

interface Source {
  schema: StandardSchema;
  /** The SDK's tool, with its timeouts and error handling, around a call of `execute` with this value. */
  taking(value: unknown): FunctionTool;
}

type FunctionTool = Sdk.FunctionTool<unknown, Sdk.ToolInputParameters> & { [SOURCE]?: Source };
type ToolCall = Sdk.protocol.FunctionCallItem;
type Options = ToolformAgentOptions<unknown, Sdk.AgentOutputType>;

const ANY_OBJECT = { type: "object", properties: {}, required: [], additionalProperties: true };

export function adapt(sdk: typeof Sdk): Adapter {
  const sdkTool = sdk.tool as (options: object) => FunctionTool;
  // The SDK makes a function of `needsApproval: true` too. Only its text tells it from a policy of the author's.
  const fixedPolicy = String(sdkTool({ name: "fixed", parameters: ANY_OBJECT, strict: false }).needsApproval);

  class ToolformAgent extends sdk.Agent<unknown, Sdk.AgentOutputType> {
    readonly #given: Target | undefined;
    readonly #target: Target;
    readonly #answer: { author: Sdk.AgentOutputType; schema: object; tools: Tools } | undefined;

    constructor(options: Options) {
      super(options);
      this.#given = options.target;
      this.#target = options.target ?? targetOf(sdk, this.model);
      const author = this.outputType;
      if (author === "text") return;
      const { name, schema } = isStandard(author)
        ? { name: "output", schema: author }
        : (author as Sdk.JsonSchemaDefinition);
      // An answer is first to a request's budgets, so its form does not depend on the tools.
      this.#answer = { author, schema, tools: declare({ answer: schema }, this.#target) };
      const { strict, schema: declared } = this.#answer.tools.answer;
      this.outputType = { type: "json_schema", name, strict, schema: declared } as Sdk.JsonSchemaDefinition;
    }

    /** The runner asks at each step, and answers that step's calls with the tools that it got. */
    override async getAllTools(...args: Parameters<Sdk.Agent["getAllTools"]>): Promise<Sdk.Tool[]> {
      const given = await super.getAllTools(...args);
      const own = given.filter((it): it is FunctionTool => it.type === "function");
      // Namespaces may share a name, and the SDK has its own policy for other clashes.
      const first = (tool: FunctionTool) => own.findIndex(({ name }) => name === tool.name);
      const keys = own.map((tool, at) => (first(tool) === at ? tool.name : `${tool.name}_${at}_`));
      const definitions = own.map((tool, at) => [keys[at] as string, definitionOf(tool)] as const);
      const tools = declare({ tools: definitions, answer: this.#answer?.schema }, this.#target);

      const names = new Map(own.map(({ name }) => [name, tools.tool(name).declaredName]));
      this.#rename((name) => names.get(name) ?? name);
      return given.map((tool) => {
        const key = keys[own.indexOf(tool as FunctionTool)];
        return key === undefined ? tool : declaredTool(tools, key, tool as FunctionTool, fixedPolicy);
      });
    }

    /** Lets the agent's settings name a tool as its author does. The objects that held them stay as they are. */
    #rename(declared: (name: string) => string): void {
      const { modelSettings, toolUseBehavior } = this;
      const { toolChoice } = modelSettings;
      if (toolChoice) this.modelSettings = { ...modelSettings, toolChoice: declared(toolChoice) };
      if (typeof toolUseBehavior === "object") {
        this.toolUseBehavior = { stopAtToolNames: toolUseBehavior.stopAtToolNames.map(declared) };
      }
    }

    override processFinalOutput(output: string): unknown {
      try {
        return this.#answer ? this.#answer.tools.decodeAnswerNow(output).value : output;
      } catch (error) {
        throw new sdk.ModelBehaviorError(feedback(error));
      }
    }

    /** The SDK's would give a plain `Agent`. */
    override clone(changes: Partial<Options>): ToolformAgent {
      const plain = super.clone({ outputType: this.#answer?.author ?? this.outputType, ...changes });
      // Default settings belong to a model, and must not pass for the author's.
      const isExplicit = (plain as { hasExplicitModelSettings?(): boolean }).hasExplicitModelSettings?.() ?? true;
      const modelSettings = isExplicit ? plain.modelSettings : undefined;
      return new ToolformAgent({ ...plain, modelSettings, target: changes.target ?? this.#given } as Options);
    }
  }

  function tool(options: { parameters: unknown; execute: (...args: unknown[]) => unknown }): FunctionTool {
    const { parameters: schema } = options;
    // In its strict mode the SDK would rewrite a JSON Schema, and lose what it cannot say.
    if (!isStandard(schema)) return sdkTool({ ...options, strict: false });
    const open = { ...options, parameters: ANY_OBJECT, strict: false };
    const made = sdkTool(open);
    const taking = (value: unknown) => {
      const execute = (_: unknown, ...rest: unknown[]) => options.execute(value, ...rest);
      return sdkTool({ ...open, name: made.name, execute });
    };
    const refuse = () => {
      throw new sdk.UserError(
        `the tool "${made.name}" is from toolform's \`tool\`, so only a ToolformAgent can use it`,
      );
    };
    const isEnabled: FunctionTool["isEnabled"] = (context, agent) =>
      agent instanceof ToolformAgent ? made.isEnabled(context, agent) : refuse();
    return { ...made, isEnabled, invoke: refuse, [SOURCE]: { schema, taking } };
  }

  return { tool, ToolformAgent } as unknown as Adapter;
}

function definitionOf(tool: FunctionTool): Definition {
  return { description: tool.description, input: tool[SOURCE]?.schema ?? tool.parameters };
}

/** A copy of `author` that stands between it and the model, for the step that declared `tools`. */
function declaredTool(tools: Tools, key: string, author: FunctionTool, fixedPolicy: string): FunctionTool {
  const { declaredName, description, schema, strict } = tools.tool(key);

  // A call passes approval, guardrails and `invoke`, and its transforms must run once for them all.
  const calls = new Map<string, Promise<Call>>();
  const decode = (id: string | undefined, parsed: unknown, text?: string) => {
    const canonical = textOf(parsed);
    const same = `${id} ${canonical}`;
    const call = calls.get(same) ?? decodeCall(tools, declaredName, text ?? canonical);
    calls.set(same, call);
    return call;
  };
  const decodeItem = async ({ callId, arguments: text, status }: Partial<ToolCall> & { arguments: string }) => {
    requireFinished(status);
    return decode(callId, JSON.parse(text), text);
  };

  // A rejection goes through the tool's `errorFunction` where its `outputSchema` needs that.
  const validation: Sdk.ToolInputGuardrailDefinition = {
    type: "tool_input",
    name: "toolform",
    run: ({ toolCall }) =>
      decodeItem(toolCall).then(
        () => ({ behavior: { type: "allow" } }),
        (error) => ({ behavior: { type: "rejectContent", message: feedback(error) }, outputInfo: error }),
      ),
  };
  const inAuthorsShape = <Data extends { toolCall: ToolCall }, Result>(guardrail: {
    run(data: Data): Promise<Result>;
  }) => ({
    ...guardrail,
    run: async (data: Data) => {
      const { json } = await decodeItem(data.toolCall);
      return guardrail.run({ ...data, toolCall: { ...data.toolCall, name: author.name, arguments: stringify(json) } });
    },
  });
  const needsApproval: FunctionTool["needsApproval"] = async (context, written, id) => {
    let call: Call;
    try {
      call = await decode(id, written);
    } catch (error) {
      // The guardrail will refuse it, so nobody need be asked.
      if (error instanceof InvalidCall) return false;
      throw error;
    }
    return author.needsApproval(context, call.arguments, id);
  };
  const invoke: FunctionTool["invoke"] = async (context, text, details) => {
    const call = await decodeItem({ ...details?.toolCall, arguments: text });
    return (author[SOURCE]?.taking(call.arguments) ?? author).invoke(context, stringify(call.json), details);
  };

  const changes = {
    name: tools.tool(author.name).declaredName,
    description,
    parameters: schema,
    strict,
    invoke,
    // With a policy the SDK asks a person about any text that is not JSON, so a fixed one must not become one.
    needsApproval: String(author.needsApproval) === fixedPolicy ? author.needsApproval : needsApproval,
    inputGuardrails: [validation, ...(author.inputGuardrails ?? []).map(inAuthorsShape)],
    outputGuardrails: author.outputGuardrails?.map(inAuthorsShape),
  };
  // The SDK keeps a namespace in properties that spreading would leave out.
  return Object.create(Object.getPrototypeOf(author), {
    ...Object.getOwnPropertyDescriptors(author),
    ...Object.getOwnPropertyDescriptors(changes),
  });
}

function targetOf(sdk: typeof Sdk, model: string | Sdk.Model): Target {
  if (model instanceof sdk.OpenAIResponsesModel) {
    const { _client, _model } = model as unknown as { _client?: { baseURL: string }; _model?: string };
    return targetAt("openai-responses", _client?.baseURL, _model);
  }
  // Its address and name are private. The SDK itself declares zod tools as strict at any server.
  if (model instanceof sdk.OpenAIChatCompletionsModel) return "openai-chat-strict";
  // A name means what the runner's provider makes of it. OpenAI's two APIs take the same schemas.
  const named = typeof model === "string" && targetAt("openai-responses", undefined, model || sdk.getDefaultModel());
  if (named === "openai-responses-strict") return named;
  throw unknownModel(model || "default");
}
