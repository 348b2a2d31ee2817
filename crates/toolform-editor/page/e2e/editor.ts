// The editor as a user meets it, for the tests to drive.

import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { BINARY, startEditor } from "./launch.mjs";

export { expect };

export function object(properties: object, rest: object = {}) {
  return { type: "object", properties, ...rest };
}

export function fileOf(inputSchema: object, rest: object = {}) {
  return { tools: [{ name: "book", description: "Books a table.", inputSchema, ...rest }] };
}

export class Editor {
  address = "";
  stop = async () => {};

  constructor(
    readonly page: Page,
    readonly file: string,
  ) {}

  /** Starts the command anew, after writing `content` to the file if there is any. */
  async open(content?: object | string, command: string[] = []): Promise<void> {
    await this.stop();
    mkdirSync(dirname(this.file), { recursive: true });
    if (content) this.write(content);
    Object.assign(this, await startEditor("tools.json", { command, cwd: dirname(this.file) }));
    await this.page.goto(this.address);
    await expect(this.button("Save file")).toBeVisible();
  }

  write(content: object | string): void {
    writeFileSync(this.file, typeof content === "string" ? content : JSON.stringify(content, null, 2));
  }

  get text(): string {
    return readFileSync(this.file, "utf8");
  }

  get savedTool() {
    return JSON.parse(this.text).tools[0];
  }

  /** The paths of the drafts that are kept on disk. */
  get drafts(): string[] {
    const state = join(dirname(this.file), "state");
    const names = existsSync(state) ? readdirSync(state, { recursive: true, encoding: "utf8" }) : [];
    return names.filter((name) => name.endsWith(".json")).map((name) => join(state, name));
  }

  get state(): Locator {
    return this.page.getByRole("status", { name: "File" });
  }

  get description(): Locator {
    return this.page.getByLabel("Tool description");
  }

  get dialog(): Locator {
    return this.page.getByRole("dialog");
  }

  get code(): Locator {
    return this.page.getByRole("textbox", { name: /schema as JSON/ });
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  tab(name: string): Locator {
    return this.page.getByRole("tab", { name });
  }

  names(): Promise<string[]> {
    const inputs = this.page.getByLabel("Property name");
    return inputs.evaluateAll((all) => all.map((input) => (input as HTMLInputElement).value));
  }

  async save(): Promise<void> {
    await this.button("Save file").click();
    await expect(this.state).toHaveText("Saved");
  }

  /** Does what leads to a request, and waits until the server has `text` in its draft. */
  async kept(text: string, action: () => Promise<void>): Promise<void> {
    const answered = this.page.waitForResponse(
      (response) => response.url().endsWith("/keep") && !!response.request().postData()?.includes(text),
    );
    await action();
    await (await answered).finished();
  }

  /** Presses a button that downloads a file. */
  async download(button: Locator): Promise<{ name: string; path: string; text: string }> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), button.click()]);
    const path = await download.path();
    return { name: download.suggestedFilename(), path, text: readFileSync(path, "utf8") };
  }

  async openDraft(path: string): Promise<void> {
    const [chooser] = await Promise.all([
      this.page.waitForEvent("filechooser"),
      this.button("Open a draft").click(),
    ]);
    await chooser.setFiles(path);
  }

  /** Adds a property. `path` is how the page speaks of its row. */
  async addRow(parent: string, name: string, kind: string, path = name): Promise<void> {
    await this.button(`Add a row to ${parent}`).click();
    await this.page.keyboard.type(name);
    await this.page.getByLabel(`Type of ${path}`, { exact: true }).selectOption(kind);
  }

  /** Fills the settings of a row, by their labels. */
  async fillSettings(path: string, values: Record<string, string | true | string[]>): Promise<void> {
    await this.button(`Settings of ${path}`).click();
    for (const [label, value] of Object.entries(values)) {
      const control = this.dialog.getByLabel(label);
      if (value === true) await control.check();
      else if (label === "Item type") await control.selectOption(value);
      else if (typeof value === "string") await control.fill(value);
      else await control.pressSequentially(value.join("\n"));
    }
  }

  async setRow(path: string, values: Record<string, string | true | string[]>): Promise<void> {
    await this.fillSettings(path, values);
    await this.button("Save").click();
    await expect(this.dialog).toBeHidden();
  }

  async replaceText(box: Locator, text: string): Promise<void> {
    await box.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  async expectMode(mode: "Manual" | "JSON"): Promise<void> {
    await expect(this.button(mode)).toHaveAttribute("aria-pressed", "true");
  }

  async expectAccessible(): Promise<void> {
    const { violations } = await new AxeBuilder({ page: this.page }).analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`))).toEqual([]);
  }

  /** Runs another toolform command. */
  run(words: string[], input = ""): { status: number | null; stdout: string } {
    return spawnSync(BINARY, words, { input, encoding: "utf8" });
  }
}

export const test = base.extend<{ editor: Editor }>({
  editor: async ({ page }, use, info) => {
    const errors: Error[] = [];
    page.on("pageerror", (error) => errors.push(error));
    const editor = new Editor(page, info.outputPath("tools.json"));
    await use(editor);
    await editor.stop();
    expect(errors).toEqual([]);
  },
});
