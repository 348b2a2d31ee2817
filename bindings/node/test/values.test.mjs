// Values cross exactly or not at all, and nothing ends the process.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { CompileError, compile, Turn } from "toolform";
import { z } from "zod";
import { chat, objectOf, STRICT } from "./support.mjs";

const keep = { input: objectOf({ value: {} }) };
const tools = compile({ keep }, "openai-chat");
const LONG = "é😀\n".repeat(5000);

/** The arguments by each way in: `decode`, a call and a stream. */
async function eachWay(set, name, text) {
  const response = chat([[name, text]]);
  const delta = { tool_calls: [{ index: 0, ...response.choices[0].message.tool_calls[0] }] };
  const stream = set.stream([{ choices: [{ index: 0, delta, finish_reason: "tool_calls" }] }]);
  return [
    set.decode(name, text).value,
    ...[...set.calls(response), ...(await stream.finish())].map((it) => it.arguments),
  ];
}

test("values come back as JSON.parse reads them, at any size", async () => {
  const value = [
    null,
    true,
    -0.5,
    1e300,
    2 ** 53 - 1,
    "\0",
    { "": {}, 2: [], 1: 0, constructor: 1, "é😀": "😀", value: "" },
  ];
  for (const padding of ["", LONG, LONG.repeat(30), Array(70_000).fill(0)]) {
    const text = JSON.stringify({ value: [value, padding] });
    for (const got of await eachWay(tools, "keep", text)) assert.deepEqual(got, JSON.parse(text));
    assert.deepEqual(tools.decode("keep", `\`\`\`\n${text}\n\`\`\``).value, JSON.parse(text));
    assert.deepEqual(tools.decode("keep", Buffer.from(text)).value, JSON.parse(text));
  }
});

test("an integer past 2^53 is a bigint, or the call is refused", async () => {
  const text = '{"value": [9007199254740991, 9007199254740993, -9223372036854775808, 18446744073709551615]}';
  const exact = { value: [2 ** 53 - 1, 2n ** 53n + 1n, -(2n ** 63n), 2n ** 64n - 1n] };
  for (const got of await eachWay(tools, "keep", text)) assert.deepEqual(got, exact);
  assert.deepEqual([tools.decode("keep", exact).value, tools.encode("keep", exact)], [exact, exact]);
  assert.throws(() => tools.decode("keep", { value: 2n ** 64n + 1n }), /64 bits/);

  const typed = compile({ keep: { input: z.object({ value: z.number() }) } }, STRICT);
  assert.throws(() => typed.decode("keep", '{"value": 9007199254740993}'), /value: .*bigint/);
});

test("an integer that an SDK may have rounded is refused, and one in a message keeps its digits", () => {
  const set = compile({ pay: { input: objectOf({ id: { type: "integer" } }) } }, "anthropic");
  const body = `{"type": "message", "stop_reason": "tool_use", "content": [
    {"type": "tool_use", "id": "t", "name": "pay", "input": {"id": 9007199254740993}}]}`;
  assert.equal([...set.calls(JSON.parse(body))][0].error.kind, "invalid");

  const calls = set.calls(body);
  const turn = calls.turn(calls.map((call) => call.reply({ paid: call.arguments.id })));
  const { saved } = JSON.parse(JSON.stringify({ saved: turn }));
  assert.equal(JSON.stringify(set.render(Turn.fromJSON(saved))).match(/9007199254740993/g).length, 2);
});

test("a key called __proto__ stays data", async () => {
  const jars = z.record(z.string().regex(/^[a-z_]+$/), z.object({ n: z.int().transform((n) => n + 1) }));
  const typed = compile({ keep: { input: z.object({ value: jars, pad: z.string() }) } }, "openai-chat");
  for (const pad of ["", LONG]) {
    const text = (n) =>
      `{"value": {"a": {"n": ${n}}, "\\u005f_proto__": {"n": ${n}}, "__proto___": {"n": ${n}}}, "pad": "${pad && "x".repeat(9000)}"}`;
    for (const got of await eachWay(tools, "keep", text(1))) assert.deepEqual(got, JSON.parse(text(1)));
    for (const got of await eachWay(typed, "keep", text(1)))
      assert.equal(JSON.stringify(got), JSON.stringify(JSON.parse(text(2))));
  }
  assert.equal({}.n, undefined);
});

test("where __proto__ cannot stay data, the call is refused", () => {
  const counts = z.record(
    z.string(),
    z.int().refine((n) => n > 0),
  );
  const input = z.object({ value: counts.transform((it) => new Map(Object.entries(it))) });
  const decode = (n) =>
    compile({ keep: { input } }, STRICT).decode("keep", { value: [{ key: "__proto__", value: n }] });
  assert.throws(() => decode(1), /no key may be called __proto__/);
  assert.throws(() => decode(0), /value\[0\]\.value/);
});

test("what cannot be read whole is a bad call", () => {
  for (const [args, kind] of [
    ['{"value": "\ud800"}', "syntax"],
    [{ value: "\ud800" }, "syntax"],
    [`{"value": ${"[".repeat(100_000)}`, "over-limit"],
    ['{"value": 1', "cut-off"],
    ['{"value": 1, "value": 2}', "syntax"],
  ]) {
    assert.throws(() => tools.decode("keep", args), { name: "InvalidCall", kind });
    assert.equal(tools.call("1", "keep", args).error.kind, kind);
  }
});

test("deep, cyclic and swelling values give errors", () => {
  let [deep, swelling] = [[], ["x".repeat(100_000)]];
  for (let level = 0; level < 200_000; level++) deep = [deep];
  for (let level = 0; level < 60; level++) swelling = [swelling, swelling];
  const cyclic = {};
  cyclic.itself = cyclic;
  for (const value of [deep, cyclic, swelling]) {
    assert.throws(() => compile([{ name: "a", inputSchema: { default: value } }], STRICT), CompileError);
    assert.throws(() => tools.decode("keep", { value }), RangeError);
    assert.throws(() => tools.calls({ choices: value }), RangeError);
    assert.throws(() => tools.stream().push({ choices: value }), RangeError);
    assert.ok(tools.call("1", "keep", { value: 1 }).reply(value).isError);
  }
});

test("a handle of the wrong kind is an error", () => {
  const calls = tools.calls(chat([["keep", { value: 1 }]]));
  const [turn, [reply]] = [calls.turn(), calls.map((call) => call.reply(1))];
  for (const misuse of [
    () => tools.render(reply),
    () => tools.resume({}),
    () => tools.messages([turn]),
    () => turn.extend([null]),
  ]) {
    assert.throws(misuse);
  }
});

test("a worker has the addon too", async () => {
  const program = `
    const tools = require("toolform").compile({ now: {} }, "anthropic");
    require("node:worker_threads").parentPort.postMessage(tools.decode("now", "{}").name);`;
  for (let round = 0; round < 2; round++) {
    const worker = new Worker(program, { eval: true });
    assert.deepEqual(await Promise.all([once(worker, "message"), once(worker, "exit")]), [["now"], [0]]);
  }
});
