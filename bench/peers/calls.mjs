// Times Ajv and zod on the calls in a folder, and prints microseconds as JSON.
import { readFileSync } from "node:fs";
import { z } from "zod";
import { ajv } from "./ajv.mjs";
import { microseconds } from "./timing.mjs";

/** @param {string} name */
function measure(name) {
  /** @param {string} kind */
  const read = (kind) => readFileSync(`${process.argv[2]}/${name}.${kind}.json`, "utf8");
  /** @param {string} kind */
  const schema = (kind) => JSON.parse(read(kind)).inputSchema;
  const [written, call, sparseCall] = [schema("tool"), read("call"), read("sparse-call")];
  const [validate, validateSparse] = [ajv.compile(schema("tool")), ajv.compile(schema("sparse-tool"))];
  const model = z.fromJSONSchema(schema("tool"));
  const spoiled = JSON.parse(read("spoiled"));
  if (validate(spoiled) || model.safeParse(spoiled).success) throw new Error("the spoiled call passed");
  return {
    ajv: microseconds(() => validate(JSON.parse(call))),
    "ajv sparse": microseconds(() => validateSparse(JSON.parse(sparseCall))),
    zod: microseconds(() => model.safeParse(JSON.parse(call)).success),
    // Ajv remembers a schema by its identity, so each run gets a shallow copy.
    "ajv compile": microseconds(() => ajv.compile({ ...written })),
  };
}

console.log(JSON.stringify(Object.fromEntries(process.argv.slice(3).map((name) => [name, measure(name)]))));
