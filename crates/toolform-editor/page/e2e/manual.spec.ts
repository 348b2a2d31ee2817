import { existsSync } from "node:fs";
import { expect, fileOf, object, test } from "./editor";

const text = { type: "string" };

test("a nested tool with every setting is built, saved, reopened and enforced", async ({ editor, page }) => {
  await editor.open();
  await editor.button("Create a tool").click();
  await page.keyboard.type("book");
  await page.getByLabel("Tool description").fill("Books a table.");

  await editor.addRow("the input", "code", "string");
  await editor.setRow("code", {
    Description: "The booking code",
    Required: true,
    Regex: "^[A-Z]+$",
    "Minimum length": "2",
    "Maximum length": "4",
  });
  await editor.addRow("the input", "seat", "string");
  await editor.setRow("seat", { "Allow null": true, "Allowed values": ["bar", "patio"] });
  await editor.addRow("the input", "guests", "array");
  await editor.setRow("guests", { "Minimum items": "1", "Maximum items": "2", "Item type": "object" });
  await editor.addRow("guests", "age", "number", "guests[].age");
  await editor.setRow("guests[].age", {
    Required: true,
    Whole: true,
    "Minimum value": "0",
    "Maximum value": "120",
  });
  await editor.addRow("guests[]", "vegan", "boolean", "guests[].vegan");
  await editor.addRow("the input", "tips", "array");
  await editor.button("Add a row to tips").click();
  await page.getByLabel("Type of tips[]").selectOption("number");
  await editor.setRow("tips", {
    "Exclusive minimum": "0",
    "Exclusive maximum": "10",
    "Multiple of": "0.50",
    "Allowed values": ["0.5", "2"],
  });
  await editor.tab("Output").click();
  await editor.button("Add an output schema").click();
  await editor.addRow("the output", "ok", "boolean");
  expect(existsSync(editor.file)).toBe(false);
  await editor.save();

  const guest = object(
    { age: { type: "integer", minimum: 0, maximum: 120 }, vegan: { type: "boolean" } },
    { required: ["age"] },
  );
  const tip = { type: "number", enum: [0.5, 2], exclusiveMinimum: 0, exclusiveMaximum: 10, multipleOf: 0.5 };
  const properties = {
    code: {
      type: "string",
      description: "The booking code",
      pattern: "^[A-Z]+$",
      minLength: 2,
      maxLength: 4,
    },
    seat: { type: ["string", "null"], enum: ["bar", "patio", null] },
    guests: { type: "array", minItems: 1, maxItems: 2, items: guest },
    tips: { type: "array", items: tip },
  };
  const rest = {
    outputSchema: object({ ok: { type: "boolean" } }),
    _meta: { "toolform/editor": { input: "manual", output: "manual" } },
  };
  expect(JSON.parse(editor.text)).toEqual(fileOf(object(properties, { required: ["code"] }), rest));
  expect(editor.text).toContain('"multipleOf": 0.50');

  await editor.open();
  expect(await editor.names()).toEqual(["code", "seat", "guests", "age", "vegan", "tips"]);
  await editor.fillSettings("tips", {});
  await expect(page.getByLabel("Multiple of")).toHaveValue("0.50");

  const status = (values: object) =>
    editor.run(
      ["encode", editor.file, "--target", "mcp"],
      JSON.stringify({ name: "book", arguments: values }),
    ).status;
  expect(status({ code: "AB", seat: null, guests: [{ age: 30 }], tips: [0.5] })).toBe(0);
  for (const wrong of [
    { code: "ab" },
    { seat: "roof" },
    { guests: [] },
    { guests: [{ age: 1.5 }] },
    { tips: [1] },
  ]) {
    expect(status({ code: "AB", ...wrong })).toBe(1);
  }
});

test("the dialog offers only what applies, and Cancel changes nothing", async ({ editor }) => {
  await editor.open(fileOf(object({ on: { type: "boolean" }, tags: { type: "array", items: text } })));
  const labels = editor.dialog
    .locator("label > span:first-child, label:not(.field)")
    .filter({ visible: true });
  const common = ["Description", "Required", "Allow null"];
  await editor.fillSettings("on", { Required: true });
  await expect(labels).toHaveText(common);
  await editor.button("Cancel").click();
  await expect(editor.button("Settings of on")).toBeFocused();
  await expect(editor.state).toHaveText("Saved");

  await editor.fillSettings("tags", {});
  const ofItem = ["Item type", "Allowed values", "Regex", "Minimum length", "Maximum length"];
  await expect(labels).toHaveText([...common, "Minimum items", "Maximum items", ...ofItem]);
});

test("a bad regex, crossed bounds and a repeated name show at once and cannot be saved", async ({
  editor,
  page,
}) => {
  await editor.open(fileOf(object({ a: text, b: text })));
  const before = editor.text;
  await editor.fillSettings("a", { Regex: "(x", "Minimum length": "5", "Maximum length": "2" });
  await expect(editor.dialog.getByRole("alert")).toHaveText([/never closed/, /is above the maximum length/]);
  await expect(editor.button("Save")).toBeDisabled();
  await page.keyboard.press("Escape");

  await page.getByLabel("Property name").last().fill("a");
  await expect(page.getByRole("alert")).toHaveText('Another property is named "a".');
  await editor.button("Save file").click();
  await expect(page.getByText("Not saved.")).toBeVisible();
  await expect(page.getByLabel("Property name").last()).toBeFocused();
  expect(editor.text).toBe(before);
});

test("rows are moved and deleted, and each step is undone and redone", async ({ editor, page }) => {
  await editor.open(fileOf(object({ a: text, b: text, c: object({ d: text }) })));
  await page.getByLabel("Property name").first().press("Alt+ArrowDown");
  expect(await editor.names()).toEqual(["b", "a", "c", "d"]);
  await expect(page.getByLabel("Property name").nth(1)).toBeFocused();
  await editor.button("Move c up").click();
  expect(await editor.names()).toEqual(["b", "c", "d", "a"]);
  await page.locator('[data-row="0"] .grip').dragTo(page.locator('[data-row="1.0"]'));
  expect(await editor.names()).toEqual(["c", "b", "d", "a"]);
  await editor.button("Delete c").click();
  expect(await editor.names()).toEqual(["a"]);

  for (let step = 0; step < 4; step++) await page.keyboard.press("ControlOrMeta+z");
  await expect(editor.state).toHaveText("Saved");
  await page.keyboard.press("ControlOrMeta+Shift+z");
  await editor.save();
  expect(Object.keys(editor.savedTool.inputSchema.properties)).toEqual(["b", "a", "c"]);
});

test("keys move a row into and out of an object", async ({ editor, page }) => {
  const list = (properties: object) => ({ type: "array", items: object(properties) });
  await editor.open(fileOf(object({ a: list({ b: object({}) }), c: text, d: text })));
  await page.getByLabel("Property name").last().focus();
  // The third has nowhere to go.
  for (let step = 0; step < 3; step++) await page.keyboard.press("Alt+Shift+ArrowRight");
  await page.keyboard.press("ControlOrMeta+s");
  await expect(editor.state).toHaveText("Saved");
  expect(editor.savedTool.inputSchema).toEqual(object({ a: list({ b: object({ d: text }) }), c: text }));

  for (let step = 0; step < 3; step++) await page.keyboard.press("Alt+Shift+ArrowLeft");
  await expect(page.locator('[data-row="1"] input')).toBeFocused();
  expect(await editor.names()).toEqual(["a", "b", "d", "c"]);
});

test("a tool is built with the keyboard alone", async ({ editor, page }) => {
  await editor.open(fileOf(object({ a: text })));
  const tabTo = async (name: string) => {
    const isThere = () => editor.button(name).evaluate((button) => button === document.activeElement);
    for (let presses = 0; presses < 30 && !(await isThere()); presses++) await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
  };
  await tabTo("Add a row to the input");
  await page.keyboard.type("b\nc");
  await tabTo("Settings of c");
  await page.keyboard.type("Third");
  for (const key of ["Tab", "Space", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await expect(editor.dialog).toBeHidden();
  await page.keyboard.press("ControlOrMeta+s");
  await expect(editor.state).toHaveText("Saved");
  const properties = { a: text, b: text, c: { ...text, description: "Third" } };
  expect(editor.savedTool.inputSchema).toEqual(object(properties, { required: ["c"] }));
});
