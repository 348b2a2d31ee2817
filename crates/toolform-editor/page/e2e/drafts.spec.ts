// Unsaved work, when the command stops or the tab closes.

import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Editor, expect, fileOf, object, test } from "./editor";

const offerOn = ({ page }: Editor) => page.getByRole("region", { name: "Unsaved work" });
const describe = (editor: Editor, text: string) => editor.kept(text, () => editor.description.fill(text));

test("the next start offers unsaved work, and the old tab can download it", async ({ editor, page }) => {
  await editor.open(fileOf(object({})));
  const mine = editor.text.replace("Books a table.", "Mine");
  await describe(editor, "Mine");
  await editor.stop();
  await editor.button("Save file").click();
  await expect(page.getByText("Not saved. The command has stopped.")).toBeVisible();
  await expect(page.getByText("It offers your unsaved changes")).toBeVisible();
  const download = await editor.download(editor.button("Download my version"));
  expect(download).toMatchObject({ name: "mine-tools.json", text: mine });

  await editor.open();
  await expect(offerOn(editor)).toContainText("on book");
  await expect(editor.description).toHaveValue("Books a table.");
  await editor.button("Restore").click();
  await expect(editor.description).toHaveValue("Mine");
  await expect(offerOn(editor)).toBeHidden();
  expect(editor.drafts).toHaveLength(1);
  await editor.save();
  expect(editor.text).toBe(mine);
  await expect.poll(() => editor.drafts).toEqual([]);
});

test("every action says that the command has stopped, and later edits download as a draft", async ({
  editor,
  page,
}) => {
  await editor.open(fileOf(object({ day: { type: "string" } })), ["cat"]);
  await editor.tab("Try it").click();
  await expect(page.getByText("Valid", { exact: true })).toBeVisible();
  await editor.stop();
  const stopped = "The command has stopped";
  await editor.button("Generate").click();
  await expect(page.getByRole("region", { name: "Mock input" })).toContainText(stopped);
  await editor.button("Run").click();
  await expect(page.getByRole("region", { name: "Test run" })).toContainText(stopped);
  await editor.button("JSON").click();
  await expect(page.locator(".toast")).toContainText(stopped);
  await editor.setRow("day", { Description: "Late" });
  await editor.tab("Providers").click();
  await expect(page.getByRole("complementary")).toContainText(stopped);
  await expect(page.getByText("only in this tab")).toBeVisible();
  await editor.expectAccessible();
  const draft = await editor.download(editor.button("Download my version"));
  expect(draft.name).toBe("tools.draft.json");

  await editor.open();
  await editor.openDraft(editor.file);
  await expect(page.getByRole("alert")).toContainText("is a tools file, not a draft; copy it into place");
  await editor.openDraft(draft.path);
  await expect(editor.state).toHaveText("Unsaved changes");
  await editor.save();
  expect(editor.savedTool.inputSchema.properties.day.description).toBe("Late");
});

test("a draft never overwrites a file that changed, and goes once the file holds it", async ({ editor }) => {
  await editor.open(fileOf(object({})));
  await describe(editor, "Mine");
  await editor.open({ tools: [{ name: "theirs" }] });
  await expect(offerOn(editor)).toContainText("The file has changed since");
  await editor.button("Restore").click();
  await expect(editor.description).toHaveValue("Mine");
  await editor.button("Save file").click();
  const { text } = await editor.download(editor.button("Download my version"));
  expect(editor.savedTool).toEqual({ name: "theirs" });

  await editor.open(text);
  await expect.poll(() => editor.drafts).toEqual([]);
});

test("each tab has its own draft, which is offered once the tab is closed", async ({ editor, page }) => {
  await editor.open(fileOf(object({})));
  const other = new Editor(await page.context().newPage(), editor.file);
  await other.page.goto(editor.address);
  await describe(other, "Second");
  const offered = page.waitForResponse(/offers$/);
  await page.reload();
  expect(await (await offered).json()).toEqual([]);

  await describe(editor, "First");
  await other.page.close();
  await expect.poll(() => page.evaluate(async () => (await navigator.locks.query()).held?.length)).toBe(1);
  await page.reload();
  await expect(editor.description).toHaveValue("First");
  await editor.button("Restore").click();
  await expect(editor.description).toHaveValue("Second");

  await editor.button("Discard").click();
  await editor.button("Discard for good").click();
  await expect(offerOn(editor)).toBeHidden();
  expect(editor.drafts.map((path) => readFileSync(path, "utf8"))).toEqual([
    expect.stringContaining("Second"),
  ]);
});

test("when the browser's storage is full, a reload offers the newest work", async ({ editor, page }) => {
  await editor.open(fileOf(object({})));
  await editor.description.fill("Older");
  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("", "QuotaExceededError");
    };
  });
  await describe(editor, "Newer");
  await page.reload();
  await editor.button("Restore").click();
  await expect(editor.description).toHaveValue("Newer");
});

test("the page says when no draft can be written", async ({ editor, page }) => {
  await editor.open(fileOf(object({})));
  writeFileSync(join(dirname(editor.file), "state"), "in the way");
  await editor.description.fill("Mine");
  await expect(page.getByRole("alert")).toContainText("will not outlast this tab. Cannot write in");
  await editor.save();
  await expect(page.getByRole("alert")).toBeHidden();
});
