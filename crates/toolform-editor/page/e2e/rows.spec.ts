// What an edit to rows changes in the file, and the ways to make rows besides typing them.

import { type Editor, expect, fileOf, object, test } from "./editor";

const text = { type: "string" };
const _meta = { "toolform/editor": { input: "manual" } };

/** Sets what a row has under More. */
async function setMore(editor: Editor, path: string, values: Record<string, string | true>): Promise<void> {
  await editor.fillSettings(path, {});
  await editor.dialog.getByText("More").click();
  for (const [label, value] of Object.entries(values)) {
    const control = editor.dialog.getByLabel(label);
    if (value === true) await control.check();
    else if (label === "Other keys") await control.selectOption({ label: value });
    else await control.fill(value);
  }
  await editor.button("Save").click();
  await expect(editor.dialog).toBeHidden();
}

test("renaming a property leaves every other byte alone", async ({ editor, page }) => {
  const properties = {
    room: text,
    tone: { type: "string", enum: ["warm", "cool"], nullable: true },
    mood: { type: ["string", "null"], enum: ["calm"] },
    note: { anyOf: [text, { type: "null" }], default: null },
    kind: { const: "lamp" },
  };
  await editor.open(fileOf(object(properties, { required: ["room", "kind"], $defs: {} }), { _meta }));
  const before = editor.text;
  await page.getByLabel("Property name").first().fill("hall");
  await editor.save();
  expect(editor.text).toBe(before.replaceAll('"room"', '"hall"'));
});

test("a type that is chosen and taken back changes nothing", async ({ editor }) => {
  const guest = object({ name: text });
  await editor.open(
    fileOf(
      object({
        guests: { type: "array", items: guest },
        seats: { type: "object", additionalProperties: guest },
      }),
    ),
  );
  await editor.fillSettings("guests", { "Item type": "anything" });
  await editor.dialog.getByLabel("Item type").selectOption("object");
  await editor.button("Save").click();
  await expect(editor.dialog).toBeHidden();

  await editor.fillSettings("seats", {});
  await editor.dialog.getByText("More").click();
  for (const choice of ["none", "object"]) await editor.dialog.getByLabel("Other keys").selectOption(choice);
  await editor.button("Save").click();
  await expect(editor.dialog).toBeHidden();
  expect(await editor.names()).toEqual(["guests", "name", "seats", "name"]);
  await expect(editor.state).toHaveText("Saved");
});

test("each setting under More is saved, opens again, and can be unset", async ({ editor }) => {
  const bare = { day: text, n: { type: "integer" }, tags: { type: "array" }, extra: { type: "object" } };
  await editor.open(fileOf(object({ ...bare, prices: { type: "object" } })));
  await setMore(editor, "day", { Default: "2030-01-31", Format: "date", Title: "Day" });
  await setMore(editor, "n", { Default: "2", Format: "int32" });
  await setMore(editor, "tags", { "Unique items": true, Default: "[]" });
  await setMore(editor, "extra", { "Other keys": "any" });
  await setMore(editor, "prices", { "Other keys": "number values" });
  await editor.setRow("prices.*", { "Multiple of": ".01" });
  await setMore(editor, "the input", { "Other keys": "none" });
  await editor.save();
  const properties = {
    day: { ...text, default: "2030-01-31", format: "date", title: "Day" },
    n: { type: "integer", default: 2, format: "int32" },
    tags: { type: "array", default: [], uniqueItems: true },
    extra: { type: "object", additionalProperties: true },
    prices: { type: "object", additionalProperties: { type: "number", multipleOf: 0.01 } },
  };
  expect(editor.savedTool.inputSchema).toEqual(object(properties, { additionalProperties: false }));

  await editor.open();
  await setMore(editor, "day", { Default: "", Format: "", Title: "" });
  await setMore(editor, "the input", { "Other keys": "not said" });
  await editor.button("Delete prices.*").click();
  await editor.save();
  expect(editor.savedTool.inputSchema).toEqual(
    object({ ...properties, day: text, prices: { type: "object" } }),
  );
});

test("what nothing can satisfy is in view in a short window, and cannot be saved", async ({
  editor,
  page,
}) => {
  await page.setViewportSize({ width: 1024, height: 640 });
  await editor.open(
    fileOf(object({ sizes: { type: "array", items: { type: "number", maximum: 5 } }, a: text })),
  );
  await editor.fillSettings("sizes", {});
  await expect(editor.dialog.getByLabel("Allowed values")).toBeInViewport({ ratio: 1 });
  await editor.dialog.getByLabel("Allowed values").pressSequentially("1\n7\n");
  await expect(editor.dialog.getByRole("alert")).toContainText('"7" does not fit');
  await expect(editor.dialog.getByRole("alert")).toBeInViewport({ ratio: 1 });
  await expect(editor.button("Save")).toBeDisabled();
  await page.keyboard.press("Escape");

  await editor.fillSettings("a", { Regex: "/^a$/i" });
  await expect(editor.dialog.getByRole("alert")).toContainText("without the slashes");
});

test("a note's button fixes each of its places, as one step", async ({ editor, page }) => {
  const required = (a: object, rest = {}) => object({ a }, { required: ["a"], ...rest });
  await editor.open(fileOf(required(required(text))));
  const strict = page.getByRole("region", { name: "openai-chat-strict" });
  await strict.getByRole("button").first().click();
  await editor.button("Allow no other keys (2 places)").click();
  await expect(strict).toContainText("As written");
  await editor.expectMode("Manual");
  await editor.save();
  const closed = { additionalProperties: false };
  expect(editor.savedTool.inputSchema).toEqual(required(required(text, closed), closed));
  await editor.button("Undo").click();
  await expect(editor.button("Allow no other keys (2 places)")).toBeVisible();
});

test("rows are made from an example, beside those that are there", async ({ editor }) => {
  const city = { ...text, description: "Where" };
  await editor.open(fileOf(object({ city })));
  await editor.button("From an example").click();
  const example = editor.dialog.getByLabel("Example");
  await example.fill("[1]");
  await editor.button("Add rows").click();
  await expect(editor.dialog.getByRole("alert")).toContainText("Paste an object");
  await example.fill('{"city": 1, "beds": [2]}');
  await editor.button("Add rows").click();
  await expect(editor.dialog).toBeHidden();
  await editor.save();
  const beds = { type: "array", items: { type: "integer" } };
  expect(editor.savedTool.inputSchema).toEqual(object({ city, beds }, { required: ["beds"] }));

  await editor.addRow("the input", "host", "object");
  await editor.button("From an example").click();
  await example.fill('{"city": {"zip": 1}}');
  await editor.button("Add rows").click();
  await expect(editor.dialog.getByRole("alert")).toContainText("whose row has the type string");
  await example.fill('{"host": {"age": 1}}');
  await editor.button("Add rows").click();
  await expect.poll(() => editor.names()).toEqual(["city", "beds", "host", "age"]);
});

test("a row is dragged into an empty object, or to before it", async ({ editor, page }) => {
  const list = (items: object) => ({ type: "array", items });
  await editor.open(fileOf(object({ box: object({}), list: list(object({})), a: text, b: text, c: text })));
  const drag = (from: string, to: string, targetPosition?: { x: number; y: number }) =>
    page.locator(`[data-row="${from}"] .grip`).dragTo(page.locator(`[data-row="${to}"]`), { targetPosition });
  await drag("4", "0", { x: 200, y: 3 });
  await drag("4", "2.0");
  await drag("3", "1");
  await editor.save();
  const expected = object({ c: text, box: object({ a: text }), list: list(object({ b: text })) });
  expect(JSON.stringify(editor.savedTool.inputSchema)).toBe(JSON.stringify(expected));
});

test("a row's buttons stay clear of its name", async ({ editor, page }) => {
  const name = "a_rather_long_name_for_one_property_of_a_tool";
  await editor.open(fileOf(object({ a: object({ b: object({ [name]: text }) }) })));
  for (const width of [1440, 1100, 1024, 720]) {
    await page.setViewportSize({ width, height: 900 });
    const row = page.locator('[data-row="0.0.0"]');
    const [input, buttons] = [
      await row.locator("input").boundingBox(),
      await row.locator(".row-actions").boundingBox(),
    ];
    expect((buttons?.x ?? 0) - (input ? input.x + input.width : Infinity), `${width}`).toBeGreaterThanOrEqual(
      0,
    );
  }
});
