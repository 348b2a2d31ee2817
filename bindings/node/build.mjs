// Builds the addon for this platform, into ./addon. With TOOLFORM_PROFILE=dev it is quick, and not optimized.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";

const profile = process.env.TOOLFORM_PROFILE ?? "release";
const command = ["build", "--locked", "--package", "toolform-node", "--profile", profile];
const cargo = spawnSync("cargo", [...command, "--message-format", "json-render-diagnostics"], {
  cwd: new URL(".", import.meta.url),
  encoding: "utf8",
  maxBuffer: Number.POSITIVE_INFINITY,
  stdio: ["ignore", "pipe", "inherit"],
});
if (cargo.status !== 0) {
  console.error(`toolform's addon was not built. That needs Rust 1.95 or later. ${cargo.error?.message ?? ""}`);
  process.exit(1);
}

const messages = cargo.stdout
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const built = messages.findLast((message) => message.target?.name === "toolform_node");
const addon = new URL(`addon/${process.platform}-${process.arch}.node`, import.meta.url);
mkdirSync(new URL(".", addon), { recursive: true });
// Writing over a library would crash a process that has it loaded.
rmSync(addon, { force: true });
copyFileSync(
  built.filenames.find((name) => /\.(so|dylib|dll)$/.test(name)),
  addon,
);
