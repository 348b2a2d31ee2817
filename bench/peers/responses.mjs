// Times reading one call from each API's body and stream by hand, with JSON.parse and Ajv, and prints
// microseconds as JSON. Each reader checks the stop reason, and keeps nothing for the history.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { ajv } from "./ajv.mjs";
import { microseconds } from "./timing.mjs";

/** For each API, the calls of a body as `[name, arguments]`, or `false` if they must not run. */
const BODIES = {
  "openai-chat": ({ choices: [{ finish_reason, message }] }) =>
    finish_reason === "tool_calls" &&
    message.tool_calls.map((call) => [call.function.name, JSON.parse(call.function.arguments)]),
  "openai-responses": ({ status, output }) =>
    status === "completed" &&
    output.filter((it) => it.type === "function_call").map((it) => [it.name, JSON.parse(it.arguments)]),
  anthropic: ({ stop_reason, content }) =>
    stop_reason === "tool_use" &&
    content.filter((it) => it.type === "tool_use").map((it) => [it.name, it.input]),
  gemini: ({ candidates: [{ finishReason, content }] }) =>
    finishReason === "STOP" &&
    content.parts.filter((it) => it.functionCall).map((it) => [it.functionCall.name, it.functionCall.args]),
  "gemini-interactions": ({ status, steps }) =>
    status === "requires_action" &&
    steps.filter((it) => it.type === "function_call").map((it) => [it.name, it.arguments]),
  bedrock: ({ stopReason, output }) =>
    stopReason === "tool_use" &&
    output.message.content.filter((it) => it.toolUse).map((it) => [it.toolUse.name, it.toolUse.input]),
};

/** For each API, what one event does to the turn's `[name, text]` pairs. It gives the calls if it ends the turn. */
const EVENTS = {
  "openai-chat": ({ choices: [{ finish_reason, delta }] }, calls) => {
    for (const entry of delta.tool_calls ?? []) {
      calls[entry.index] ??= [entry.function.name, ""];
      calls[entry.index][1] += entry.function.arguments;
    }
    return finish_reason === "tool_calls" && parsed(calls);
  },
  "openai-responses": (event, calls) => {
    if (event.type === "response.output_item.added") calls[event.output_index] = [event.item.name, ""];
    if (event.type === "response.function_call_arguments.delta") calls[event.output_index][1] += event.delta;
    return event.type === "response.completed" && parsed(calls);
  },
  anthropic: (event, calls) => {
    if (event.type === "content_block_start") calls[event.index] = [event.content_block.name, ""];
    if (event.type === "content_block_delta") calls[event.index][1] += event.delta.partial_json;
    return event.delta?.stop_reason === "tool_use" && parsed(calls);
  },
  gemini: BODIES.gemini,
  "gemini-interactions": (event, calls) => {
    if (event.event_type === "step.start") calls[event.index] = [event.step.name, ""];
    if (event.event_type === "step.delta") calls[event.index][1] += event.delta.arguments;
    return event.interaction?.status === "requires_action" && parsed(calls);
  },
  bedrock: ({ contentBlockStart: start, contentBlockDelta: delta, messageStop: stop }, calls) => {
    if (start) calls[start.contentBlockIndex] = [start.start.toolUse.name, ""];
    if (delta) calls[delta.contentBlockIndex][1] += delta.delta.toolUse.input;
    return stop?.stopReason === "tool_use" && parsed(calls);
  },
};

/** @param {[string, string][]} calls */
const parsed = (calls) => calls.map(([name, text]) => [name, JSON.parse(text)]);

/**
 * @param {Buffer[]} chunks
 * @param {(event: unknown, calls: unknown[]) => unknown} read
 */
function readStream(chunks, read) {
  const [decoder, calls] = [new StringDecoder(), []];
  let [text, finished] = ["", false];
  for (const chunk of chunks) {
    text += decoder.write(chunk);
    let start = 0;
    for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", start)) {
      if (text.startsWith("data: ", start)) start += "data: ".length;
      if (text[start] === "{") finished = read(JSON.parse(text.slice(start, end)), calls) || finished;
      start = end + 1;
    }
    text = text.slice(start);
  }
  return finished;
}

/** @param {string} name */
function measure(name) {
  /** @param {string} kind */
  const read = (kind) => JSON.parse(readFileSync(`${process.argv[2]}/${name}.${kind}.json`, "utf8"));
  const validators = { tool: ajv.compile(read("tool").inputSchema) };
  const times = {};
  for (const [api, { body, events }] of Object.entries(read("envelopes"))) {
    const [bytes, chunks] = [Buffer.from(body), events.map((event) => Buffer.from(event))];
    const routes = {
      body: () => BODIES[api](JSON.parse(bytes.toString())),
      stream: () => readStream(chunks, EVENTS[api]),
    };
    for (const [route, calls] of Object.entries(routes)) {
      assert.deepEqual(calls(), [["tool", read("call")]]);
      times[`ajv ${route} ${api}`] = microseconds(() =>
        calls().every(([tool, value]) => validators[tool](value)),
      );
    }
  }
  return times;
}

console.log(JSON.stringify(Object.fromEntries(process.argv.slice(3).map((name) => [name, measure(name)]))));
