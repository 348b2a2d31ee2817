import { expect, fileOf, object, test } from "./editor";

test("Manual to JSON loses nothing, and each schema's mode is saved", async ({ editor }) => {
  const schema =
    '{"type": "object", "properties": {"n": {"type": "integer", "maximum": 18446744073709551617}}}';
  await editor.open(`{"tools": [{"name": "t", "inputSchema": ${schema}, "outputSchema": ${schema}}]}`);
  await editor.expectMode("Manual");
  await editor.button("JSON").click();
  await expect(editor.code).toContainText('"maximum": 18446744073709551617');
  await editor.save();
  expect(editor.text).toContain(`"inputSchema": ${schema}`);
  expect(editor.run(["declare", editor.file, "--target", "mcp"]).stdout).not.toContain("_meta");

  await editor.open();
  await editor.expectMode("JSON");
  await editor.button("Manual").click();
  await editor.expectMode("Manual");
  await editor.button("Undo").click();
  await editor.tab("Output").click();
  await editor.expectMode("Manual");
});

test("JSON to Manual lists its removals; Cancel keeps them and confirming makes them", async ({ editor }) => {
  const properties = {
    day: { $ref: "#/$defs/Day" },
    until: { $ref: "#/$defs/Day" },
    note: { anyOf: [{ type: "string" }, { type: "null" }] },
  };
  const $defs = { Day: { type: "string", readOnly: true, minLength: 10 } };
  await editor.open(fileOf(object(properties, { $defs, not: { required: ["note"] } })));
  await editor.expectMode("JSON");

  await editor.button("Manual").click();
  await expect(editor.dialog.getByRole("listitem")).toHaveText([
    /^not on the schema itself.*#\/not$/,
    /^readOnly on day, until.*#\/\$defs\/Day\/readOnly$/,
  ]);
  await editor.button("Cancel").click();
  await editor.expectMode("JSON");
  await expect(editor.state).toHaveText("Saved");

  await editor.button("Manual").click();
  await editor.button("Remove and switch").click();
  await editor.save();
  const day = { type: "string", minLength: 10 };
  const kept = { day, until: day, note: properties.note };
  expect(editor.savedTool.inputSchema).toEqual(object(kept));
});

test("the dialog names the properties that go with an alternative", async ({ editor }) => {
  const by = (name: string) => object({ [name]: { type: "string" } });
  await editor.open(fileOf({ type: "object", oneOf: [by("id"), by("mail")] }));
  await editor.button("Manual").click();
  await expect(editor.dialog.getByRole("listitem")).toHaveText([/properties in it go too: mail/]);
  await editor.button("Remove and switch").click();
  expect(await editor.names()).toEqual(["id"]);
});

test("text that is not JSON stays with its error, through a switch, a save and a reload", async ({
  editor,
  page,
}) => {
  await editor.open(fileOf({ type: "object", minProperties: 1 }));
  const before = editor.text;
  await editor.replaceText(editor.code, '{"title": "😀",\n"type": oops}');
  await expect(page.locator(".cm-lintRange-error")).toHaveText("o");
  await editor.button("Manual").click();
  await expect(page.getByRole("alert")).toContainText("Line 2");
  await editor.button("Save file").click();
  await expect(page.getByRole("alert")).toContainText("Not saved");
  expect(editor.text).toBe(before);

  await page.reload();
  await expect(editor.code).toContainText('"type": oops}');
  await expect(page.getByRole("main").getByRole("button", { name: "Go to line 2" })).toBeVisible();
});

test("keywords and their values are completed, but property names are not", async ({ editor, page }) => {
  await editor.open(fileOf({ type: "object", minProperties: 1 }));
  await editor.replaceText(editor.code, "");
  const complete = async (typed: string, label: string) => {
    await page.keyboard.type(typed);
    await page.getByRole("option").filter({ hasText: label }).first().click();
  };
  await complete('{"prop', "properties");
  await page.keyboard.type('"ty');
  await page.keyboard.press("Control+Space");
  await expect(page.getByRole("listbox")).toBeHidden();
  await complete('": {"ty', "type");
  await complete("int", "integer");
  await expect(editor.code).toHaveText('{"properties": {"ty": {"type": "integer"}}}');
});
