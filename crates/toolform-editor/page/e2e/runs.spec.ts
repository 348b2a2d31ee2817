// Mocks and test runs, as the user moves about the page.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, object, test } from "./editor";

const tools = ["a", "b"].map((name) => ({ name, inputSchema: object({ n: { type: "number" } }) }));

function isAlive(pid: number): boolean {
  // A process that has ended may wait as a zombie, where nothing adopts orphans.
  const { stdout } = spawnSync("ps", ["-o", "stat=", "-p", `${pid}`], { encoding: "utf8" });
  return /^\s*[^Z\s]/.test(stdout);
}

test("a mock and its result stay with their tool, and a stale result says so", async ({ editor, page }) => {
  await editor.open({ tools }, ["cat"]);
  await editor.tab("Try it").click();
  const mock = page.getByRole("textbox", { name: "Mock input" });
  const ran = page.getByRole("region", { name: "Test run" }).getByRole("status");
  await expect(page.getByText("Valid", { exact: true })).toBeVisible();
  await editor.replaceText(mock, '{"n": 41}');
  await editor.button("Run").click();
  await editor.tab("Providers").click();
  await editor.button("b").click();
  await editor.tab("Try it").click();
  await expect(mock).not.toContainText("41");
  await expect(ran).toBeEmpty();

  await editor.button("a").click();
  await editor.button("Delete the tool").click();
  await editor.button("Undo").click();
  await expect(mock).toHaveText('{"n": 41}');
  await expect(ran).toHaveText('Result{"n":41}');
  await page.getByLabel("Tool name").fill("c");
  await expect(ran).toContainText("Out of date: the tool has changed");
  await editor.button("Undo").click();
  await expect(ran).toHaveText('Result{"n":41}');

  for (const [text, message] of [
    ['{"n": ', "the JSON is cut off before its end"],
    [" ", "write a value, or press Generate"],
  ] as const) {
    await editor.replaceText(mock, text);
    await expect(page.locator(".complaint")).toHaveText(message);
  }
  await expect(ran).toContainText("Out of date: the mock input has changed");
});

test("there is one run at a time, and Stop ends all that it started", async ({ editor, page }) => {
  await editor.open({ tools }, ["sh", "-c", "sleep 600 & echo $$ $! >>pids; wait"]);
  const log = join(dirname(editor.file), "pids");
  const pids = () => (existsSync(log) ? (readFileSync(log, "utf8").match(/\d+/g) ?? []).map(Number) : []);
  await editor.tab("Try it").click();
  await expect(page.getByText("Valid", { exact: true })).toBeVisible();
  await editor.button("Run").dblclick();
  await expect.poll(() => pids().map(isAlive)).toEqual([true, true]);

  await editor.tab("Providers").click();
  await editor.button("b").click();
  await editor.tab("Try it (running)").click();
  await expect(page.getByText("a is still running")).toBeVisible();
  await expect(editor.button("Run")).toBeHidden();
  await editor.button("Stop").click();
  await expect.poll(() => pids().map(isAlive)).toEqual([false, false]);
  await editor.button("a").click();
  await expect(page.getByText("The run was stopped")).toBeVisible();
});

test("a handler that fails shows its output, and the end of its standard error", async ({ editor, page }) => {
  await editor.open({ tools }, ["sh", "-c", "seq 30000 >&2; echo no such table >&2; echo half; exit 3"]);
  await editor.tab("Try it").click();
  await expect(page.getByText("Valid", { exact: true })).toBeVisible();
  await editor.button("Run").click();
  const listings = page.locator(".ran pre");
  await expect(listings).toHaveText([/3.*half/, /30000\s+no such table\s*$/]);
  expect((await listings.last().textContent())?.length).toBe(64 * 1024);
});
