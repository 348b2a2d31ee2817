import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ChatAnthropic } from "@langchain/anthropic";
import { Command, interrupt, MemorySaver } from "@langchain/langgraph";
import { ChatOpenAI, tools as openaiTools } from "@langchain/openai";
import {
  AIMessage,
  createAgent,
  createMiddleware,
  FakeToolCallingModel,
  humanInTheLoopMiddleware,
  providerStrategy,
  tool,
  toolRetryMiddleware,
  toolStrategy,
} from "langchain";
import { toolformMiddleware } from "toolform/langchain";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { entries, startMock } from "../support.mjs";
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
const TARGET = "openai-chat-strict";
const GO = { messages: [{ role: "user", content: "Go." }] };

function modelAt(baseURL, target = TARGET, fields = {}) {
  const shared = { apiKey: "dummy", maxRetries: 0, ...fields };
  if (target.startsWith("anthropic")) {
    return new ChatAnthropic({ model: "claude-fable-5-2", ...shared, anthropicApiUrl: baseURL });
  }
  const useResponsesApi = target.startsWith("openai-responses");
  return new ChatOpenAI({ model: "gpt-4.1", ...shared, configuration: { baseURL }, useResponsesApi });
}

const restocking = (execute, fields) => tool(execute, { name: "restock", schema: Restock, ...fields });

async function finish(agent, stream, config) {
  if (!stream) return agent.invoke(GO, config);
  const chunks = [];
  for await (const [chunk] of await agent.stream(GO, { ...config, streamMode: "messages" })) chunks.push(chunk);
  return chunks;
}

async function play(turns, { target = TARGET, before = [], fields, stream, ...options }, config) {
  const mock = await scenario(turns);
  const middleware = [...before, toolformMiddleware(target)];
  const agent = createAgent({ model: modelAt(mock.url, target, fields), middleware, ...options });
  const result = await finish(agent, stream, config);
  return { agent, mock, result, requests: await mock.requests() };
}

testAdapter(scenario, {
  targets: [TARGET, "openai-responses-strict", "anthropic-strict"],
  hidesStop: (target, stream) => stream && target.startsWith("openai-chat"),
  async run({ url, target, stream, tools }) {
    const own = tools.map(({ name, schema, execute }) => Object.freeze(restocking(execute, { name, schema })));
    await finish(
      createAgent({ model: modelAt(url, target), tools: own, middleware: [toolformMiddleware(target)] }),
      stream,
    );
  },
});

test("streamed text that LangChain completes does not run, even in a finished turn", async () => {
  const { got, execute } = spy();
  const tools = [restocking(execute, { schema: Optional })];
  const { requests } = await play([calling('{"shelf": "to'), DONE], { tools, stream: true });
  assert.deepEqual(got, []);
  assert.match(history(requests[1]).results[0], /cut off/);
});

test("text that LangChain cannot parse is mended", async () => {
  const { got, execute } = spy();
  const text = `${JSON.stringify(JAM).slice(0, -1)},}`;
  const { requests } = await play([calling(text), DONE], { tools: [restocking(execute)] });
  assert.deepEqual([got, history(requests[1]).calls[0].args], [[{ jars: { jam: 2 } }], JAM]);
});

for (const target of [TARGET, "openai-responses-strict", "anthropic-strict"]) {
  test(`a stream of events runs a whole call and no cut-off one on ${target}`, async () => {
    const { got, execute } = spy();
    const mock = await scenario([calling('{"jars": [], "shelf": "to'), calling({ ...JAM, shelf: "top" }), DONE]);
    const tools = [restocking(execute, { name: ILLEGAL })];
    const agent = createAgent({ model: modelAt(mock.url, target), tools, middleware: [toolformMiddleware(target)] });
    await (await agent.streamEvents(GO, { version: "v3" })).output;
    assert.deepEqual(got, [{ jars: { jam: 2 }, shelf: "top" }]);
    assert.deepEqual(history((await mock.requests())[2]).calls[1].args, { ...JAM, shelf: "top" });
  });
}

test("standard content blocks hold a renamed call once", async () => {
  const { got, execute } = spy();
  const tools = [restocking(execute, { name: ILLEGAL })];
  const { requests } = await play([calling(JAM), DONE], { tools, fields: { outputVersion: "v1" } });
  assert.deepEqual(got, [{ jars: { jam: 2 } }]);
  assert.deepEqual(history(requests[1]).calls, [{ name: declared(requests[0])[0].name, args: JAM }]);
});

describe("a person who is asked for approval sees the author's shape", () => {
  const deciding = async (decision) => {
    const { got, execute } = spy();
    const config = { configurable: { thread_id: "1" } };
    const before = [humanInTheLoopMiddleware({ interruptOn: { [ILLEGAL]: true } })];
    const options = { tools: [restocking(execute, { name: ILLEGAL })], before, checkpointer: new MemorySaver() };
    const { agent, mock, result } = await play([calling(JAM), DONE], options, config);
    assert.deepEqual([got, result.__interrupt__[0].value.actionRequests[0].args], [[], { jars: { jam: 2 } }]);
    await agent.invoke(new Command({ resume: { decisions: [decision] } }), config);
    return [got, history((await mock.requests())[1]).calls[0].args];
  };

  test("and approves", async () => {
    assert.deepEqual(await deciding({ type: "approve" }), [[{ jars: { jam: 2 } }], JAM]);
  });

  test("and edits", async () => {
    const args = { jars: { fig: 1 } };
    const edited = await deciding({ type: "edit", editedAction: { name: ILLEGAL, args } });
    assert.deepEqual(edited, [[args], { jars: entries({ fig: 1 }), shelf: null }]);
  });
});

test("context, a signal, streamed results and artifacts work", async () => {
  async function* execute({ jars }, { context, signal }) {
    yield "working";
    return [`${context.tenant} has ${jars.jam}`, signal instanceof AbortSignal];
  }
  const tools = [restocking(execute, { responseFormat: "content_and_artifact" })];
  const events = [];
  const config = {
    context: { tenant: "acme" },
    callbacks: [{ handleToolEvent: (event) => events.push(event), awaitHandlers: true }],
  };
  const { result } = await play([calling(JAM), DONE], { tools }, config);
  assert.deepEqual(
    [events, result.messages[2].content, result.messages[2].artifact],
    [["working"], "acme has 2", true],
  );
});

test("a tool's error still reaches the model, and other middleware", async () => {
  let attempts = 0;
  const tools = [restocking(() => Promise.reject(new RangeError(`attempt ${++attempts}`)))];
  assert.deepEqual(history((await play([calling(JAM), DONE], { tools })).requests[1]).results, ["attempt 1"]);
  const before = [toolRetryMiddleware({ retryOn: [RangeError], maxRetries: 2, initialDelayMs: 0 })];
  await play([calling(JAM), DONE], { tools, before });
  assert.equal(attempts, 4);
});

test("a tool can interrupt the run", async () => {
  const options = { tools: [restocking(({ jars }) => interrupt(jars))], checkpointer: new MemorySaver() };
  const { result } = await play([calling(JAM)], options, { configurable: { thread_id: "1" } });
  assert.deepEqual(result.__interrupt__[0].value, { jam: 2 });
});

test("a tool choice names a renamed tool as its author does", async () => {
  for (const toolChoice of [ILLEGAL, { type: "function", function: { name: ILLEGAL } }]) {
    const choose = createMiddleware({ name: "choose", wrapModelCall: (it, handler) => handler({ ...it, toolChoice }) });
    const { requests } = await play([DONE], { tools: [restocking(() => "", { name: ILLEGAL })], before: [choose] });
    assert.equal(requests[0].body.tool_choice.function.name, declared(requests[0])[0].name);
  }
});

test("a tool that the request did not declare does not run", async () => {
  const { got, execute } = spy();
  const tools = [restocking(execute), restocking(execute, { name: "other" })];
  const wrapModelCall = (request, handler) => handler({ ...request, tools: request.tools.slice(1) });
  const turns = [{ calls: [{ name: "restock", arguments: { jars: {} } }] }, DONE];
  const { requests } = await play(turns, { tools, before: [createMiddleware({ name: "select", wrapModelCall })] });
  assert.deepEqual(got, []);
  assert.match(history(requests[1]).results[0], /other/);
});

test("zod 3 and a tool that takes bare text work", async () => {
  const { got, execute } = spy();
  const tools = [
    restocking(execute, { schema: z3.object({ jars: z3.record(z3.number()) }) }),
    tool(execute, { name: "say" }),
  ];
  await play([calling({ jars: entries({ jam: 2 }) }), calling({ input: "hello" }, 1), DONE], { tools });
  assert.deepEqual(got, [{ jars: { jam: 2 } }, "hello"]);
});

test("a provider's tools pass through, and Anthropic's extras are kept", async () => {
  const tools = [restocking(() => ""), openaiTools.webSearch()];
  const openai = await play([DONE], { tools, target: "openai-responses-strict" });
  assert.deepEqual(
    openai.requests[0].body.tools.map(({ type }) => type),
    ["function", "web_search"],
  );

  const extras = { cache_control: { type: "ephemeral" } };
  const anthropic = await play([DONE], { tools: [restocking(() => "", { extras })], target: "anthropic-strict" });
  assert.deepEqual(anthropic.requests[0].body.tools[0].cache_control, extras.cache_control);
});

for (const target of [TARGET, "openai-responses-strict", "anthropic-strict"]) {
  test(`structured output holds a record on ${target}`, async () => {
    const schema = Restock.pick({ jars: true });
    const answer = (jam) => ({ text: JSON.stringify({ jars: entries({ jam }) }) });
    for (const responseFormat of [schema, providerStrategy(schema)]) {
      const { got, execute } = spy();
      const options = { target, responseFormat, tools: [restocking(execute, { schema })] };
      const { result } = await play([calling({ jars: entries({ fig: 1 }) }), answer(2)], options);
      assert.deepEqual([got, result.structuredResponse], [[{ jars: { fig: 1 } }], { jars: { jam: 2 } }]);
    }
    const twice = { text: JSON.stringify({ jars: [...entries({ jam: 1 }), ...entries({ jam: 2 })] }) };
    await assert.rejects(play([twice], { target, responseFormat: schema }), /jars: expected each key once/);
  });
}

for (const api of ["openai-chat", "openai-responses"]) {
  test(`structured output works beside tools on ${api}`, async () => {
    const mock = await scenario([{ text: '{"name": "oak", "children": []}' }]);
    const options = { tools: [restocking(() => "")], responseFormat: Tree, middleware: [toolformMiddleware()] };
    const result = await createAgent({ model: modelAt(mock.url, api), ...options }).invoke(GO);
    assert.deepEqual(result.structuredResponse, { name: "oak", children: [] });
  });
}

test("toolStrategy is left to LangChain, with its retries", async () => {
  const turns = [calling(JAM), calling({ jars: 1 }, 1), calling({ jars: { fig: 1 } }, 1)];
  const { got, execute } = spy();
  const { result } = await play(turns, { tools: [restocking(execute)], responseFormat: toolStrategy(Restock) });
  assert.deepEqual([got, result.structuredResponse], [[{ jars: { jam: 2 } }], { jars: { fig: 1 } }]);
});

test("the target is strict only for a provider's own address or models", async () => {
  const declaration = async (model) => {
    let first;
    // This handler stands in for the model, so no request is made.
    const handler = ({ tools }) => {
      [first] = tools;
      return new AIMessage("");
    };
    await toolformMiddleware().wrapModelCall({ model, tools: [restocking(() => "")], messages: [] }, handler);
    return first;
  };
  for (const api of ["openai-chat", "openai-responses", "anthropic"]) {
    const own = await declaration(modelAt("http://127.0.0.1", api));
    const other = await declaration(modelAt("http://127.0.0.1", api, { model: "llama" }));
    assert.deepEqual([(own.function ?? own).strict, Boolean((other.function ?? other).strict)], [true, false]);
    assert.equal("strict" in own, api !== "openai-chat");
  }
  await assert.rejects(declaration(new FakeToolCallingModel()), /FakeToolCallingModel takes; pass a target/);
});

describe("without the adapter", () => {
  const plain = (turns, schema, execute, options) =>
    play(turns, { tools: [restocking(execute, { schema })], middleware: [], ...options });

  test("strict mode refuses a record and an optional", async () => {
    for (const schema of [Restock.required(), Optional]) {
      await assert.rejects(
        plain([DONE], schema, () => "", { fields: { supportsStrictToolCalling: true } }),
        /400/,
      );
    }
  });

  test("an illegal name is refused", async () => {
    await assert.rejects(play([DONE], { tools: [restocking(() => "", { name: "a.b" })], middleware: [] }), /400/);
  });

  test("a recursive schema overflows the stack", async () => {
    await assert.rejects(
      plain([DONE], Tree, () => ""),
      /Maximum call stack size/,
    );
  });

  test("a streamed call that was cut off runs with what had come", async () => {
    const { got, execute } = spy();
    await plain([{ ...calling('{"shelf": "to'), stop: "cut-off" }, DONE], Optional, execute, { stream: true });
    assert.deepEqual(got, [{ shelf: "to" }]);
  });

  test("an integer past 2^53 is rounded", async () => {
    const { got, execute } = spy();
    await plain([calling('{"id": 9007199254740993}'), DONE], z.object({ id: z.number() }), execute);
    assert.deepEqual(got, [{ id: 9007199254740992 }]);
  });
});
