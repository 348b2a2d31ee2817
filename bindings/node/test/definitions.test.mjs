// What becomes a tool, and what is declared for it.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { CompileError, check, compile, InvalidCall, listed, targets } from "toolform";
import * as v from "valibot";
import { z } from "zod";
import * as mini from "zod/mini";
import * as zod3 from "zod/v3";
import { chat, entries, objectOf, STRICT } from "./support.mjs";

const even = (number) => number % 2 === 0;
const LIBRARIES = {
  zod: z.object({ jars: z.record(z.string(), z.int().refine(even, "must be even")), shelf: z.string().default("top") }),
  arktype: type({ jars: { "[string]": "number % 2" }, shelf: "string = 'top'" }),
  valibot: toStandardJsonSchema(
    v.object({ jars: v.record(v.string(), v.pipe(v.number(), v.multipleOf(2))), shelf: v.optional(v.string(), "top") }),
  ),
};

for (const [library, input] of Object.entries(LIBRARIES)) {
  test(`a tool from ${library} comes back whole on every target`, () => {
    for (const target of targets()) {
      const tools = compile({ restock: { input } }, target);
      const written = tools.encode("restock", { jars: { salt: 2 } });
      assert.deepEqual(tools.decode("restock", written).value, { jars: { salt: 2 }, shelf: "top" }, target);
    }
    const call = compile({ restock: { input } }, STRICT).call("1", "restock", { jars: entries({ a: 2, b: 3 }) });
    assert.equal(call.error.problems[0].path, "/jars/1/value");
  });
}

test("ESM and CommonJS get the one module", () => {
  assert.equal(createRequire(import.meta.url)("toolform").InvalidCall, InvalidCall);
});

test("optional, nullable and both keep their states in strict mode", () => {
  const input = z.object({ a: z.int().optional(), b: z.int().nullable(), c: z.int().nullish() });
  const tools = compile({ set: { input } }, STRICT);
  const decode = (more) => tools.decode("set", { a: null, b: null, c: null, ...more }).value;
  assert.deepEqual(decode({ set_to_null: null }), { b: null });
  assert.deepEqual(decode({ set_to_null: ["c"] }), { b: null, c: null });
});

test("the model writes a schema's input, and the tool gets its output", () => {
  const input = z.object({ on: z.iso.datetime({ local: true }).transform((text) => new Date(`${text}Z`)) });
  const { value } = compile({ plan: { input } }, STRICT).decode("plan", '{"on": "2030-01-02T03:04:05"}');
  assert.deepEqual(value, { on: new Date("2030-01-02T03:04:05Z") });
});

test("an unlisted key is not dropped in silence", () => {
  const path = { path: z.string() };
  const wipe = (input) => compile({ wipe: { input } }, "anthropic").call("1", "wipe", { path: "/", dry: true });
  assert.match(wipe(z.object(path).describe("Wipe.")).error.message, /dry: unknown property/);
  assert.deepEqual(wipe(z.looseObject(path)).arguments, { path: "/", dry: true });
  const both = z
    .object(path)
    .describe("One.")
    .and(z.object({ dry: z.boolean() }).describe("Other."));
  assert.deepEqual(wipe(both).arguments, { path: "/", dry: true });
  assert.match(compile({ wipe: {} }, "anthropic").call("1", "wipe", { dry: true }).error.message, /unknown property/);
});

test("a union's first branch does not swallow the keys of another", () => {
  const id = z.string();
  const decode = (...branches) => {
    const tools = compile({ wipe: { input: z.object({ a: z.array(z.union(branches)) }) } }, "anthropic");
    return tools.decode("wipe", { a: [{ id: "x", dry: true }] }).value;
  };
  const [bare, dry] = [z.object({ id }), z.object({ id, dry: z.boolean() })];
  assert.throws(() => decode(bare, dry), /a\[0\]\.dry: the tool would not get this/);
  assert.deepEqual(decode(dry, bare), { a: [{ id: "x", dry: true }] });
  assert.deepEqual(
    decode(
      dry.transform((it) => ({ id: it.id })),
      bare,
    ),
    { a: [{ id: "x" }] },
  );
});

test("a key that the schema tidies is not taken for a lost one", () => {
  const either = z.union([z.object({ a: z.int() }), z.object({ b: z.int() })]);
  const input = z.object({ either, headers: z.record(z.string().toLowerCase(), z.string()) });
  const { value } = compile({ get: { input } }, "anthropic").decode("get", { either: { b: 1 }, headers: { A: "x" } });
  assert.deepEqual(value.headers, { a: "x" });
});

test("a definition may be described or refined where it is used", () => {
  const Address = z.object({ street: z.string() }).meta({ id: "Address" });
  const input = z.object({ home: Address.describe("Home."), work: Address.refine(() => true).optional() });
  const [tools, value] = [compile({ move: { input } }, STRICT), { home: { street: "a" }, work: { street: "b" } }];
  assert.deepEqual(tools.decode("move", value).value, value);
  assert.ok(tools.call("1", "move", { home: { street: "a", floor: 1 } }).error);
});

test("a pattern keeps its flags", () => {
  const code = z.object({ code: z.string().regex(/^abc$/i).regex(/c$/i) });
  const tools = compile({ echo: { input: code, output: code } }, STRICT);
  assert.equal(tools.call("1", "echo", { code: "ABC" }).reply({ code: "ABC" }).isError, false);
  assert.deepEqual(
    [tools.decode("echo", { code: "ABC" }).value, tools.call("1", "echo", { code: "c" }).error.kind],
    [{ code: "ABC" }, "invalid"],
  );
  assert.ok(JSON.stringify(tools.declarations).includes("/^abc$/i"));
});

const UNUSABLE = [
  [
    { input: z.object({ log: z.array(z.object({ at: z.date() })) }) },
    /at #\/properties\/log\/items\/properties\/at, Date/,
  ],
  [{ output: z.object({ size: z.bigint() }) }, /its output has no JSON Schema: at #\/properties\/size/],
  [{ input: type({ at: "Date" }) }, /its input has no JSON Schema: at #\/properties\/at,/],
  [{ input: zod3.object({}) }, /zod 4\.2/],
  [{ input: mini.object({}) }, /zod\/mini/],
  [{ input: v.object({}) }, /toStandardJsonSchema/],
  [{ input: { city: z.string() } }, /a library's schema is not JSON/],
  [{ input: objectOf({ a: { $ref: "#/nowhere" } }) }, /nowhere/],
  [{ input: objectOf({ a: { maximum: Number.NaN } }) }, /NaN/],
  [{ inputSchema: z.object({}) }, /the key `inputSchema`/],
  [{ input: undefined }, /`input` is undefined/],
  [z.object({}), /must be an object such as/],
];

for (const [broken, reason] of UNUSABLE) {
  test(`an unusable tool is named: ${reason}`, () => {
    const named = (error) => error instanceof CompileError && error.message.startsWith('"broken" cannot be used');
    assert.throws(() => compile({ fine: {}, broken }, STRICT), named);
    assert.throws(() => compile({ fine: {}, broken }, STRICT), reason);
    const tools = compile({ broken, fine: {} }, STRICT, { isolate: true });
    assert.deepEqual([tools.names, tools.leftOut.map((note) => note.tool)], [["fine"], ["broken"]]);
  });
}

const SEARCH = { name: "search", inputSchema: objectOf({ q: { type: "string" } }) };

test("lists in any provider's form, and an MCP server's answer", () => {
  const chatTool = { type: "function", function: { name: "now", parameters: z.toJSONSchema(z.object({})) } };
  assert.deepEqual(compile([SEARCH, chatTool], STRICT).names, ["search", "now"]);
  assert.deepEqual(compile({ tools: [SEARCH], nextCursor: "2" }, STRICT).names, ["search"]);
  assert.deepEqual(compile({ tools: { description: "A tool of this name." } }, STRICT).names, ["tools"]);
  assert.deepEqual(compile([], STRICT).declarations, []);
});

test("a listing joins your own tools under its key", async () => {
  const execute = (args, { call }) => `${call.prefix} ${call.originalName} ${args.q}`;
  const tools = compile({ now: {}, wiki: listed([SEARCH], execute), "": listed({ tools: [SEARCH] }) }, STRICT);
  assert.deepEqual(tools.names, ["now", "wiki_search", "search"]);
  const [reply] = await tools.calls(chat([["wiki_search", { q: "bees" }]])).run();
  assert.deepEqual(reply.content, ["wiki search bees"]);
});

test("an illegal name is declared as a legal one, and comes back as the author's", () => {
  const tools = compile({ "a.b": { input: z.object({ n: z.int().default(1) }) } }, "anthropic");
  assert.equal(tools.tool("a.b").declaredName, "a_b");
  assert.deepEqual(tools.decode("a_b", "{}"), { name: "a.b", value: { n: 1 }, repairs: [], misspellings: [] });
});

test("files of tools and of targets", (t) => {
  const folder = mkdtempSync(join(tmpdir(), "toolform-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const file = (name, text, encoding) => {
    writeFileSync(join(folder, name), `\ufeff${text}`, encoding);
    return pathToFileURL(join(folder, name));
  };
  const tools = compile(
    file("tools.yaml", "- name: now\r\n  inputSchema: {properties: {a: {pattern: x}}}\r\n", "utf16le"),
    file("own.toml", 'name = "own"\nextends = "openai-chat"\nkeywords.pattern = "refused"'),
  );
  assert.deepEqual([tools.target, tools.tool("now").schema.properties.a.pattern], ["own", undefined]);
  assert.throws(() => compile(file("bad.json", "[\n{,"), STRICT), /bad\.json: line 2/);
});

test("options reach the library, and a misspelt one is an error", () => {
  const wipe = { annotations: { destructiveHint: true }, fields: { defer_loading: true } };
  const tools = compile({ wipe, read: {}, write: {} }, "anthropic", { cachePoint: true, without: ["write"] });
  assert.deepEqual(
    tools.declarations.map((it) => [it.name, it.defer_loading, "cache_control" in it]),
    [
      ["wipe", true, false],
      ["read", undefined, true],
    ],
  );
  assert.deepEqual(tools.tool("wipe").annotations, { destructiveHint: true });
  assert.throws(() => compile({}, STRICT, { hidden: ["tenant"] }), /unknown field `hidden`/);
  assert.throws(() => compile({}, "antropic"), /did you mean "anthropic"/);
});

test("subsets only narrow", () => {
  const reading = compile({ read: {}, write: {} }, STRICT).select(["read"]);
  assert.equal(reading.declarations.length, 1);
  assert.equal(reading.call("1", "write", "{}").error.kind, "unknown-tool");
  assert.throws(() => reading.select(["write"]), CompileError);
});

test("check", () => {
  const restock = { description: "Restock.", input: LIBRARIES.zod };
  const report = check({ restock, plan: { input: z.object({ on: z.date() }) } }, { targets: [STRICT, "anthropic"] });
  assert.deepEqual(
    report.tools.map((tool) => [tool.name, tool.verdicts]),
    [
      ["restock", { [STRICT]: "rewritten", anthropic: "as-written" }],
      ["plan", { [STRICT]: "unusable", anthropic: "unusable" }],
    ],
  );
  assert.deepEqual([report.ok, check({ restock }).ok], [false, true]);
  assert.equal(check({ restock }, { targets: [STRICT], asIs: true }).tools[0].verdicts[STRICT], "refused");
  const checked = (targets) => Object.keys(check({ restock }, { targets }).tools[0].verdicts);
  assert.ok(!checked().includes("gemini-interactions") && checked("all").includes("gemini-interactions"));
  assert.deepEqual(checked(["main", "gemini-interactions"]), [...checked(), "gemini-interactions"]);
  assert.throws(() => checked(["antropic"]), /did you mean/);
  assert.throws(() => check([]), /no tools/);
});
