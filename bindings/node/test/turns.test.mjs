// Responses, streams, answers and choices, with no SDK.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { compile, Image, Turn } from "toolform";
import { z } from "zod";
import { chat, entries, STRICT } from "./support.mjs";

const restock = { input: z.object({ jars: z.record(z.string(), z.int()), note: z.string().optional() }) };
const tools = compile({ "pantry.restock": restock }, STRICT);
const NAME = "pantry_restock";

test("a response is an object, text or bytes", () => {
  const usage = { prompt_tokens: 3, completion_tokens: 2 };
  const body = { ...chat([[NAME, { jars: entries({ a: "1" }) }]], { text: "On it." }), id: "r", usage };
  for (const response of [body, JSON.stringify(body), new TextEncoder().encode(JSON.stringify(body))]) {
    const calls = tools.calls(response);
    assert.deepEqual(
      calls.map((call) => [call.id, call.name, call.arguments, call.repairs]),
      [["c0", "pantry.restock", { jars: { a: 1 } }, [{ kind: "quoted-number", path: "/jars/0/value" }]]],
    );
    assert.deepEqual(
      [calls.text, calls.stop, calls.responseId, calls.usage.inputTokens, calls.isFinal()],
      ["On it.", "finished", "r", 3, false],
    );
  }
});

test("how a turn ends", () => {
  assert.ok(tools.calls(chat([], { text: "Done." })).isFinal());
  assert.throws(() => tools.calls(chat([], { text: "Do", stop: "length" })).isFinal(), { kind: "cut-off" });
  const failure = { error: { message: "Slow down.", code: "rate_limit" } };
  assert.throws(() => tools.calls(failure), { name: "ResponseError", kind: "provider", code: "rate_limit" });
});

test("a foreign item is listed and answered", () => {
  const set = compile({ restock }, "openai-responses");
  const request = { type: "mcp_approval_request", id: "m", name: "search", arguments: "{}", server_label: "s" };
  const calls = set.calls({ object: "response", status: "completed", output: [request] });
  const [item] = calls.foreign;
  assert.deepEqual([calls.length, calls.isFinal(), item.kind, item.item], [0, false, request.type, request]);
  assert.equal(set.messages([item.reply({ approve: true })]).at(-1).approve, true);
  assert.equal(set.messages([item.reject()]).at(-1).approve, false);
});

test("Bedrock's blobs are bytes, as its SDK has them, and a tool's own data is left alone", () => {
  const set = compile({ photo: {} }, "bedrock");
  const [blob, own] = [Buffer.from([251, 255]), { image: { source: { bytes: "text" } } }];
  const use = (id) => ({ toolUse: { toolUseId: id, name: "photo", input: {} } });
  const content = [{ reasoningContent: { redactedContent: new Uint8Array(blob) } }, use("a"), use("b")];
  const [first, second] = set.calls({ stopReason: "tool_use", output: { message: { role: "assistant", content } } });
  const [said, results] = set.messages([first.reply(new Image(blob, "image/png")), second.reply(own)]);
  assert.deepEqual(said.content[0].reasoningContent.redactedContent, blob);
  assert.deepEqual(
    results.content.map((it) => it.toolResult.content[0]),
    [{ image: { format: "png", source: { bytes: blob } } }, { json: own }],
  );
});

test("tool choice", () => {
  assert.equal(tools.toolChoice("none"), "none");
  assert.equal(tools.toolChoice({ tool: "pantry.restock" }).function.name, NAME);
  assert.deepEqual(tools.oneCallAtATime(), { tool_choice: "auto", parallel_tool_calls: false });
  for (const wrong of ["pantry.restock", { tool: "other" }, {}])
    assert.throws(() => tools.toolChoice(wrong), TypeError);
});

test("a structured answer", async () => {
  const answer = z.object({
    byName: z.record(
      z.string(),
      z.int().refine((n) => n > 0, "too low"),
    ),
  });
  const set = compile({}, STRICT, { answer });
  const answering = (n, stop) =>
    set.calls(chat([], { text: JSON.stringify({ byName: entries({ a: n }) }), stop })).answer();
  assert.equal(set.responseFormat.response_format.json_schema.strict, true);
  assert.deepEqual(await answering(1), { byName: { a: 1 } });
  await assert.rejects(answering(0), { message: "Invalid answer: byName[0].value: too low" });
  await assert.rejects(answering(1, "length"), { kind: "cut-off" });
  assert.throws(() => tools.responseFormat, /without an `answer`/);

  const list = compile({}, STRICT, { answer: { type: "array", items: { type: "integer" } } });
  const [wrapper] = list.responseFormat.response_format.json_schema.schema.required;
  assert.deepEqual((await list.decodeAnswer(JSON.stringify({ [wrapper]: [1] }))).value, [1]);
});

const chunk = (delta, stop = null) => ({
  object: "chat.completion.chunk",
  choices: [{ index: 0, delta, finish_reason: stop }],
});
const fragment = (text) => chunk({ tool_calls: [{ index: 0, function: { arguments: text } }] });
const CHUNKS = [
  chunk({ content: "Hm." }),
  chunk({ tool_calls: [{ index: 0, id: "c", function: { name: NAME, arguments: "" } }] }),
  ...['{"jars": [{"key": "a", "value": 1}', '], "note": "h\ud83d', '\ude00"}'].map(fragment),
  chunk({}, "tool_calls"),
];
const WHOLE = { jars: { a: 1 }, note: "h😀" };

test("a stream shows partial arguments in the author's shape", async () => {
  const [stream, seen] = [tools.stream(CHUNKS), []];
  for await (const event of stream)
    seen.push([event.type, event.type === "arguments" ? stream.partial(event.call) : (event.text ?? event.name)]);
  assert.deepEqual(seen.slice(0, 3), [
    ["text", "Hm."],
    ["started", "pantry.restock"],
    ["arguments", { jars: { a: 1 } }],
  ]);
  assert.deepEqual(seen.slice(-2), [
    ["arguments", WHOLE],
    ["finished", "pantry.restock"],
  ]);
  assert.deepEqual(
    (await stream.finish()).map((call) => call.arguments),
    [WHOLE],
  );
});

test("a stream takes a fetch body, or pieces that are pushed", async () => {
  const body = Buffer.from(CHUNKS.map((each) => `data: ${JSON.stringify(each)}\n\n`).join(""));
  const pushed = tools.stream();
  for (let at = 0; at < body.length; at += 7) pushed.push(body.subarray(at, at + 7));
  for (const stream of [pushed, tools.stream(new Response(body).body)]) {
    assert.deepEqual(
      (await stream.finish()).map((call) => call.arguments),
      [WHOLE],
    );
  }
  assert.throws(() => pushed.push(""), /finished/);
});

test("no call runs from a stream that is left, or that fails", async () => {
  const left = tools.stream(CHUNKS);
  for await (const event of left) if (event.type === "arguments") break;
  assert.deepEqual(
    (await left.finish()).map((call) => call.error.kind),
    ["cut-off"],
  );

  const failing = tools.stream([...CHUNKS, { error: { message: "Overloaded." } }]);
  for (let round = 0; round < 2; round++) await assert.rejects(failing.finish(), { name: "ResponseError" });
});

test("a stream, a response and a promise are not taken for each other", () => {
  assert.throws(() => tools.calls(new Response("").body), /`stream`/);
  assert.throws(() => tools.calls(Promise.resolve(chat([]))), /Promise/);
  for (const whole of [chat([]), "text", Promise.resolve([])]) assert.throws(() => tools.stream(whole), /`calls`/);
});

test("the turns of the first release open whole", () => {
  const folder = new URL("../../../crates/toolform/tests/turn/released/", import.meta.url);
  const names = readdirSync(folder).filter((name) => name.endsWith(".json"));
  assert.ok(names.length > 0);
  for (const text of names.map((name) => readFileSync(new URL(name, folder), "utf8"))) {
    assert.deepEqual(JSON.parse(Turn.fromJSON(text).toJSON()), JSON.parse(text));
  }
});

test("rows keep their keys past those that a tape numbers, and a partial is kept until there is news", () => {
  const tools = compile([{ name: "f", inputSchema: { type: "object", additionalProperties: true } }], "openai-chat");
  const row = Object.fromEntries(Array.from({ length: 300 }, (_, number) => [`k${number}`, { a: number }]));
  const [stream, text] = [tools.stream(), JSON.stringify({ rows: [row, row] })];
  const send = (piece) => {
    const call = { index: 0, id: "c", function: { name: "f", arguments: piece } };
    stream.push({ choices: [{ delta: { tool_calls: [call] } }] });
    return stream.partial(0);
  };
  assert.deepEqual(tools.call("c", "f", text).arguments, { rows: [row, row] });
  assert.equal(send(text.slice(0, -2)), send(" "));
  assert.deepEqual(send(",1]}"), { rows: [row, row, 1] });
});
