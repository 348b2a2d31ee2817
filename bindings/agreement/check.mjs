// Holds the npm package to the lines of `expected.py`, which it reads from standard input.
import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { compile, InvalidCall } from "toolform";

/**
 * @param {import("toolform").Tools} tools
 * @param {{ name: string, arguments: string }} call
 */
function outcome(tools, call) {
  try {
    const { name, value, repairs } = tools.decode(call.name, call.arguments);
    return [name, value, repairs];
  } catch (error) {
    if (error instanceof InvalidCall) return [error.kind, error.message];
    throw error;
  }
}

let [sets, calls, valid] = [0, 0, 0];
for await (const line of createInterface(process.stdin)) {
  const { file, target, declarations, calls: expected } = JSON.parse(line);
  // It is given the file, since `JSON.parse` would make `4` of a default `4.0` that a description quotes.
  const tools = compile(pathToFileURL(file), target, { isolate: true });
  assert.deepEqual(tools.declarations, declarations, `the declarations of ${file} on ${target}`);
  for (const call of expected) {
    const { name, arguments: value, repairs, error } = call.decoded;
    assert.deepEqual(outcome(tools, call), error ? [error.kind, error.message] : [name, value, repairs]);
    calls += 1;
    valid += error ? 0 : 1;
  }
  sets += 1;
}
assert.ok(valid > 0, "no valid call was compared");
console.log(`Node agrees with the command on ${sets} sets and ${calls} calls, of which ${valid} are valid.`);
