// The job of `toolform decode` in Node with Ajv: a line out for each call in, with output in batches.
import { readFileSync, writeSync } from "node:fs";
import { ajv } from "./ajv.mjs";

const validate = ajv.compile(JSON.parse(readFileSync(process.argv[2], "utf8")).inputSchema);

/** @param {string} line */
function answer(line) {
  const { name, arguments: value } = JSON.parse(line);
  const outcome = validate(value)
    ? { name, arguments: value, repairs: [] }
    : { name, error: validate.errors };
  return `${JSON.stringify(outcome)}\n`;
}

let unfinished = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = chunk.split("\n");
  lines[0] = unfinished + lines[0];
  unfinished = lines.pop();
  writeSync(1, lines.map(answer).join(""));
}
