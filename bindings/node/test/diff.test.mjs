// Comparing two versions of some tools.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CompileError, diff } from "toolform";
import { z } from "zod";

const example = (name) => new URL(`../../../examples/${name}`, import.meta.url);

test("files", () => {
  const found = diff(example("notes-1.json"), example("notes-2.json"));
  assert.equal(found.ok, false);
  assert.deepEqual(found.breaking, [
    {
      tool: "search",
      part: "input",
      kind: "breaking",
      message: "the `maximum` of `limit` changed from 100 to 50",
      example: { query: "text", limit: 51 },
      steersModel: false,
    },
  ]);
  assert.equal(found.changes[0].steersModel, true);
  assert.equal(diff(example("notes-1.json"), []).breaking[0].message, "the tool was removed");
});

test("definitions", () => {
  const search = (shape) => ({ search: { input: z.object(shape) } });
  const [mail, text] = [search({ to: z.email() }), search({ to: z.string() })];
  assert.deepEqual(diff(mail, mail).changes, []);
  assert.deepEqual([diff(mail, text).ok, diff(text, mail).unknown, diff(text, mail).ok], [true, [], false]);
  assert.deepEqual(diff(text, search({ to: z.string(), user: z.string() }), { hide: ["user"] }).changes, []);
});

test("targets", () => {
  const tool = (count) => {
    const properties = Object.fromEntries(Array.from({ length: count }, (_, at) => [`p${at}`, { type: "string" }]));
    return [{ name: "t", inputSchema: { type: "object", properties } }];
  };
  const { changes } = diff(tool(23), tool(24), { targets: ["anthropic-strict"] });
  assert.match(changes.at(-1).message, /without strict mode/);
});

test("what gives no schema is an error", () => {
  assert.throws(() => diff([], { search: { input: undefined } }), CompileError);
});
