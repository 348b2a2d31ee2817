import assert from "node:assert/strict";
import { describe, test } from "node:test";
import * as sdk from "@openai/agents";
import OpenAI from "openai";
import { ToolformAgent, tool } from "toolform/openai-agents";
import { z } from "zod";
import { entries, objectOf, startMock } from "../support.mjs";
import {
  calling,
  DONE,
  declared,
  history,
  ILLEGAL,
  JAM,
  Optional,
  Restock,
  spy,
  Tree,
  testAdapter,
} from "./common.mjs";

const scenario = await startMock();
const TARGET = "openai-responses-strict";
sdk.setTracingDisabled(true);

function modelAt(baseURL, target = TARGET) {
  const Model = target.startsWith("openai-chat") ? sdk.OpenAIChatCompletionsModel : sdk.OpenAIResponsesModel;
  return new Model(new OpenAI({ baseURL, apiKey: "dummy", maxRetries: 0 }), "gpt-5");
}

const restocking = (options) => tool({ name: "restock", description: "Restock.", parameters: Restock, ...options });

async function play(turns, options, { Agent = ToolformAgent, ...runOptions } = {}) {
  const mock = await scenario(turns);
  const agent = new Agent({ name: "Pantry", model: modelAt(mock.url), target: TARGET, ...options });
  const result = await sdk.run(agent, "Go.", runOptions);
  return { agent, result, requests: await mock.requests() };
}

testAdapter(scenario, {
  targets: [TARGET, "openai-chat-strict"],
  hidesStop: (target) => target.startsWith("openai-chat"),
  async run({ url, target, stream, tools }) {
    const own = tools.map(({ name, schema, execute }) =>
      Object.freeze(restocking({ name, parameters: schema, execute })),
    );
    const agent = new ToolformAgent({ name: "Pantry", model: modelAt(url, target), tools: Object.freeze(own), target });
    const result = await sdk.run(agent, "Go.", { stream });
    await result.completed;
  },
});

test("approval, guardrails and execute get the author's shape from one transform", async () => {
  const seen = {};
  let transforms = 0;
  const guardrail = (name) => ({
    name,
    run: async ({ toolCall }) => {
      seen[name] = JSON.parse(toolCall.arguments);
      return { behavior: { type: "allow" } };
    },
  });
  const restock = restocking({
    parameters: Restock.transform(({ jars }) => ({ jars, transforms: ++transforms })),
    needsApproval: async (_, input) => !Object.assign(seen, { approval: input }),
    inputGuardrails: [guardrail("before")],
    outputGuardrails: [guardrail("after")],
    execute: (input, { context }) => Object.assign(seen, { execute: input, context }) && "ok",
  });
  await play([calling(JAM), DONE], { tools: [restock] }, { context: { tenant: "acme" } });
  const [json, typed] = [{ jars: { jam: 2 } }, { jars: { jam: 2 }, transforms: 1 }];
  assert.deepEqual(seen, { approval: typed, before: json, execute: typed, after: json, context: { tenant: "acme" } });
});

test("nobody is asked about a bad call, and an approved one runs from saved state", async () => {
  const { got, execute } = spy();
  const tools = [restocking({ execute, needsApproval: async (_, { jars }) => jars.jam > 1 })];
  const { agent, result } = await play([calling({ jars: 1 }), calling(JAM), DONE], { tools });
  assert.deepEqual([got, result.interruptions.map((it) => JSON.parse(it.arguments))], [[], [JAM]]);

  const state = await sdk.RunState.fromString(agent, result.state.toString());
  state.approve(state.getInterruptions()[0]);
  assert.equal((await sdk.run(agent, state)).finalOutput, "Done.");
  assert.deepEqual(got, [{ jars: { jam: 2 } }]);
});

test("text that is not JSON interrupts no run", async () => {
  const { got, execute } = spy();
  const { result } = await play([calling('{"jars": ['), DONE], { tools: [restocking({ execute })] });
  assert.deepEqual([got, result.finalOutput], [[], "Done."]);
});

test("a run's signal reaches the tool", async () => {
  const stop = new AbortController();
  let isAborted;
  const execute = (_input, _context, { signal }) => {
    stop.abort();
    isAborted = signal.aborted;
  };
  await assert.rejects(play([calling(JAM), DONE], { tools: [restocking({ execute })] }, { signal: stop.signal }));
  assert.equal(isAborted, true);
});

test("a tool's timeout and errorFunction still apply", async () => {
  const tools = [
    restocking({ name: "slow", timeoutMs: 5, execute: () => new Promise(() => {}) }),
    restocking({
      execute: () => Promise.reject(new Error("empty")),
      errorFunction: (_, error) => `no: ${error.message}`,
    }),
  ];
  const { requests } = await play([calling(JAM, 0), calling(JAM, 1), DONE], { tools });
  const [slow, failed] = history(requests[2]).results;
  assert.match(slow, /timed out/);
  assert.equal(failed, "no: empty");
});

test("the agent's settings name a renamed tool as the SDK does", async () => {
  const restock = restocking({ name: ILLEGAL, execute: () => "stocked" });
  const modelSettings = Object.freeze({ toolChoice: restock.name });
  const toolUseBehavior = Object.freeze({ stopAtToolNames: [restock.name] });
  const { result, requests } = await play([calling(JAM)], { tools: [restock], modelSettings, toolUseBehavior });
  assert.equal(requests[0].body.tool_choice.name, declared(requests[0])[0].name);
  assert.equal(result.finalOutput, "stocked");
});

test("the SDK's own function tools are decoded, and hosted tools pass through", async () => {
  const { got, execute } = spy();
  const parameters = objectOf({ jars: { type: "object", additionalProperties: { type: "integer" } } });
  const tools = [
    sdk.tool({ name: "restock", description: "", parameters, strict: false, execute }),
    sdk.webSearchTool(),
  ];
  const { requests } = await play([calling({ jars: entries({ jam: 2 }) }), DONE], { tools });
  assert.deepEqual(got, [{ jars: { jam: 2 } }]);
  assert.deepEqual(
    requests[0].body.tools.map(({ type }) => type),
    ["function", "web_search"],
  );
});

test("an MCP server's tool and an agent as a tool are decoded", async () => {
  const { got, execute } = spy();
  const inputSchema = objectOf({ jars: { type: "object", additionalProperties: { type: "integer" } } });
  const server = {
    name: "pantry",
    listTools: async () => [{ name: "restock", inputSchema }],
    callTool: async (_, args) => [{ type: "text", text: await execute(args) }],
  };
  const inner = await scenario([{ text: "Two jars." }]);
  const clerk = new ToolformAgent({ name: "Clerk", model: modelAt(inner.url) }).asTool({ toolName: "ask" });
  const stocking = (request) => declared(request)[0].schema.properties.jars.type;
  const turns = [calling({ jars: entries({ jam: 2 }) }), calling({ input: "How many?" }, 1), DONE];
  const { requests } = await play(turns, { mcpServers: [server], tools: [clerk] });
  assert.deepEqual([stocking(requests[0]), got], ["array", [{ jars: { jam: 2 } }]]);
  assert.equal(history(requests[2]).results[1], "Two jars.");
});

test("namespaces may share a tool's name", async () => {
  const within = (name, parameters) =>
    sdk.toolNamespace({ name, description: name, tools: [restocking({ parameters, execute() {} })] });
  const { requests } = await play([DONE], { tools: [...within("cellar", Restock), ...within("attic", Optional)] });
  const wire = requests[0].body.tools.map(({ name, tools: [it] }) => [name, it.name, it.parameters.required]);
  assert.deepEqual(wire, [
    ["cellar", "restock", ["jars", "shelf"]],
    ["attic", "restock", ["shelf"]],
  ]);
});

test("concurrent runs each decode with the tools that they declared", async () => {
  const { got, execute } = spy();
  const only = (kind, parameters) =>
    restocking({ parameters, execute, isEnabled: ({ runContext }) => runContext.context === kind });
  const agent = new ToolformAgent({
    name: "Pantry",
    tools: [only("map", Restock), only("tree", Tree)],
    target: TARGET,
  });
  const run = async (context, args) => {
    const model = modelAt((await scenario([calling(args), DONE])).url);
    await new sdk.Runner({ model }).run(agent, "Go.", { context });
  };
  await Promise.all([run("map", JAM), run("tree", { name: "oak", children: [] })]);
  assert.deepEqual(new Set(got), new Set([{ jars: { jam: 2 } }, { name: "oak", children: [] }]));
});

test("structured output holds a record, in a clone too", async () => {
  const turns = [{ text: JSON.stringify(JAM) }, { text: JSON.stringify(JAM) }, { text: '{"jars": 1}' }];
  const { agent, result, requests } = await play(turns, { outputType: Restock });
  assert.equal(requests[0].body.text.format.strict, true);
  assert.deepEqual(result.finalOutput, { jars: { jam: 2 } });
  assert.deepEqual((await sdk.run(agent.clone({ name: "Twin" }), "Go.")).finalOutput, { jars: { jam: 2 } });
  await assert.rejects(async () => (await sdk.run(agent, "Go.")).finalOutput, sdk.ModelBehaviorError);
});

test("the target is inferred only where it is certain", async () => {
  const isStrict = async (model) => {
    const agent = new ToolformAgent({ name: "Pantry", model, tools: [restocking({ execute() {} })] });
    return (await agent.getAllTools(new sdk.RunContext()))[0].strict;
  };
  // No request is made.
  const at = (baseURL, name) => new sdk.OpenAIResponsesModel(new OpenAI({ baseURL, apiKey: "dummy" }), name);
  const strict = [at("https://api.openai.com/v1", "new"), at("http://127.0.0.1/v1", "gpt-5"), "gpt-5", undefined];
  for (const model of [...strict, modelAt("http://127.0.0.1/v1", "openai-chat")])
    assert.equal(await isStrict(model), true);
  assert.equal(await isStrict(at("http://127.0.0.1/v1", "gpt-oss")), false);
  for (const model of ["llama", {}]) await assert.rejects(isStrict(model), /pass a target/);
});

test("a plain Agent refuses a tool that it would not decode", async () => {
  const options = { tools: [restocking({ execute() {} })] };
  await assert.rejects(play([], options, { Agent: sdk.Agent }), /"restock".*only a ToolformAgent/);
});

describe("without the adapter", () => {
  const plain = async (parameters, turns, execute = () => {}) => {
    const tools = [sdk.tool({ name: "restock", description: "", parameters, execute })];
    return play(turns, { tools }, { Agent: sdk.Agent });
  };

  test("strict mode refuses a record", async () => {
    await assert.rejects(plain(Restock, [DONE]), { status: 400 });
  });

  test("the model is not told what was wrong with a call", async () => {
    const { requests } = await plain(z.object({ count: z.int().min(0) }), [calling({ count: -1 }), DONE]);
    assert.doesNotMatch(history(requests[1]).results[0], /count/);
  });

  test("an integer past 2^53 is rounded", async () => {
    const { got, execute } = spy();
    await plain(z.object({ id: z.number() }), [calling('{"id": 9007199254740993}'), DONE], execute);
    assert.deepEqual(got, [{ id: 9007199254740992 }]);
  });
});
