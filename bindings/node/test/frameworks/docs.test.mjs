import assert from "node:assert/strict";
import { test } from "node:test";
import { runExamples } from "../examples.mjs";
import { startMock } from "../support.mjs";
import { calling, DONE, JAM } from "./common.mjs";

const scenario = await startMock();

test("the examples of docs/typescript-frameworks.md compile and run", async () => {
  const strict = [calling(JAM), DONE];
  const answer = [{ text: JSON.stringify({ jars: JAM.jars }) }];
  const runs = await runExamples("docs/typescript-frameworks.md", scenario, [strict, answer, strict, strict]);
  const stocked = "{ jam: 2 } top\nDone.\n";
  assert.deepEqual(
    runs.map(({ stdout }) => stdout),
    [stocked, "{ jam: 2 }\n", stocked, stocked],
  );
});
