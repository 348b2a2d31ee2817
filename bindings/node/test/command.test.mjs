// The command in the package, and the package without its addon.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const [CLI, PANTRY] = [path("../dist/cli.js"), path("../../../examples/pantry.json")];
const node = (args, input) => spawnSync(process.execPath, args, { input, encoding: "utf8", maxBuffer: 1 << 30 });
const CALL = '{"name": "restock", "arguments": {"jars": {}}}\n';

test("exit statuses", () => {
  const { version } = createRequire(import.meta.url)("toolform/package.json");
  assert.equal(node([CLI, "--version"]).stdout, `toolform ${version}\n`);
  assert.equal(node([CLI, "check", PANTRY]).status, 0);
  assert.equal(node([CLI, "decode", PANTRY, "-t", "anthropic"], '{"name": "restock", "arguments": {}}').status, 1);
  assert.equal(node([CLI, "declare"]).status, 2);
});

test("much more than a pipe holds passes in both directions", () => {
  const { stdout, status } = node([CLI, "decode", PANTRY, "-t", "anthropic"], CALL.repeat(10_000));
  assert.deepEqual([status, stdout.split("\n").length], [0, 10_001]);
});

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  test(`${signal} ends it`, { skip: process.platform === "win32" }, async () => {
    const ping = '{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n';
    const serve = [CLI, "serve", PANTRY, "--", "cat"];
    for (const [args, line, ending] of [
      [[CLI, "decode", PANTRY, "-t", "anthropic"], CALL, [null, signal]],
      [serve, ping, [128 + constants.signals[signal], null]],
      [
        [CLI, "proxy", "-t", "anthropic", "--", process.execPath, ...serve],
        ping,
        [128 + constants.signals[signal], null],
      ],
    ]) {
      const running = spawn(process.execPath, args, { stdio: ["pipe", "pipe", "ignore"] });
      running.stdin.write(line);
      await once(running.stdout, "data");
      running.kill(signal);
      assert.deepEqual(await once(running, "close"), ending, args[1]);
    }
  });
}

test("without an addon, the library and the command say how to build one", (t) => {
  const folder = mkdtempSync(join(tmpdir(), "toolform-"));
  t.after(() => rmSync(folder, { recursive: true }));
  cpSync(path("../dist"), join(folder, "dist"), { recursive: true });
  const advice = new RegExp(`no addon that loads on ${process.platform}-${process.arch}.*install Rust`);
  assert.throws(() => createRequire(import.meta.url)(join(folder, "dist")).compile({}, "anthropic"), advice);
  const { stderr, status } = node([join(folder, "dist/cli.js"), "targets"]);
  assert.match(stderr, advice);
  assert.equal(status, 2);
});
