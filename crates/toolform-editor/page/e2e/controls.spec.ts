// Clicks, undo and focus, the list of tools, and a narrow window.

import { expect, fileOf, object, test } from "./editor";

const text = { type: "string" };
const named = (...names: string[]) => ({ tools: names.map((name) => ({ name, inputSchema: object({}) })) });

test("a double-click is one action, and a deletion is announced with Undo", async ({ editor, page }) => {
  const [book] = fileOf(object({ a: text, b: text, c: text }), { outputSchema: object({}) }).tools;
  await editor.open({ tools: [book, ...named("x", "y").tools] });
  const notice = page.locator(".toast");
  await editor.button("Delete a").dblclick();
  expect(await editor.names()).toEqual(["b", "c"]);
  await expect(notice).toContainText("Deleted a.");
  await editor.button("Undo the deletion").dblclick();
  await expect(editor.state).toHaveText("Saved");
  await expect(notice).toBeHidden();

  // Which control lies beneath Cancel depends on the window, so the second click is aimed at one.
  await editor.button("Settings of a").click();
  await editor.button("Cancel").click();
  await editor.button("Delete b").hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  expect(await editor.names()).toEqual(["a", "b", "c"]);

  await editor.tab("Output").click();
  await editor.button("Remove the output schema").dblclick();
  await expect(notice).toContainText("Deleted the output schema.");
  await editor.button("Delete the tool").dblclick();
  await expect(notice).toContainText("Deleted the tool book.");
  await expect(page.locator("nav li")).toHaveText(["x", "y"]);
  await editor.button("Undo").dblclick();
  await expect(editor.state).toHaveText("Saved");
});

test("Undo puts the focus where the change was, and a Save of nothing keeps Redo", async ({
  editor,
  page,
}) => {
  await editor.open(fileOf(object({ a: text, b: object({ c: text, d: text }) })));
  const name = (at: number) => page.getByLabel("Property name").nth(at);
  await editor.description.fill("New");
  await editor.setRow("b.c", { Required: true });
  await editor.button("Delete b.d").click();
  await editor.button("Add a tool").click();
  for (const place of [editor.page.locator("nav [aria-current]"), name(3), name(2), editor.description]) {
    await editor.button("Undo").click();
    await expect(place).toBeFocused();
  }

  await editor.setRow("a", {});
  await editor.save();
  await editor.button("Redo").click();
  await expect(editor.description).toHaveValue("New");
});

test("the list filters, takes Enter, and scrolls to a new tool", async ({ editor, page }) => {
  await editor.open(named(...Array.from({ length: 60 }, (_, at) => `tool_${59 - at}`)));
  const filter = page.getByLabel("Filter the tools");
  await filter.fill("tool_3");
  await filter.press("Enter");
  await expect(page.getByLabel("Tool name")).toHaveValue("tool_3");
  await filter.fill("none");
  await expect(page.getByRole("navigation")).toContainText("No match");
  await expect(page.locator("nav li")).toHaveCount(0);

  await editor.button("Add a tool").click();
  await expect(filter).toHaveValue("");
  await expect(page.locator("nav li").last()).toHaveText("new_tool");
  await expect(page.locator("nav li").last()).toBeInViewport();
});

test("Save stays on screen in a narrow window", async ({ editor, page }) => {
  await editor.open(fileOf(object({ a: text })));
  await editor.description.fill("New");
  for (const width of [1024, 600, 320]) {
    await page.setViewportSize({ width, height: 500 });
    await page.getByRole("button", { name: "more target" }).scrollIntoViewIfNeeded();
    await expect(editor.button("Save file")).toBeInViewport({ ratio: 1 });
  }
});
