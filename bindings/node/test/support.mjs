// What the tests share: responses that need no server, and the mock of the providers.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { after } from "node:test";

export const STRICT = "openai-chat-strict";

/** A Chat Completions response with a call for each pair of a name and its arguments. */
export function chat(calls, { text = null, stop = calls.length ? "tool_calls" : "stop" } = {}) {
  const made = calls.map(([name, args], at) => ({
    id: `c${at}`,
    type: "function",
    function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
  }));
  const message = { role: "assistant", content: text, ...(made.length && { tool_calls: made }) };
  return { choices: [{ finish_reason: stop, message }] };
}

/** A map as strict mode has a model write it. */
export const entries = (values) => Object.entries(values).map(([key, value]) => ({ key, value }));

export const objectOf = (properties) => ({ type: "object", properties, required: Object.keys(properties) });

/** Starts the mock for this file's tests, and gives a function that makes a scenario of scripted turns. */
export async function startMock() {
  const cwd = new URL("../../mock", import.meta.url);
  const server = spawn("python3", ["-m", "provider_mock"], { cwd, stdio: ["pipe", "pipe", "inherit"] });
  after(() => server.stdin.end());
  const [base] = await once(createInterface(server.stdout), "line");
  return async (turns) => {
    const made = await (await fetch(`${base}/scenarios`, { method: "POST", body: JSON.stringify({ turns }) })).json();
    if (!made.url) throw new Error(made.error.message);
    return { url: made.url, requests: async () => (await fetch(`${made.url}/requests`)).json() };
  };
}
