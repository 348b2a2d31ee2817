// Handlers, their results, hidden parameters and approval.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { compile, Image, InvalidCall, Output, ToolError, Turn } from "toolform";
import { z } from "zod";
import { chat, entries, objectOf, STRICT } from "./support.mjs";

const quiet = { onError() {} };
const shown = (replies) => replies.map((reply) => reply.content[0]);

async function returning(result, output) {
  const tools = compile({ tool: { output, execute: () => result } }, STRICT);
  return (await tools.calls(chat([["tool", {}]])).run(quiet))[0];
}

const Stock = z.object({ jars: z.int().min(0) });
const picture = new Image(Buffer.from([255]), "image/png");

test("results", async () => {
  for (const [result, output, content] of [
    ["Done.", undefined, ["Done."]],
    ["Done.", z.string(), ["Done."]],
    [undefined, undefined, [null]],
    [
      { on: new Date(0), ids: new Set([2n ** 60n]), by: new Map([[1, "a"]]), none: undefined },
      undefined,
      [{ on: "1970-01-01T00:00:00.000Z", ids: [2n ** 60n], by: { 1: "a" } }],
    ],
    [{ jars: 1, cost: "s3cret" }, Stock, [{ jars: 1 }]],
    [{ jars: 1 }, Stock.refine(async () => true), [{ jars: 1 }]],
    [new Output("A cat.", picture, { n: 1 }), undefined, ["A cat.", picture, { n: 1 }]],
    [Output.fromMcp({ content: [{ type: "text", text: "Hi." }] }), undefined, ["Hi."]],
  ]) {
    const reply = await returning(result, output);
    assert.deepEqual([reply.content, reply.isError, reply.error], [content, false, undefined]);
  }
});

test("a bad result is withheld", async () => {
  for (const [result, output] of [
    [{ jars: "s3cret" }, Stock],
    [{ jars: "s3cret" }, objectOf({ jars: { type: "integer" } })],
    [new Output({ jars: "s3cret" }), Stock],
    [{ jars: 1 }, Stock.refine(() => false, "s3cret")],
    [{ jars: 1 }, Stock.refine(() => Promise.reject(new Error("s3cret")))],
    [5, z.string()],
    [{ s3cret: Number.NaN }],
    [[2n ** 70n + 1n]],
    ["s3cret\ud800"],
    [new Error("s3cret")],
    [{ later: Promise.resolve() }],
    [new Map([[{}, 1]])],
    [new Date(Number.NaN)],
  ]) {
    const reply = await returning(result, output);
    assert.ok(reply.isError && reply.error instanceof InvalidCall);
    assert.match(reply.content[0], /^The tool did run(?!.*s3cret)/s);
  }
});

test("a throw fails its own call, and only a ToolError is told", async () => {
  const [crash, reported] = [new Error("postgres://me:s3cret@db"), []];
  const tools = compile(
    {
      crashes: { execute: () => Promise.reject(crash) },
      declines: { execute: () => Promise.reject(new ToolError("No such jar.")) },
      buggy: { input: z.object({}).refine(() => Promise.reject(crash)), execute: () => "Ran." },
      works: { execute: () => "Fine." },
      bare: {},
    },
    STRICT,
  );
  const calls = tools.calls(chat([...tools.names, "nothing"].map((name) => [name, {}])));
  const replies = await calls.run({ onError: (_, call) => reported.push(call.name) });
  assert.deepEqual(
    replies.map((reply) => reply.isError),
    [true, true, true, false, true, true],
  );
  assert.deepEqual(shown(replies).slice(0, 2), ["The tool failed.", "No such jar."]);
  assert.deepEqual(
    [replies[0].error, replies[2].error.cause, reported.sort()],
    [crash, crash, ["bare", "buggy", "crashes"]],
  );
  assert.doesNotMatch(JSON.stringify(tools.messages(replies)), /s3cret/);
  assert.equal(shown(await calls.run({ ...quiet, fallback: (_, { call }) => call.name }))[4], "bare");
});

test("an async refinement is waited for, or the method says which one waits", async () => {
  const jars = z.record(
    z.string(),
    z.int().refine(async (n) => n < 5, "too many"),
  );
  const tools = compile({ restock: { input: z.object({ jars }), execute: () => "Done." } }, STRICT);
  const [good, bad] = [{ jars: entries({ a: 1 }) }, { jars: entries({ a: 9 }) }];
  const feedback = "Invalid arguments: jars[0].value: too many";
  assert.throws(() => tools.decode("restock", bad), /decodeAsync/);
  await assert.rejects(tools.decodeAsync("restock", bad), { message: feedback });
  assert.deepEqual(
    shown(
      await tools
        .calls(
          chat([
            ["restock", good],
            ["restock", bad],
          ]),
        )
        .run(),
    ),
    ["Done.", feedback],
  );

  const call = tools.call("1", "restock", bad);
  assert.throws(() => call.error, /validate\(\)/);
  await call.validate();
  assert.throws(() => call.arguments, { message: feedback });
});

test("a refinement that rejects where nobody waits does not end the process", async () => {
  const failing = z.object({}).refine(() => Promise.reject(new Error("The database is down.")));
  const tools = compile({ tool: { input: failing, output: failing } }, STRICT);
  assert.throws(() => tools.decode("tool", "{}"), /decodeAsync/);
  assert.throws(() => tools.call("1", "tool", "{}").error, /validate/);
  assert.throws(() => tools.call("1", "tool", "{}").reply({}), /replyAsync/);
  await setImmediate();
});

test("calls run concurrently, or in order on request", async () => {
  const order = [];
  const execute = async ({ pauses }) => {
    for (let pause = 0; pause < pauses; pause++) await setImmediate();
    return order.push(pauses);
  };
  const tools = compile({ step: { input: z.object({ pauses: z.int() }), execute } }, STRICT);
  const calls = tools.calls(
    chat([
      ["step", { pauses: 5 }],
      ["step", { pauses: 0 }],
    ]),
  );
  assert.deepEqual(
    (await calls.run()).map((reply) => reply.id),
    ["c0", "c1"],
  );
  await calls.run({ inOrder: true });
  assert.deepEqual(order, [0, 5, 5, 0]);
});

test("an abort reaches execute, ends the run at once, and starts no further call", async () => {
  const [controller, reason, seen] = [new AbortController(), new Error("Stop."), []];
  const execute = async (_, { signal }) => {
    controller.abort(reason);
    seen.push(signal.aborted);
    await setImmediate();
    throw new Error("Too late.");
  };
  const calls = compile({ slow: { execute } }, STRICT).calls(
    chat([
      ["slow", {}],
      ["slow", {}],
    ]),
  );
  for (let round = 0; round < 2; round++) {
    await assert.rejects(calls.run({ signal: controller.signal, inOrder: true }), reason);
  }
  await setImmediate();
  assert.deepEqual(seen, [true]);

  const hanging = compile({ slow: { execute: () => new Promise(() => {}) } }, STRICT).calls(chat([["slow", {}]]));
  const other = new AbortController();
  setImmediate().then(() => other.abort());
  await assert.rejects(hanging.run({ signal: other.signal }), { name: "AbortError" });
});

test("approval can wait for another process and another target", async () => {
  const paid = [];
  const pay = { input: z.object({ amount: z.int() }), execute: ({ amount }) => paid.push(amount) && "Paid." };
  const calls = compile({ pay }, STRICT).calls(chat([1, 2, 3, 4, "x"].map((amount) => ["pay", { amount }])));
  await assert.rejects(calls.run({ approve: (call) => call.id === "c0" || 1 }), TypeError);
  assert.deepEqual(paid, []);

  const replies = await calls.run({ approve: async (call) => [true, false, "Too much."][call.json.amount - 1] });
  assert.deepEqual(shown(replies).slice(0, 3), ["Paid.", "The call was declined, and did not run.", "Too much."]);
  const [tools, turn] = [compile({ pay }, "anthropic"), Turn.fromJSON(calls.turn(replies).toJSON())];
  const late = await tools.resume(turn).run();
  assert.deepEqual([paid, tools.resume(turn.extend(late)).length], [[1, 4], 0]);
  assert.throws(() => turn.extend(late), /has a result already/);
});

const SECRET = "tenant-s3cret";
const execute = ({ tenant }) => tenant === SECRET;
const orders = z.object({ status: z.string(), tenant: z.string().min(3) });
const hiding = compile(
  {
    typed: {
      input: orders.superRefine((it, { addIssue }) => it.status === "shut" && addIssue(`${it.tenant} may not`)),
      execute,
    },
    plain: { input: objectOf({ status: { type: "string" }, tenant: { type: "string", minLength: 3 } }), execute },
  },
  STRICT,
  { hide: ["tenant"] },
);

for (const name of hiding.names) {
  const response = chat([[name, { status: "open" }]]);

  test(`a hidden parameter is bound early or late, and is in no request: ${name}`, async () => {
    const bind = { tenant: SECRET };
    for (const [calls, options] of [
      [hiding.bind(bind).calls(response)],
      [hiding.bind(bind).select([name]).calls(response)],
      [hiding.bind({ tenant: "another" }).calls(response), { bind }],
      [hiding.resume(hiding.calls(response).turn()), { bind }],
    ]) {
      const replies = await calls.run(options);
      assert.deepEqual(shown(replies), [true]);
      assert.doesNotMatch(
        JSON.stringify([hiding.declarations, hiding.messages(replies), calls.turn(replies), [...calls]]),
        /tenant/,
      );
    }
    assert.deepEqual(hiding.bind(bind).decode(name, '{"status": "a"}').value, { status: "a", tenant: SECRET });
  });

  test(`a model cannot set it, and is not told of a bad binding: ${name}`, async () => {
    const bound = hiding.bind({ tenant: SECRET });
    assert.equal(bound.call("1", name, { status: "open", tenant: "globex" }).error.kind, "invalid");
    for (const bind of [{}, { tenant: "xy" }]) {
      const [reply] = await hiding.calls(response).run({ ...quiet, bind });
      assert.deepEqual([reply.error.kind, reply.error.problems[0].path], ["binding", "/tenant"]);
      assert.doesNotMatch(reply.content[0], /tenant/);
    }
    assert.throws(() => bound.bind({ tenant: undefined }), /undefined/);
    assert.throws(() => bound.bind({ tennant: "a" }), /Did you mean "tenant"/);
  });
}

test("a refinement that sees a bound value does not tell the model", () => {
  const { error } = hiding.bind({ tenant: SECRET }).call("1", "typed", { status: "shut" });
  assert.deepEqual([error.message.includes(SECRET), error.problems[0].message], [false, `${SECRET} may not`]);
});
