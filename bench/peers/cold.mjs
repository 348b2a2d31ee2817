// In a new process: loads one side, compiles 100 tools, decodes one call, and prints the milliseconds.
// usage: node cold.mjs FOLDER choose|toolform|ajv
import { readFileSync, writeFileSync } from "node:fs";

const [folder, side] = process.argv.slice(2);
/** @param {string} name */
const read = (name) => readFileSync(`${folder}/${name}.json`, "utf8");

/** An Ajv that takes real schemas, with their unknown keywords and formats. */
async function lenientAjv() {
  const [{ default: Ajv }, { default: addFormats }] = await Promise.all([
    import("ajv/dist/2020.js"),
    import("ajv-formats"),
  ]);
  return addFormats(new Ajv({ strict: false, logger: false, validateSchema: false }));
}

if (side === "choose") {
  const ajv = await lenientAjv();
  /** @param {{ inputSchema: object }} tool */
  const compiles = (tool) => {
    try {
      return ajv.compile(tool.inputSchema);
    } catch {
      return false;
    }
  };
  const real = JSON.parse(read("real")).filter(compiles).slice(0, 100);
  const tools = [JSON.parse(read("flat.tool")), ...real.map((tool, at) => ({ ...tool, name: `tool_${at}` }))];
  writeFileSync(`${folder}/hundred.json`, JSON.stringify(tools));
} else {
  const [tools, call, start] = [JSON.parse(read("hundred")), read("flat.call"), performance.now()];
  if (side === "ajv") {
    const ajv = await lenientAjv();
    const [validate] = tools.map((tool) => ajv.compile(tool.inputSchema));
    if (!validate(JSON.parse(call))) throw new Error("a good call was refused");
  } else {
    const { compile } = await import("../../bindings/node/dist/index.js");
    const compiled = compile(tools, "openai-chat-strict");
    if (compiled.declarations.length !== tools.length) throw new Error("a tool is missing");
    compiled.decode("tool", call);
  }
  console.log(performance.now() - start);
}
