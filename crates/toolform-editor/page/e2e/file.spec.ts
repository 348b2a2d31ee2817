import { rmSync, statSync } from "node:fs";
import { expect, fileOf, object, test } from "./editor";

test("tools are renamed, duplicated and deleted, and the rest keeps its bytes", async ({ editor, page }) => {
  const tool = (name: string) => `{ "name": "${name}", "x-cost": 1.10, "inputSchema": {"type": "object"} }`;
  const list = (...names: string[]) => `[\r\n\t${names.map(tool).join(",\r\n\t")}\r\n]`;
  await editor.open(list("a", "b", "c"));
  await editor.button("Duplicate the tool").click();
  await page.keyboard.type("a2");
  await editor.button("b").click();
  await editor.button("Delete the tool").click();
  await page.getByLabel("Tool name").fill("d");
  await editor.save();
  expect(editor.text).toBe(list("a", "a2", "d"));

  for (let step = 0; step < 2; step++) await editor.button("Undo").click();
  await editor.save();
  expect(editor.text).toBe(list("a", "a2", "b", "c"));
});

test("opening never writes, and unsaved work survives a reload", async ({ editor, page }) => {
  await editor.open(fileOf(object({})));
  const written = statSync(editor.file).mtimeMs;
  await editor.addRow("the input", "seats", "number");
  await page.reload();
  await expect(editor.state).toHaveText("Unsaved changes");
  expect(statSync(editor.file).mtimeMs).toBe(written);
  await editor.save();
  expect(editor.savedTool.inputSchema).toEqual(object({ seats: { type: "number" } }));
});

test("a file that changed on disk is not overwritten, even after a reload", async ({ editor, page }) => {
  await editor.open(fileOf(object({})));
  await page.getByLabel("Tool description").fill("Mine");
  editor.write(fileOf(object({}), { description: "Theirs" }));
  await page.reload();
  await editor.button("Save file").click();
  await expect(editor.dialog).toContainText("The file has changed on disk");
  expect(editor.savedTool.description).toBe("Theirs");

  const { text } = await editor.download(editor.button("Download my version"));
  expect(JSON.parse(text).tools[0].description).toBe("Mine");
  await editor.button("Discard mine and reload").click();
  await expect(page.getByLabel("Tool description")).toHaveValue("Theirs");
  expect(editor.drafts).toEqual([]);
});

test("a conflict can be left while a schema has a mistake, and the work comes back", async ({ editor }) => {
  await editor.open(fileOf(object({}), { _meta: { "toolform/editor": { input: "json" } } }));
  await editor.replaceText(editor.code, '{"type": oops');
  editor.write("<<<<<<< not JSON");
  await editor.button("Save file").click();
  await expect(editor.dialog).toContainText("downloads as a draft");
  const draft = await editor.download(editor.button("Download my version"));
  await editor.button("Discard mine and reload").click();
  await expect(editor.page.getByRole("alert")).toContainText("Nothing was discarded");
  await expect(editor.code).toContainText("oops");

  editor.write(fileOf(object({}), { description: "Theirs" }));
  await editor.button("Save file").click();
  await editor.button("Discard mine and reload").click();
  await expect(editor.description).toHaveValue("Theirs");
  await editor.openDraft(draft.path);
  await expect(editor.code).toContainText('{"type": oops');
});

test("a file that was deleted is made again", async ({ editor, page }) => {
  await editor.open(fileOf(object({})));
  const before = editor.text;
  rmSync(editor.file);
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await expect(editor.state).toHaveText("Not on disk");
  await editor.save();
  expect(editor.text).toBe(before);

  await editor.description.fill("Mine");
  rmSync(editor.file);
  await editor.save();
  expect(editor.text).toBe(before.replace("Books a table.", "Mine"));
});

test("a provider's form is kept until it cannot hold an edit", async ({ editor, page }) => {
  const tool = { name: "t", description: "Old", parameters: object({}) };
  await editor.open([{ type: "function", function: tool }]);
  await page.getByLabel("Tool description").fill("New");
  await editor.button("JSON").click();
  await editor.expectMode("JSON");
  await editor.button("Save file").click();
  await editor.button("Save without the mode").click();
  await expect(editor.state).toHaveText("Saved");
  expect(JSON.parse(editor.text)).toEqual([{ type: "function", function: { ...tool, description: "New" } }]);

  await page.getByLabel("Tool description").fill("Newer");
  await editor.save();
  expect(editor.text).toContain("Newer");

  await editor.tab("Output").click();
  await editor.button("Add an output schema").click();
  await editor.button("Save file").click();
  await expect(editor.dialog).toContainText("no place for an output schema");
  await editor.button("Convert and save").click();
  await expect(editor.state).toHaveText("Saved");
  expect(Object.keys(JSON.parse(editor.text)[0])).toEqual([
    "name",
    "description",
    "inputSchema",
    "outputSchema",
    "_meta",
  ]);
});

test("a converted Gemini file is shown as it was saved", async ({ editor }) => {
  await editor.open({
    functionDeclarations: [{ name: "t", parameters: { type: "OBJECT", properties: {} } }],
  });
  await editor.button("JSON").click();
  await expect(editor.code).toContainText('"OBJECT"');
  await editor.button("Save file").click();
  await editor.button("Convert and save").click();
  await expect(editor.code).toContainText('"object"');
  await editor.description.fill("Later");
  await editor.save();
  expect(editor.savedTool.description).toBe("Later");
});

test("the server wants its own host, origin and token", async ({ editor, request }) => {
  await editor.open(fileOf(object({})));
  const status = async (address: string, headers = {}) =>
    (await request.post(`${address}api/open`, { headers, data: {} })).status();
  const { origin, hostname } = new URL(editor.address);
  expect(hostname).toBe("127.0.0.1");
  expect(await status(editor.address, { origin })).toBe(200);
  expect(await status(editor.address, { origin: "http://other.example" })).toBe(403);
  expect(await status(editor.address, { host: "other.example" })).toBe(403);
  expect(await status(`${origin}/${"0".repeat(32)}/`)).toBe(403);
});
