import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { generateText, jsonSchema, Output, stepCountIs, streamText, tool, zodSchema } from "ai";
import { answerSchema, declaredName, inputOf, withToolform } from "toolform/ai";
import * as v from "valibot";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { entries, startMock } from "../support.mjs";
import { calling, DONE, declared, history, ILLEGAL, JAM, Optional, Restock, spy, testAdapter } from "./common.mjs";

const scenario = await startMock();
const TARGET = "openai-responses-strict";
globalThis.AI_SDK_LOG_WARNINGS = false;

function modelAt(baseURL, target = TARGET) {
  if (target.startsWith("gemini")) return createGoogleGenerativeAI({ baseURL, apiKey: "dummy" })("gemini-3-flash");
  const openai = createOpenAI({ baseURL, apiKey: "dummy" });
  return target.startsWith("openai-chat") ? openai.chat("gpt-5") : openai.responses("gpt-5");
}

// The mock keeps no items, so a request must hold its whole history.
const SETTINGS = { stopWhen: stepCountIs(9), maxRetries: 0, providerOptions: { openai: { store: false } } };

async function play(turns, options, target) {
  const mock = await scenario(turns);
  const prompt = options.messages ? {} : { prompt: "Go." };
  const result = await generateText({ ...SETTINGS, ...prompt, model: modelAt(mock.url, target), ...options });
  return { result, requests: await mock.requests() };
}

testAdapter(scenario, {
  targets: [TARGET, "openai-chat-strict", "gemini-openapi"],
  async run({ url, target, stream, tools }) {
    const own = tools.map(({ name, schema, execute }) => {
      return [name, Object.freeze(tool({ inputSchema: "~standard" in schema ? schema : jsonSchema(schema), execute }))];
    });
    const options = { ...SETTINGS, model: modelAt(url, target), prompt: "Go." };
    options.tools = withToolform(Object.freeze(Object.fromEntries(own)), target);
    await (stream ? streamText(options).consumeStream() : generateText(options));
  },
});

for (const target of ["gemini", "gemini-openapi"]) {
  test(`with ${target}, the Google provider's conversion loses nothing`, async () => {
    const inputSchema = Restock.extend({
      code: z
        .string()
        .regex(/^[a-z]+$/)
        .max(8),
      tags: z.array(z.string()).min(2),
    });
    const tools = withToolform({ restock: tool({ inputSchema }) }, target);
    const { schema } = declared((await play([DONE], { tools }, target)).requests[0])[0];
    assert.deepEqual(schema, tools.restock.inputSchema.jsonSchema);
    assert.match(schema.properties.code.description, /\^\[a-z\]\+\$/);
    assert.match(schema.properties.jars.items.properties.value.description, /0/);
  });
}

test("a tool's functions get the author's shape from one transform, with their options", async () => {
  const seen = {};
  let transforms = 0;
  const restock = tool({
    description: "Restock.",
    inputSchema: Restock.transform(({ jars }) => ({ jars, transforms: ++transforms })),
    onInputAvailable: ({ input }) => Object.assign(seen, { available: input }),
    needsApproval: (input) => !Object.assign(seen, { approval: input }),
    async *execute(input, { abortSignal }) {
      stop.abort();
      Object.assign(seen, { execute: input, aborted: abortSignal.aborted });
      yield "working";
      yield "stocked";
    },
  });
  const stop = new AbortController();
  const { execute, ...hooks } = withToolform({ restock }, TARGET).restock;
  const { value: input } = await hooks.inputSchema.validate(JAM);
  await hooks.onInputAvailable({ input });
  assert.equal(await hooks.needsApproval(input, {}), false);
  const results = [];
  for await (const result of execute(input, { abortSignal: stop.signal })) results.push(result);
  const typed = { jars: { jam: 2 }, transforms: 1 };
  assert.deepEqual(seen, { available: typed, approval: typed, execute: typed, aborted: true });
  assert.deepEqual([results, hooks.description], [["working", "stocked"], "Restock."]);
});

test("context, streamed results and toModelOutput work in a run", async () => {
  const restock = tool({
    inputSchema: Restock,
    async *execute(_, options) {
      yield "working";
      yield (options.experimental_context ?? options.context).tenant;
    },
    toModelOutput: ({ input, output }) => ({ type: "text", value: `${output} has ${input.jars.jam}` }),
  });
  const mock = await scenario([calling(JAM), DONE]);
  const context = { experimental_context: { tenant: "acme" }, toolsContext: { restock: { tenant: "acme" } } };
  const tools = withToolform({ restock }, TARGET);
  const { fullStream } = streamText({ ...SETTINGS, ...context, model: modelAt(mock.url), prompt: "Go.", tools });
  const outputs = [];
  for await (const part of fullStream) if (part.type === "tool-result") outputs.push(part.output);
  assert.deepEqual(outputs, ["working", "acme", "acme"]);
  assert.deepEqual(history((await mock.requests())[1]).results, ["acme has 2"]);
});

test("an approved call runs from saved messages, in another set of the same tools", async () => {
  const { got, execute } = spy();
  const restock = tool({ inputSchema: Restock, execute, needsApproval: ({ jars }) => jars.jam > 1 });
  const { result } = await play([calling(JAM)], { tools: withToolform({ restock }, TARGET) });
  const { approvalId } = result.content.find((part) => part.type === "tool-approval-request");
  assert.deepEqual(got, []);

  const approval = { role: "tool", content: [{ type: "tool-approval-response", approvalId, approved: true }] };
  const messages = JSON.parse(
    JSON.stringify([{ role: "user", content: "Go." }, ...result.response.messages, approval]),
  );
  await play([DONE], { messages, tools: withToolform({ restock }, TARGET) });
  assert.deepEqual(got, [{ jars: { jam: 2 } }]);
});

test("a tool with no execute is validated, and inputOf gives its input", async () => {
  const tools = withToolform({ restock: tool({ inputSchema: Restock }) }, TARGET);
  const { result, requests } = await play([calling({ jars: 1 }), calling(JAM)], { tools });
  assert.match(history(requests[1]).results[0], /Invalid arguments: jars/);
  assert.equal(tools.restock.execute, undefined);
  assert.deepEqual(await inputOf(tools, result.toolCalls.at(-1)), { jars: { jam: 2 } });
  await assert.rejects(inputOf(tools, { toolName: "restock", input: {} }), { name: "InvalidCall" });
  await assert.rejects(inputOf(tools, { toolName: "other", input: {} }), /no tool as "other"/);
});

test("arguments that were encoded twice run, and are replayed as an object", async () => {
  const { got, execute } = spy();
  const tools = withToolform({ restock: tool({ inputSchema: Restock, execute }) }, TARGET);
  const { requests } = await play([calling(JSON.stringify(JSON.stringify(JAM))), DONE], { tools });
  assert.deepEqual([got, history(requests[1]).calls[0].args], [[{ jars: { jam: 2 } }], JAM]);
});

test("declaredName names a renamed tool in toolChoice and activeTools", async () => {
  const tools = withToolform(
    { other: tool({ inputSchema: Optional }), [ILLEGAL]: tool({ inputSchema: Restock }) },
    TARGET,
  );
  const toolName = declaredName(tools, ILLEGAL);
  const { requests } = await play([calling(JAM)], {
    tools,
    activeTools: [toolName],
    toolChoice: { type: "tool", toolName },
  });
  assert.deepEqual(
    declared(requests[0]).map(({ name }) => name),
    [toolName],
  );
  assert.equal(requests[0].body.tool_choice.name, toolName);
  assert.throws(() => declaredName(tools, "missing"), /no tool called "missing"/);
});

test("other libraries' schemas and the SDK's own have the last word", async () => {
  const isEven = (count) => count % 2 === 0;
  const schemas = [
    toStandardJsonSchema(v.object({ jars: v.record(v.string(), v.pipe(v.number(), v.multipleOf(2))) })),
    zodSchema(z3.object({ jars: z3.record(z3.number().refine(isEven)) })),
    () => zodSchema(z3.object({ jars: z3.record(z3.number().refine(isEven)) })),
  ];
  for (const inputSchema of schemas) {
    const { got, execute } = spy();
    const tools = withToolform({ restock: tool({ inputSchema, execute }) }, TARGET);
    const turns = [calling({ jars: entries({ jam: 1 }) }), calling({ jars: entries({ jam: 2 }) }), DONE];
    assert.match(history((await play(turns, { tools })).requests[1]).results[0], /jars\[0\]\.value/);
    assert.deepEqual(got, [{ jars: { jam: 2 } }]);
  }
});

test("a schema that cannot be read at once is an error that names its tool", () => {
  for (const inputSchema of [z3.object({}), jsonSchema(Promise.resolve({ type: "object" }))]) {
    assert.throws(() => withToolform({ late: tool({ inputSchema }) }, TARGET), /"late" cannot be used/);
  }
});

test("examples are encoded", () => {
  const declare = (input) =>
    withToolform({ restock: tool({ inputSchema: Restock, inputExamples: [{ input }] }) }, TARGET);
  assert.deepEqual(declare({ jars: { jam: 2 } }).restock.inputExamples, [{ input: JAM }]);
  assert.throws(() => declare({}), /"restock" cannot be used: one of its `inputExamples`/);
});

test("a provider's tool passes through, and no tool takes its name", async () => {
  const search = createOpenAI({ apiKey: "dummy" }).tools.webSearch({});
  const restock = tool({ inputSchema: Restock });
  const { requests } = await play([DONE], { tools: withToolform({ restock, search }, TARGET) });
  assert.deepEqual(
    requests[0].body.tools.map(({ type }) => type),
    ["function", "web_search"],
  );
  const [taken] = Object.keys(withToolform({ "a.b": restock }, TARGET));
  assert.throws(() => withToolform({ "a.b": restock, [taken]: search }, TARGET), /"a.b" cannot be used/);
});

test("the tools share one request's budgets with each other and with the answer", () => {
  const many = Object.fromEntries(Array.from({ length: 21 }, (_, at) => [`t${at}`, tool({ inputSchema: Optional })]));
  const strict = (options) => Object.values(withToolform(many, "anthropic-strict", options)).filter((it) => it.strict);
  const answer = z.object(Object.fromEntries(Array.from("abcdefghij", (key) => [key, z.string().optional()])));
  assert.deepEqual([strict().length, strict({ answer }).length], [20, 13]);
});

for (const target of [TARGET, "gemini"]) {
  test(`structured output holds a record on ${target}`, async () => {
    const output = Output.object({ schema: answerSchema(Restock.pick({ jars: true }), target) });
    const answering = (jam) => play([{ text: JSON.stringify({ jars: entries({ jam }) }) }], { output }, target);
    assert.deepEqual((await answering(2)).result.output, { jars: { jam: 2 } });
    await assert.rejects(answering(-1), (error) => /jars\[0\]\.value/.test(error.cause.message));
  });
}

describe("without the adapter", () => {
  test("strict mode refuses a record and an optional", async () => {
    for (const inputSchema of [Restock.required(), Optional]) {
      const tools = { restock: tool({ inputSchema, strict: true }) };
      await assert.rejects(play([DONE], { tools }), { statusCode: 400 });
    }
  });

  test("an illegal name is refused", async () => {
    await assert.rejects(play([DONE], { tools: { "a.b": tool({ inputSchema: Optional }) } }), { statusCode: 400 });
  });

  test("Gemini hears nothing of a record's values", async () => {
    const mock = await scenario([DONE]);
    const tools = { restock: tool({ inputSchema: Restock }) };
    await Promise.allSettled([generateText({ ...SETTINGS, model: modelAt(mock.url, "gemini"), prompt: "Go.", tools })]);
    assert.deepEqual(declared((await mock.requests())[0])[0].schema.properties.jars, { type: "object" });
  });

  test("an integer past 2^53 is rounded", async () => {
    const { got, execute } = spy();
    const tools = { find: tool({ inputSchema: z.object({ id: z.number() }), execute }) };
    await play([calling('{"id": 9007199254740993}'), DONE], { tools });
    assert.deepEqual(got, [{ id: 9007199254740992 }]);
  });
});
