import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { sep } from "node:path";
import { test } from "node:test";
import { startMock } from "../support.mjs";
import { calling, DONE, JAM, Restock, spy } from "./common.mjs";

const require = createRequire(import.meta.url);
const scenario = await startMock();

test("neither the package nor an adapter loads a framework's other build", async () => {
  await Promise.all(["", "/ai", "/langchain", "/openai-agents"].map((path) => import(`toolform${path}`)));
  const loaded = Object.keys(require.cache).map((path) => path.split(sep).join("/"));
  assert.ok(loaded.some((path) => path.endsWith("adapters/shared.js")));
  assert.deepEqual(
    loaded.filter((path) => /node_modules\/(ai|langchain|@(ai-sdk|langchain|openai)\/[^/]+)\/dist\//.test(path)),
    [],
  );
});

const RUNS = {
  async ai(baseURL, execute) {
    const model = require("@ai-sdk/openai").createOpenAI({ baseURL, apiKey: "dummy" }).chat("gpt-5");
    const tools = require("toolform/ai").withToolform(
      { restock: { inputSchema: Restock, execute } },
      "openai-chat-strict",
    );
    await require("ai").generateText({ model, prompt: "Go.", tools });
  },
  async "openai-agents"(baseURL, execute) {
    const sdk = require("@openai/agents");
    const { tool, ToolformAgent } = require("toolform/openai-agents");
    const model = new sdk.OpenAIResponsesModel(new (require("openai"))({ baseURL, apiKey: "dummy" }), "gpt-5");
    const tools = [tool({ name: "restock", description: "", parameters: Restock, execute })];
    const agent = new ToolformAgent({ name: "Pantry", model, tools, target: "openai-responses-strict" });
    assert.ok(agent instanceof sdk.Agent);
    await sdk.run(agent, "Go.");
  },
  async langchain(baseURL, execute) {
    const { createAgent, tool } = require("langchain");
    const { ChatOpenAI } = require("@langchain/openai");
    await createAgent({
      model: new ChatOpenAI({ model: "gpt-4.1", apiKey: "dummy", configuration: { baseURL } }),
      tools: [tool(execute, { name: "restock", schema: Restock })],
      middleware: [require("toolform/langchain").toolformMiddleware("openai-chat-strict")],
    }).invoke({ messages: "Go." });
  },
};

for (const [name, run] of Object.entries(RUNS)) {
  test(`toolform/${name} works from CommonJS`, async () => {
    const { got, execute } = spy();
    await run((await scenario([calling(JAM), DONE])).url, execute);
    assert.deepEqual(got, [{ jars: { jam: 2 } }]);
  });
}
