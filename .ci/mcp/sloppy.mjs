// The official TypeScript client takes all that `toolform proxy` passes on from a sloppy server.
// Usage: node sloppy.mjs TOOLFORM FOLDER, where FOLDER has the SDK in its node_modules.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

const text = { type: "text", text: "Four hives." };
const image = { type: "image", data: "QUJD", mimeType: "image/png" };
const link = { type: "resource_link", uri: "file:///hives", name: "hives" };
const when = { type: "string", format: "date-time" };
const block = (content) => ({ result: { content: [content] } });
const data = (schema, value, rest) => ({
  tool: { outputSchema: { type: "object", properties: { v: schema }, ...rest } },
  result: { content: [text], structuredContent: { v: value } },
});

/** Each is a tool, with the fields that it has beside its name, and with its result. */
const CASES = {
  hints: { tool: { annotations: { title: null, readOnlyHint: null, destructiveHint: "no" } } },
  nulls: { tool: { title: null, description: null, icons: null, execution: null, _meta: null } },
  icons: { tool: { icons: [{ src: "a.png", sizes: "1x1", mimeType: null, theme: "dim" }, 1] } },
  execution: { tool: { execution: { taskSupport: null } } },
  unknown: block({ type: "table", rows: [] }),
  untyped: block({ text: "Four." }),
  number: block({ type: "text", text: 4 }),
  bare: block("Four."),
  unset: block({ ...text, annotations: null, _meta: null }),
  notes: block({ ...text, annotations: { audience: ["bot"], priority: 7, lastModified: "today" } }),
  lower: block({ ...text, annotations: { lastModified: "2030-01-31t09:30:00z" } }),
  image: block({ ...image, data: "QUJD=" }),
  link: block({ ...link, size: "4", description: null }),
  resource: block({ type: "resource", resource: { uri: "a:b", text: null, blob: "QQ" } }),
  result: { result: { content: null, structuredContent: null, isError: null, _meta: null } },
  token: { result: { content: [], _meta: { progressToken: null } } },
  list: { result: { content: [], structuredContent: [4] } },
  failure: { ...data(when, 1), result: { content: [], structuredContent: { v: 1 }, isError: true } },
  format: data({ ...when, formatMinimum: "2030-01-01T00:00:00Z" }, "2030-01-31 09:30"),
  union: data({ oneOf: [when, { type: "string", format: "uuid" }] }, "2030-01-31T09:30:00Z"),
  anything: data(true, 4),
  tuple: data({ type: "array", items: [{ type: "integer" }], additionalItems: false }, [4]),
  draft4: data({ id: "v", type: "number", minimum: 0, exclusiveMinimum: true }, 4),
  first: data({ type: "string" }, "four", { $id: "urn:hives" }),
  second: data({ type: "integer" }, 4, { $id: "urn:hives" }),
  pattern: data({ type: "string", pattern: "^\\_\\-$" }, "_-"),
  nullable: data({ nullable: true }, null),
};

function answer({ method, params }) {
  if (method === "initialize") {
    const serverInfo = { name: "sloppy", version: "1", title: null };
    const capabilities = { tools: { listChanged: null }, logging: null, experimental: null };
    return { protocolVersion: params.protocolVersion, capabilities, serverInfo, instructions: null };
  }
  if (method === "tools/list") {
    const tool = ([name, { tool }]) => ({ name, inputSchema: { type: "object" }, ...tool });
    return { tools: Object.entries(CASES).map(tool), nextCursor: null, _meta: null };
  }
  return CASES[params.name].result ?? { content: [text] };
}

async function serve() {
  for await (const line of createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    if ("id" in request) {
      console.log(JSON.stringify({ jsonrpc: "2.0", id: request.id, result: answer(request), took: 1 }));
    }
  }
}

async function check(command, folder) {
  const require = createRequire(resolve(folder, "package.json"));
  const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
  const client = new Client({ name: "strict", version: "1" });
  const args = ["proxy", "--target", "anthropic", "--", process.execPath, process.argv[1]];
  await client.connect(new StdioClientTransport({ command, args, stderr: "ignore" }));
  const { tools } = await client.listTools();
  assert.equal(tools.length, Object.keys(CASES).length);
  for (const { name } of tools) {
    const result = await client.callTool({ name }, undefined, { timeout: 10_000 }).catch((error) => {
      assert.fail(`${name}: ${error.message}`);
    });
    assert.equal(result.isError ?? false, name === "failure", name);
  }
  await client.close();
  console.log(`ok  the TypeScript client takes ${tools.length} sloppy tools and their results`);
}

await (process.argv.length > 2 ? check(...process.argv.slice(2)) : serve());
