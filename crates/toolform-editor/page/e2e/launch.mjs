// Starts the editor and the browser, for the tests and for the benchmark.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export { chromium } from "@playwright/test";

export const TARGET =
  process.env.CARGO_TARGET_DIR ?? fileURLToPath(new URL("../../../../target", import.meta.url));
export const BINARY = process.env.TOOLFORM ?? join(TARGET, "debug", "toolform");

const onPath = (process.env.PATH ?? "").split(delimiter).map((directory) => join(directory, "chromium"));
export const launchOptions = { executablePath: process.env.CHROMIUM ?? onPath.find(existsSync) };

/**
 * Runs `toolform edit` until it is stopped. Its drafts go beside the file, not among the user's own.
 * @param {string} file
 * @param {{ binary?: string, command?: string[], cwd?: string }} options
 * @returns {Promise<{ address: string, stop: () => Promise<void> }>}
 */
export async function startEditor(file, { binary = BINARY, command = [], cwd = "." } = {}) {
  const env = { ...process.env, XDG_STATE_HOME: resolve(cwd, dirname(file), "state") };
  const child = spawn(binary, ["edit", file, "--no-open", "--", ...command], { cwd, env });
  let said = "";
  child.stderr.on("data", (text) => {
    said += text;
  });
  const closed = once(child, "close");
  const [address] = await Promise.race([once(createInterface(child.stdout), "line"), closed]);
  if (typeof address !== "string") throw new Error(`toolform edit ended: ${said}`);
  async function stop() {
    child.kill();
    await closed;
  }
  return { address, stop };
}
