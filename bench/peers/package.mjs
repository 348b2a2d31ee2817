// Times the npm package beside Ajv and zod on the calls in a folder, and prints microseconds as JSON.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { z } from "zod";
import { compile } from "../../bindings/node/dist/index.js";
import { ajv } from "./ajv.mjs";
import { microseconds } from "./timing.mjs";

/** @param {string} name */
function measure(name) {
  /** @param {string} kind */
  const read = (kind) => readFileSync(`${process.argv[2]}/${name}.${kind}.json`);
  const [tool, call, spoiled, body] = [
    JSON.parse(read("tool")),
    `${read("call")}`,
    `${read("spoiled")}`,
    Buffer.from(JSON.parse(read("envelopes"))["openai-chat"].body),
  ];
  const [validate, model] = [ajv.compile(tool.inputSchema), z.fromJSONSchema(tool.inputSchema)];
  const [tools, typed] = [compile([tool], "openai-chat"), compile({ tool: { input: model } }, "openai-chat")];
  assert.ok(!validate(JSON.parse(spoiled)) && tools.call("c", "tool", spoiled).error);
  assert.deepEqual(tools.decode("tool", call).value, JSON.parse(call));
  return {
    node: microseconds(() => tools.decode("tool", call).value),
    ajv: microseconds(() => validate(JSON.parse(call))),
    "node response": microseconds(() => tools.calls(body).map((each) => each.arguments)),
    "ajv response": microseconds(() =>
      validate(JSON.parse(JSON.parse(body).choices[0].message.tool_calls[0].function.arguments)),
    ),
    "node zod": microseconds(() => typed.decode("tool", call).value),
    zod: microseconds(() => model.safeParse(JSON.parse(call)).success),
  };
}

console.log(JSON.stringify(Object.fromEntries(process.argv.slice(3).map((name) => [name, measure(name)]))));
