// A server on MCP's official TypeScript SDK whose one tool takes the flat call.
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const inputSchema = z.strictObject({
  station: z.string().min(1).max(200),
  direction: z.enum(["arrivals", "departures"]),
  limit: z.int().min(1).max(20),
  step_free: z.boolean().optional(),
  line: z.string().max(8).optional(),
});
const server = new McpServer({ name: "bench", version: "1" });
server.registerTool("tool", { inputSchema }, () => ({ content: [{ type: "text", text: "done" }] }));
await server.connect(new StdioServerTransport());
