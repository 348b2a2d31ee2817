// Every file in the directory CORPUS goes through the server, as the page would send it.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { APIRequestContext } from "@playwright/test";
import type { Field, Opened, Saved, SchemaDraft } from "../src/api";
import { rowsOf } from "../src/rows";
import { type Editor, expect, test } from "./editor";

const corpus = process.env.CORPUS ?? "";

function withoutModes(text: string): string {
  const { tools, ...rest } = JSON.parse(text);
  for (const tool of tools) {
    delete tool._meta?.["toolform/editor"];
    if (Object.keys(tool._meta ?? {}).length === 0) delete tool._meta;
  }
  return JSON.stringify({ tools, ...rest });
}

/** Opens each file in turn. `save` saves edits to it, once. */
async function* opening(editor: Editor, request: APIRequestContext) {
  test.skip(!corpus, "CORPUS is not set");
  test.setTimeout(600_000);
  await editor.open();
  const ask = async <Answer>(name: string, question: unknown): Promise<Answer> => {
    const headers = { "content-type": "application/json" };
    return (
      await request.post(`${editor.address}api/${name}`, { headers, data: JSON.stringify(question) })
    ).json();
  };
  const files = readdirSync(corpus).filter((name) => name.endsWith(".json"));
  expect(files).not.toEqual([]);

  for (const name of files) {
    const original = readFileSync(join(corpus, name), "utf8");
    editor.write(original);
    const { base, tools } = await ask<Opened>("open", {});
    const save = (edits: unknown[]) =>
      ask<Saved>("save", { work: { base, edits }, expected: base, form: "own" });
    yield { name, original, tools, save };
  }
}

const [ADDED, CHANGED] = ["<added>", "<changed>"];

/** Whether `saved` has the bytes of `original`, but for the marked descriptions and the modes. */
function differsOnlyInDescriptions(original: string, saved: string): boolean {
  const modes = String.raw`"toolform/editor":\s*\{[^}]*\}`;
  const added = String.raw`"description":\s*"${ADDED}"|"_meta":\s*\{\s*${modes}\s*\}|${modes}`;
  // A `_meta` that was there may have been empty.
  const [before = "", after = ""] = [original, saved].map((text) =>
    text.replace(new RegExp(String.raw`,\s*(${added}|"_meta":\s*\{\})`, "g"), ""),
  );
  const [first = "", ...pieces] = after.split(`"${CHANGED}"`);
  const string = /"(?:[^"\\]|\\.)*"/y;
  string.lastIndex = first.length;
  const follows = (piece: string) => {
    const isThere = string.test(before) && before.startsWith(piece, string.lastIndex);
    string.lastIndex += piece.length;
    return isThere;
  };
  return before.startsWith(first) && pieces.every(follows) && string.lastIndex === before.length;
}

test("most real tools open as rows, and a new description changes nothing else", async ({
  editor,
  request,
}) => {
  const everyRow = (row: Field): Field[] => [row, ...rowsOf(row).flatMap(everyRow)];
  let [all, manual] = [0, 0];
  for await (const { name, original, tools, save } of opening(editor, request)) {
    for (const { input, broken } of tools) {
      all++;
      if (input.mode !== "manual" || broken) continue;
      // Another row in each tool, so that rows of every kind and depth have their turn.
      const rows = everyRow(input.root);
      const row = rows[manual++ % rows.length] ?? input.root;
      row.description = row.description ? CHANGED : ADDED;
    }
    const marks = (text: string) => text.split(new RegExp(`${ADDED}|${CHANGED}`)).length;
    expect.soft(await save(tools), name).toMatchObject({ kind: "done" });
    expect.soft(marks(editor.text), name).toBe(marks(JSON.stringify(tools)));
    expect.soft(differsOnlyInDescriptions(original, editor.text), name).toBe(true);
  }
  console.log(`${manual} of ${all} input schemas open in Manual mode`);
  expect(manual / all).toBeGreaterThanOrEqual(0.88);
});

test("real files open and save unchanged, also with their JSON schemas written anew", async ({
  editor,
  request,
}) => {
  for await (const { name, original, tools, save } of opening(editor, request)) {
    expect((await save(tools)).kind, name).toBe("done");
    expect(editor.text === original, name).toBe(true);

    // A trailing space makes a schema count as changed. One that is unusable could not be saved.
    const touch = (schema: SchemaDraft | null) =>
      schema?.mode === "json" ? { ...schema, text: `${schema.text} ` } : schema;
    const edits = tools.map((tool) => ({ ...tool, input: touch(tool.input), output: touch(tool.output) }));
    let saved = await save(edits);
    for (
      let tries = 0;
      tries < tools.length && saved.kind === "refused" && saved.error.kind === "mistake";
      tries++
    ) {
      Object.assign(edits[saved.error.position], tools[saved.error.position]);
      saved = await save(edits);
    }
    expect(saved.kind, name).toBe("done");
    expect(withoutModes(editor.text) === withoutModes(original), name).toBe(true);
  }
});
