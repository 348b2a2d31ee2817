// Reads a list of schemas, and prints each converter's strict declarations, with null where it gives none.
import { readFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { OpenAISchemaCompatLayer, prepareJsonSchemaForOpenAIStrictMode } from "@mastra/schema-compat";
import { tool } from "@openai/agents-core";
import { standardFunction } from "openai/helpers/standard-schema";

const anything = { "~standard": { version: 1, vendor: "none", validate: (value) => ({ value }) } };
const mastra = new OpenAISchemaCompatLayer({
  provider: "openai",
  modelId: "gpt-5.4",
  supportsStructuredOutputs: true,
});

/** @type {Record<string, (schema: object) => object>} */
const CONVERTERS = {
  openai: (schema) => standardFunction({ name: "tool", parameters: anything, schema }).function.parameters,
  "@openai/agents-core": (parameters) =>
    tool({ name: "tool", description: "", parameters, strict: true, execute: () => "" }).parameters,
  "@mastra/schema-compat": (schema) =>
    prepareJsonSchemaForOpenAIStrictMode(mastra.processToJSONSchema(schema)),
};

function attempt(convert, schema) {
  try {
    return convert(structuredClone(schema));
  } catch {
    return null;
  }
}

const { dependencies } = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));
const schemas = await json(process.stdin);
const results = Object.entries(CONVERTERS).map(([name, convert]) => [
  `${name} ${dependencies[name]}`,
  schemas.map((schema) => attempt(convert, schema)),
]);
console.log(JSON.stringify(Object.fromEntries(results)));
