// Type-checks the TypeScript blocks of a page of the docs, and runs them against the mock.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const TSC = join(ROOT, "node_modules/typescript/bin/tsc");
const OPTIONS = ["--strict", "--skipLibCheck", "--target", "es2022", "--module", "node16", "--types", "node"];

/** All that an example finds in its environment, so that no real address or credential reaches it. */
const environment = (url) => ({
  OPENAI_BASE_URL: url,
  ANTHROPIC_BASE_URL: url,
  GOOGLE_GEMINI_BASE_URL: url,
  OPENAI_API_KEY: "dummy",
  ANTHROPIC_API_KEY: "dummy",
  GEMINI_API_KEY: "dummy",
  OPENAI_AGENTS_DISABLE_TRACING: "1",
});

async function node(args, options) {
  try {
    return (await promisify(execFile)(process.execPath, args, options)).stdout;
  } catch (error) {
    assert.fail(`${error.message}${error.stdout}`);
  }
}

/**
 * Runs each `ts` block of a page as a module of its own. The mock must accept every request, and play every turn.
 *
 * @param page The page's path from the root of the repository.
 * @param scenario What `startMock` gave.
 * @param scripts For each block in order, the model's turns.
 * @param isOneProgram Whether each block goes on from the one before, so that they are run as one.
 * @returns For each block, `{ stdout, requests }`.
 */
export async function runExamples(page, scenario, scripts, isOneProgram = false) {
  const text = await readFile(join(ROOT, page), "utf8");
  const written = Array.from(text.matchAll(/^```ts\r?\n(.*?)^```/gms), ([, code]) => code);
  const blocks = isOneProgram ? [written.join("\n")] : written;
  assert.equal(blocks.length, scripts.length, `each block of ${page} needs a script`);

  // Only inside the package does `toolform` resolve to the package itself.
  const parent = join(ROOT, "target");
  await mkdir(parent, { recursive: true });
  const cwd = await mkdtemp(join(parent, "examples-"));
  try {
    const files = blocks.map((_, at) => `block-${at + 1}.mts`);
    await Promise.all(files.map((file, at) => writeFile(join(cwd, file), blocks[at])));
    await node([TSC, ...OPTIONS, ...files], { cwd });

    const run = async (turns, at) => {
      const mock = await scenario(turns);
      const stdout = await node([`block-${at + 1}.mjs`], { cwd, env: environment(mock.url) });
      const requests = await mock.requests();
      const refusals = requests.flatMap((request) => request.refusal ?? []);
      assert.deepEqual(refusals, [], `the mock refused a request of block ${at + 1}`);
      assert.equal(requests.length, turns.length, `block ${at + 1} did not play every turn`);
      return { stdout, requests };
    };
    return await Promise.all(scripts.map(run));
  } finally {
    await rm(cwd, { recursive: true });
  }
}
