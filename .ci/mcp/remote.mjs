// The official TypeScript client against a proxy in front of remote_server.py.
// Usage: remote.mjs MODE VERSION COMMAND...

import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [mode, version, command, ...args] = process.argv.slice(2);
const client = new Client(
  { name: "keeper", version: "1" },
  { capabilities: { sampling: {}, elicitation: {} }, versionNegotiation: { mode } },
);
client.setRequestHandler("sampling/createMessage", () => ({
  role: "assistant",
  content: { type: "text", text: "Maud" },
  model: "m",
}));
client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { frames: 8 } }));

async function inspect() {
  const result = await client.callTool({ name: "inspect", arguments: { yard: "Åker", hive: null } });
  assert.deepEqual(result.structuredContent, { result: "Åker 1: Maud, 8 frames" });
}

await client.connect(new StdioClientTransport({ command, args, env: process.env }));
assert.equal(client.getNegotiatedProtocolVersion(), version);
const { tools } = await client.listTools();
assert.deepEqual(tools[0].inputSchema.required, ["yard", "hive"]);
await inspect();

let smoke;
const { progress, total } = await new Promise((onprogress) => {
  smoke = client.callTool({ name: "smoke", arguments: {} }, { onprogress });
});
assert.deepEqual([progress, total], [1, 2]);
await client.callTool({ name: "enough", arguments: {} });
assert.deepEqual((await smoke).structuredContent, { result: "calm" });

const dropped = await client.callTool({ name: "restart", arguments: {} });
assert.equal(dropped.isError, true);
assert.match(dropped.content[0].text, /may have run/);
await Promise.all(Array.from({ length: 10 }, inspect));
await client.close();
console.log(`ok  TypeScript client, proxy --url, ${version}`);
