// The adapters' types, as CommonJS sees them. types.mts is the same for an ES module.
import { type Agent, run } from "@openai/agents";
import { tool as aiTool, generateText, type LanguageModel, Output } from "ai";
import { createAgent, tool as langchainTool } from "langchain";
import { answerSchema, declaredName, inputOf, withToolform } from "toolform/ai";
import { toolformMiddleware } from "toolform/langchain";
import { ToolformAgent, tool } from "toolform/openai-agents";
import { z } from "zod";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(same: Same<Actual, Expected>): void };

const Restock = z.object({ jars: z.record(z.string(), z.int()) });
type Restock = { jars: Record<string, number> };

export async function aiSdk(model: LanguageModel) {
  const mine = {
    restock: aiTool({ inputSchema: Restock, execute: async ({ jars }) => Object.keys(jars).length }),
    ask: aiTool({ inputSchema: z.object({ question: z.string() }), outputSchema: z.string() }),
  };
  const tools = withToolform(mine, "openai-responses-strict", { answer: Restock });
  typeOf(tools).is<typeof mine>(true);
  const output = Output.object({ schema: answerSchema(Restock, "openai-responses-strict") });
  const result = await generateText({ model, prompt: "", tools, output, activeTools: [declaredName(tools, "ask")] });
  typeOf(result.output).is<Restock>(true);
  for (const each of result.staticToolResults) if (each.toolName === "restock") typeOf(each.output).is<number>(true);
  for (const call of result.staticToolCalls) {
    if (call.toolName === "ask") typeOf(await inputOf(tools, call)).is<{ question: string }>(true);
  }
  // @ts-expect-error: there is no such tool
  declaredName(tools, "missing");
  // @ts-expect-error: tools do not know their model
  withToolform(mine);
}

export async function agentsSdk() {
  const restock = tool({
    name: "restock",
    description: "",
    parameters: Restock,
    needsApproval: async (_, input) => Boolean(typeOf(input).is<Restock>(true) as unknown),
    execute: (input) => typeOf(input).is<Restock>(true),
  });
  const agent = new ToolformAgent({ name: "", tools: [restock], outputType: Restock, target: "openai-chat" });
  typeOf(agent).is<Agent<unknown, typeof Restock>>(true);
  typeOf((await run(agent, "")).finalOutput).is<Restock | undefined>(true);
  typeOf((await run(new ToolformAgent({ name: "", handoffs: [agent] }), "")).finalOutput).is<string | undefined>(true);
}

export async function langChain() {
  const tools = [langchainTool(({ jars }) => typeOf(jars).is<Restock["jars"]>(true), { name: "", schema: Restock })];
  const agent = createAgent({ model: "", tools, responseFormat: Restock, middleware: [toolformMiddleware()] });
  const result = await agent.invoke({ messages: [] });
  typeOf(result.structuredResponse).is<Restock>(true);
  // @ts-expect-error: the middleware adds nothing to the state
  result.anything;
}
