// The tests that every adapter must pass, and what its own tests share.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { CompileError, compile } from "toolform";
import { z } from "zod";
import { entries, objectOf } from "../support.mjs";

for (const name of Object.keys(process.env)) {
  if (/^(OPENAI|ANTHROPIC|LANGCHAIN|LANGSMITH)_/.test(name)) delete process.env[name];
}
process.env.OPENAI_AGENTS_DISABLE_TRACING = "1";

export const Restock = z.object({ jars: z.record(z.string(), z.int().min(0)), shelf: z.string().optional() });
export const Optional = z.object({ shelf: z.string().optional() });
export const Tree = z.object({
  name: z.string(),
  get children() {
    return z.array(Tree);
  },
});
export const Order = z.object({
  pay: z.discriminatedUnion("by", [
    z.object({ by: z.literal("cash") }),
    z.object({ by: z.literal("card"), last: z.string().max(4) }),
  ]),
});

/** No provider takes it, even after the Agents SDK has replaced its punctuation. */
export const ILLEGAL = `pantry.restock ${"shelves".repeat(20)}`;

/** The arguments of `Restock` as OpenAI's strict mode has a model write them. */
export const JAM = { jars: entries({ jam: 2 }), shelf: null };
export const DONE = { text: "Done." };
export const calling = (args, tool = 0) => ({ calls: [{ tool, arguments: args }] });

/** A function for a tool, which keeps what it received in `got`. */
export function spy() {
  const got = [];
  const execute = async (args) => {
    got.push(args);
    return "ok";
  };
  return { got, execute };
}

/** A request's functions, whatever its API. */
export function declared({ body }) {
  const tools = body.tools.flatMap((tool) => tool.functionDeclarations ?? tool.function ?? tool);
  return tools.map((it) => ({ ...it, schema: it.parameters ?? it.input_schema ?? it.parametersJsonSchema }));
}

/** The calls that a request replays and the text of their results, whatever its API. */
export function history({ body }) {
  const items = (body.input ?? body.messages ?? body.contents).flatMap((item) =>
    [item, item.tool_calls, item.content, item.parts].flat(),
  );
  const calls = [];
  const results = [];
  for (const item of items.filter(Boolean)) {
    const call = item.function ?? item.functionCall ?? (["function_call", "tool_use"].includes(item.type) && item);
    if (call) calls.push({ name: call.name, args: call.input ?? call.args ?? JSON.parse(call.arguments) });
    const isResult = item.role === "tool" || ["function_call_output", "tool_result"].includes(item.type);
    if (isResult) results.push(item.output ?? item.content);
    if (item.functionResponse) results.push(Object.values(item.functionResponse.response).at(-1));
  }
  return { calls, results };
}

/**
 * @param scenario What `startMock` gave.
 * @param targets A target for each API that is tested.
 * @param run Runs an agent to its end, from `{ url, target, stream, tools: [{ name, schema, execute }] }`.
 * @param hidesStop Whether the framework keeps a turn's stop reason from the adapter, for a target and `stream`.
 */
export function testAdapter(scenario, { targets, run, hidesStop = () => false }) {
  for (const target of targets) {
    for (const stream of [false, true]) {
      describe(`${target}, ${stream ? "streamed" : "not streamed"}`, () => {
        const play = async (schemas, turns) => {
          const [mock, { got, execute }] = [await scenario(turns), spy()];
          const tools = Object.entries(schemas).map(([name, schema]) => ({ name, schema, execute }));
          await run({ url: mock.url, target, stream, tools });
          const requests = await mock.requests();
          for (const request of requests) assert.deepEqual([request.refusal, request.stream], [null, stream]);
          return { got, requests };
        };
        const encode = (input, value) => compile({ it: { input } }, target).encode("it", value);
        cases({ play, encode, target, seesStop: !hidesStop(target, stream) });
      });
    }
  }
}

function cases({ play, encode, target, seesStop }) {
  const isGemini = target.startsWith("gemini");

  test("a record, an optional, a union, recursion and an illegal name go both ways", async () => {
    const schemas = { [ILLEGAL]: Restock, order: Order, plant: Tree };
    const leaf = (name, ...children) => ({ name, children });
    const values = [
      { jars: { jam: 2 } },
      { pay: { by: "card", last: "1234" } },
      leaf("a", leaf("b", leaf("c", leaf("d")))),
    ];
    const written = Object.values(schemas).map((schema, at) => encode(schema, values[at]));
    const calls = written.map((args, tool) => ({ tool, arguments: args }));
    const { got, requests } = await play(schemas, [{ calls }, DONE]);

    assert.deepEqual(new Set(got), new Set(values));
    const wire = declared(requests[0]);
    assert.equal(wire[0].schema.properties.jars.type, "array");
    assert.deepEqual(history(requests[1]), {
      calls: wire.map(({ name }, at) => ({ name, args: written[at] })),
      results: ["ok", "ok", "ok"],
    });
    // Gemini's declarations have a test of their own.
    if (isGemini) return;
    const tools = compile(Object.fromEntries(Object.values(schemas).map((input, at) => [`t${at}`, { input }])), target);
    const expected = tools.names.map((name) => tools.tool(name));
    const essence = ({ schema, strict = false }) => ({ schema, strict });
    assert.deepEqual(wire.map(essence), expected.map(essence));
  });

  test("a bad call gets feedback and does not run, and the next one does", async () => {
    const bad = { jars: entries({ jam: -1 }) };
    const turns = [calling(bad), calling(encode(Restock, { jars: { jam: 1 } })), DONE];
    const { got, requests } = await play({ restock: Restock }, turns);
    assert.deepEqual(got, [{ jars: { jam: 1 } }]);
    assert.deepEqual(history(requests[1]).calls, [{ name: "restock", args: bad }]);
    assert.match(history(requests[1]).results[0], /Invalid arguments: jars\[0\]\.value: /);
  });

  test("a refinement's issue has the model's path, and a transform runs once", async () => {
    const seen = [];
    const even = z.int().refine(async (count) => seen.push(count) && count % 2 === 0, "jars come in pairs");
    const schema = z.object({
      jars: z.record(
        z.string(),
        even.transform((count) => new Date(count)),
      ),
    });
    const turns = [calling({ jars: entries({ jam: 1 }) }), calling({ jars: entries({ jam: 2 }) }), DONE];
    const { got, requests } = await play({ restock: schema }, turns);
    assert.match(history(requests[1]).results[0], /jars\[0\]\.value: jars come in pairs/);
    assert.deepEqual([seen, got], [[1, 2], [{ jars: { jam: new Date(2) } }]]);
  });

  test("a JSON Schema is declared, repaired and enforced", async () => {
    const schema = objectOf({ jars: { type: "object", additionalProperties: { type: "integer" } } });
    const turns = [calling({ jars: entries({ jam: "x" }) }), calling({ jars: entries({ jam: "2" }) }), DONE];
    assert.deepEqual((await play({ restock: schema }, turns)).got, [{ jars: { jam: 2 } }]);
  });

  test("an integer past 2^53 and a key called __proto__ are refused", async () => {
    const schema = z.object({ jars: z.record(z.string(), z.number()) });
    const turns = [
      calling('{"jars": [{"key": "jam", "value": 9007199254740993}]}'),
      calling('{"jars": [{"key": "__proto__", "value": 1}]}'),
      // The AI SDK's Google provider refuses the whole response that holds this one.
      ...(isGemini ? [] : [calling('{"jars": [], "__proto__": {"jars": 1}}')]),
      calling('{"jars": [{"key": "atoms", "value": 6.022e23}]}'),
      DONE,
    ];
    const { got, requests } = await play({ restock: schema }, turns);
    const [large, proto] = history(requests.at(-1)).results;
    assert.match(large, /past 2\^53/);
    assert.match(proto, /no key may be called __proto__/);
    assert.deepEqual(got, [{ jars: { atoms: 6.022e23 } }]);
  });

  const cutOff = {
    "cut-off text": '{"shelf": "to',
    ...(seesStop && { "whole text in a cut-off turn": { shelf: "top" } }),
  };
  for (const [what, args] of Object.entries(cutOff)) {
    test(`${what} does not run`, async () => {
      const { got, requests } = await play({ restock: Optional }, [{ ...calling(args), stop: "cut-off" }, DONE]);
      assert.notEqual(requests.length, 0);
      assert.deepEqual(got, []);
    });
  }

  test("an unusable tool is an error that names it", async () => {
    const names = (error) => [error, error.cause].some((it) => it instanceof CompileError && /"book"/.test(it.message));
    await assert.rejects(play({ restock: Restock, book: z.object({ at: z.date() }) }, []), names);
  });
}
