// The providers' own clients, against a mock that refuses what they refuse.
import assert from "node:assert/strict";
import { test } from "node:test";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";
import { compile, Image, Turn } from "toolform";
import { z } from "zod";
import { entries, startMock } from "./support.mjs";

const scenario = await startMock();

/** Each way in which an SDK sends a request: whole, as raw events, and through its helper for streams. */
const ways = (api, final, body) => ({
  whole: (...parts) => api.create(body(...parts)),
  events: (...parts) => api.create({ ...body(...parts), stream: true }),
  helper: (...parts) => api.stream(body(...parts)),
  gathered: (...parts) => api.stream(body(...parts))[final](),
});
const common = (tools, choice, format) => ({ model: "m", tools: tools.declarations, tool_choice: choice, ...format });
const openai = (url) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "dummy" });

function gemini(baseUrl) {
  const { models } = new GoogleGenAI({ apiKey: "dummy", vertexai: false, httpOptions: { baseUrl } });
  const body = (contents, tools, toolConfig, format) => ({
    model: "m",
    contents,
    config: { tools: tools.declarations, toolConfig, ...format?.generationConfig },
  });
  return {
    whole: (...parts) => models.generateContent(body(...parts)),
    events: (...parts) => models.generateContentStream(body(...parts)),
  };
}

function interactions(baseUrl) {
  const client = new GoogleGenAI({ apiKey: "dummy", vertexai: false, httpOptions: { baseUrl } });
  const { whole, events } = ways(client.interactions, undefined, (input, tools, tool_choice, format) => ({
    model: "m",
    input,
    tools: tools.declarations,
    generation_config: { tool_choice },
    ...format,
  }));
  return { whole, events };
}

const SDKS = {
  "openai-chat-strict": (url) =>
    ways(openai(url).chat.completions, "finalChatCompletion", (messages, ...rest) => ({
      messages,
      ...common(...rest),
    })),
  "openai-responses-strict": (url) =>
    ways(openai(url).responses, "finalResponse", (input, ...rest) => ({ input, ...common(...rest) })),
  "anthropic-strict": (baseURL) =>
    ways(new Anthropic({ baseURL, apiKey: "dummy" }).messages, "finalMessage", (messages, ...rest) => ({
      messages,
      max_tokens: 100,
      ...common(...rest),
    })),
  gemini,
  "gemini-openapi": gemini,
  "gemini-interactions": interactions,
};
const takesMaps = (target) => target === "gemini" || target === "gemini-interactions";

const Shelf = z.object({
  kind: z.literal("shelf"),
  get below() {
    return z.array(Shelf).optional();
  },
});
const INTO = { kind: "crate", label: null };

function pantry(target, received = []) {
  const input = z.object({
    jars: z.record(
      z.string(),
      z
        .int()
        .min(0)
        .refine((n) => n % 2 === 0, "jars come in pairs"),
    ),
    into: z.discriminatedUnion("kind", [Shelf, z.object({ kind: z.literal("crate"), label: z.string().nullable() })]),
    tenant: z.string(),
    note: z.string().optional(),
  });
  const execute = (args) => received.push(args) && { total: args.jars.salt + 1000 };
  const restock = {
    description: "Set how many jars the pantry holds.",
    input,
    output: z.object({ total: z.int() }),
    execute,
  };
  const photo = { description: "Take a picture.", execute: () => new Image(Buffer.from("png"), "image/png") };
  return compile({ "pantry/restock": restock, photo }, target, { hide: ["tenant"] }).bind({ tenant: "acme" });
}

/** A call that the schema refuses, one that zod does, a good one, and the answer. */
function script(tools) {
  const good = JSON.stringify(tools.encode("pantry/restock", { jars: { salt: 778 }, into: INTO }));
  const call = (salt) => ({ tool: 0, arguments: JSON.parse(good.replace("778", salt)) });
  return [
    { reasoning: "Hm.", calls: [call(-2), call(3)] },
    { reasoning: "Again.", text: "Sorry.", calls: [call(4), { tool: 1 }] },
    { text: "Stocked." },
  ];
}

const isStreamed = (way) => way === "events" || way === "helper";

test("a helper's stream may be read after it has ended", { timeout: 30_000 }, async () => {
  const [tools, server] = [pantry("openai-chat-strict"), await scenario([{ text: "Hello." }])];
  const helper = SDKS[tools.target](server.url).helper([tools.userMessage("Go.")], tools);
  const stream = tools.stream(helper);
  await helper.done();
  assert.equal((await stream.finish()).text, "Hello.");
});

for (const [target, sdk] of Object.entries(SDKS)) {
  for (const way of Object.keys(sdk("http://127.0.0.1:9"))) {
    test(`a bad call, its feedback, the corrected call and its result: ${target}, ${way}`, async () => {
      const [received, partials] = [[], []];
      const tools = pantry(target, received);
      const server = await scenario(script(tools));
      const [send, messages] = [sdk(server.url)[way], [tools.userMessage("Restock.")]];
      for (;;) {
        const response = await send(messages, tools, tools.toolChoice("auto"));
        const stream = isStreamed(way) ? tools.stream(response) : [];
        for await (const event of stream) if ("call" in event) partials.push(stream.partial(event.call)?.jars?.salt);
        const calls = isStreamed(way) ? await stream.finish() : tools.calls(response);
        if (calls.isFinal()) {
          assert.equal(calls.text, "Stocked.");
          break;
        }
        messages.push(...tools.messages(await calls.run()));
      }

      assert.deepEqual(received, [{ jars: { salt: 4 }, into: INTO, tenant: "acme" }]);
      assert.equal(partials.includes(4), isStreamed(way));
      const requests = await server.requests();
      assert.deepEqual(
        requests.map((request) => request.refusal),
        [null, null, null],
      );
      const [first, second, third] = requests.map((request) => JSON.stringify(request.body));
      const path = takesMaps(target) ? "jars.salt" : "jars[0].value";
      assert.ok(first.includes("pantry_restock"));
      assert.equal(first.includes('"strict":true'), target.endsWith("strict"));
      assert.ok(
        second.includes(`${path}: expected at least 0, got -2`) && second.includes(`${path}: jars come in pairs`),
      );
      assert.match(third, /1004/);
      // What an SDK adds to its objects, such as `parsed_arguments`, is no part of the API.
      assert.doesNotMatch(third, /acme|tenant|parsed/);
    });
  }

  for (const way of ["whole", "events"]) {
    test(`a call that is cut off does not run: ${target}, ${way}`, async () => {
      const tools = pantry(target);
      const server = await scenario([{ calls: script(tools)[1].calls.slice(0, 1), stop: "cut-off" }]);
      const response = await sdk(server.url)[way](
        [tools.userMessage("Go.")],
        tools,
        tools.toolChoice({ tool: "pantry/restock" }),
      );
      const calls = isStreamed(way) ? await tools.stream(response).finish() : tools.calls(response);
      assert.deepEqual(
        (await calls.run()).map((reply) => reply.error.kind),
        ["cut-off"],
      );
    });
  }

  test(`a saved turn moves here from another provider: ${target}`, async () => {
    const from = target === "gemini" ? "anthropic-strict" : "gemini";
    const [before, after] = [pantry(from), pantry(target)];
    const server = await scenario(script(before).slice(1));
    const calls = before.calls(await SDKS[from](server.url).whole([before.userMessage("Go.")], before));
    const turn = Turn.fromJSON(calls.turn(await calls.run()).toJSON());
    assert.ok(
      after.calls(await sdk(server.url).whole([after.userMessage("Go."), ...after.render(turn)], after)).isFinal(),
    );
    assert.match(JSON.stringify((await server.requests())[1].body), /1004/);
  });

  test(`structured output: ${target}`, async () => {
    const tools = compile({ now: {} }, target, { answer: z.object({ byName: z.record(z.string(), z.int()) }) });
    const server = await scenario([
      { text: JSON.stringify({ byName: takesMaps(target) ? { a: 1 } : entries({ a: 1 }) }) },
    ]);
    const response = await sdk(server.url).whole([tools.userMessage("Score.")], tools, undefined, tools.responseFormat);
    assert.deepEqual(await tools.calls(response).answer(), { byName: { a: 1 } });
    assert.match(JSON.stringify((await server.requests())[0].body), /byName/);
  });
}
