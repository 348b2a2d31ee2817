import { expect, fileOf, object, test } from "./editor";

test("the providers panel follows edits, leads to rows, and copies the declaration", async ({
  editor,
  page,
}) => {
  await editor.open(fileOf(object({ day: { type: "string" } }, { required: ["day"] })));
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await expect(page.getByRole("region", { name: "anthropic", exact: true })).toContainText("As written");
  const strict = page.getByRole("region", { name: "openai-chat-strict" });
  await strict.getByRole("button").click();

  await editor.addRow("the input", "seats", "number");
  await expect(strict).toContainText("Rewritten");
  await strict.getByRole("button", { name: "Go to seats" }).click();
  await expect(page.getByLabel("Property name").last()).toBeFocused();

  await editor.save();
  await expect(page.locator("aside [aria-busy=false]")).toBeVisible();
  await strict.getByRole("button", { name: "Copy" }).click();
  await expect(editor.button("Copied")).toBeVisible();
  const declared = editor.run(["declare", editor.file, "--target", "openai-chat-strict"]).stdout;
  expect([JSON.parse(await page.evaluate(() => navigator.clipboard.readText()))]).toEqual(
    JSON.parse(declared),
  );
});

test("the main targets come first, and the others on request", async ({ editor, page }) => {
  await editor.open(fileOf(object({ day: { type: "string" } })));
  const shown = page.locator("aside .target-head .mono");
  const checked = (group: string): string[] =>
    JSON.parse(editor.run(["check", editor.file, "--format", "json", "--target", group]).stdout).targets;
  const [main, all] = [checked("main"), checked("main,all")];
  await expect(shown).toHaveText(main);

  await page.getByRole("button", { name: `Show ${all.length - main.length} more target` }).click();
  await expect(shown).toHaveText(all);
  await expect(page.locator("aside .lead")).toContainText(`of ${all.length} targets`);
  const other = page.getByRole("region", { name: "gemini-interactions" });
  await other.getByRole("button").click();
  await editor.addRow("the input", "seats", "number");
  await expect(other).toContainText('"seats"');

  await editor.button("Show only the main targets").click();
  await expect(shown).toHaveText(main);
});

test("verdicts come before notes, and the Output tab has the output's", async ({ editor, page }) => {
  const outputSchema = object({ id: { type: ["string", "null"] } });
  await editor.open(fileOf(object({ day: { type: "string" } }), { description: "", outputSchema }));
  const target = (name: string) => page.getByRole("region", { name, exact: true });
  await expect(target("For every target")).toContainText("description");
  await expect(page.locator("aside section").last()).toHaveAccessibleName("For every target");
  await expect(target("anthropic")).toContainText("As written");

  await editor.tab("Output").click();
  await expect(page.locator("aside .lead")).toContainText("take this output schema");
  await expect(target("mcp")).toContainText("As written");
  await expect(target("gemini-openapi")).toContainText("Rewritten");
  await expect(target("anthropic")).toContainText("Not sent");
  await expect(target("openai-chat-strict")).not.toContainText("note");
});

test("a note in JSON mode leads to its line, and says what would help", async ({ editor, page }) => {
  await editor.open(
    fileOf(object({ id: { oneOf: [{ type: "string" }, { type: "integer" }] } }, { required: ["id"] })),
  );
  const strict = page.getByRole("region", { name: "openai-chat-strict" });
  await strict.getByRole("button").click();
  const note = strict.getByRole("listitem").filter({ hasText: "To avoid this: Write anyOf" });
  await note.getByRole("button", { name: "Go to line 4" }).click();
  await expect(editor.code).toBeFocused();
  await expect(page.locator(".cm-lineNumbers .cm-activeLineGutter")).toHaveText("4");
});

test("mocks are validated at their fields, and a test run is checked both ways", async ({ editor, page }) => {
  const count = (maximum: number) =>
    object({ n: { type: "integer", minimum: 1, maximum } }, { required: ["n"] });
  const double = "const { n } = JSON.parse(fs.readFileSync(0)); console.log(JSON.stringify({ n: 2 * n }))";
  await editor.open(fileOf(count(9), { outputSchema: count(10) }), [process.execPath, "-e", double]);
  await editor.tab("Try it").click();
  const mock = page.getByRole("region", { name: "Mock input" });
  const ran = page.getByRole("region", { name: "Test run" }).getByRole("status");
  await expect(mock).toContainText("Valid");
  await expect(page.getByRole("region", { name: "Mock output" })).toContainText("Valid");
  const run = async (text: string) => {
    await editor.replaceText(mock.getByRole("textbox"), text);
    await editor.button("Run").click();
  };

  await run('{"n": 77}');
  await expect(mock.locator(".cm-lintRange-error")).toHaveText("77");
  await expect(mock).toContainText("n: expected at most 9, got 77");
  await expect(ran).toContainText("nothing ran");
  await run('{"n": 4}');
  await expect(ran).toContainText('Result{"n":8}');
  await run('{"n": 6}');
  await expect(ran).toContainText(/failed.*at most 10, got 12.*Standard output\{"n":12\}/s);

  await editor.tab("Output").click();
  await editor.setRow("n", { "Maximum value": "12" });
  await editor.button("Run").click();
  await expect(ran).toContainText('Result{"n":12}');
});

test("markup in names and descriptions stays text", async ({ editor, page }) => {
  const markup = '<img src="x" onerror="document.title = 1"><b>bold</b>';
  const schema = object({ [markup]: { type: "string", description: markup, enum: [markup] } });
  await editor.open({ tools: [{ name: markup, description: markup, inputSchema: schema }] });
  await page.getByRole("region", { name: "openai-chat-strict" }).getByRole("button").click();
  await editor.fillSettings(markup, {});
  await expect(page.getByLabel("Tool description")).toHaveValue(markup);
  for (const place of ["nav", ".gist", ".places", "dialog h2", ".chips"]) {
    await expect(page.locator(place, { hasText: markup }).first()).toBeVisible();
  }
  await expect(page.locator("img, b")).toHaveCount(0);
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious in the ${colorScheme} theme`, async ({ editor, page }) => {
    const properties = {
      a: { type: "string", description: "A" },
      b: { type: "array", items: { type: "number", enum: [1] } },
      c: object({ d: { type: "boolean" } }),
    };
    await page.emulateMedia({ colorScheme });
    await editor.open(fileOf(object(properties), { outputSchema: object({}, { minProperties: 1 }) }), [
      "cat",
    ]);
    await page.getByRole("region", { name: "openai-chat-strict" }).getByRole("button").click();
    await editor.button("Settings of a").focus();
    await editor.expectAccessible();
    await editor.fillSettings("b", { "Multiple of": "0" });
    await expect(editor.dialog.getByRole("alert")).toBeVisible();
    await editor.expectAccessible();
    await editor.button("Cancel").click();
    await editor.tab("Output").click();
    await editor.tab("Try it").click();
    await editor.button("Run").click();
    await expect(page.getByText("Result", { exact: true })).toBeVisible();
    await editor.expectAccessible();
    await editor.button("Manual").click();
    await expect(editor.dialog).toBeVisible();
    await editor.expectAccessible();
  });
}
