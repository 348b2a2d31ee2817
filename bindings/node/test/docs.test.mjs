// Compiles and runs the examples of the manual and of the README.
import assert from "node:assert/strict";
import { test } from "node:test";
import { runExamples } from "./examples.mjs";
import { entries, startMock } from "./support.mjs";

const scenario = await startMock();

test("the manual", async () => {
  const jars = entries({ fig: 2 });
  const restock = { calls: [{ name: "restock", arguments: { jars, shelf: null } }] };
  const turns = [restock, { text: "Noted." }, restock, restock, { text: JSON.stringify({ jars }) }];
  const [{ stdout }] = await runExamples("docs/typescript.md", scenario, [turns], true);
  for (const line of [
    "Noted.",
    "[ 'order', 'wiki_search' ] 2030",
    "restock { jars: { fig: 2 } }",
    "The pantry holds fig.",
    "{ fig: 2 }",
    "false { 'openai-chat-strict': 'refused' }",
    "false the tool was removed",
  ]) {
    assert.ok(stdout.split("\n").includes(line), `${line} is not in ${stdout}`);
  }
});

test("the README", async () => {
  const [{ stdout }] = await runExamples("README.md", scenario, [[]]);
  assert.ok(stdout.endsWith("{ jars: { salt: 2 } }\n"));
});
