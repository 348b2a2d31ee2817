/** What toolform reports, as plain objects. */

import type { JsonObject } from "./json.js";

/** One reason for refusing a value. */
export interface Problem {
  kind: string;
  /** A JSON pointer, in the shape that the model wrote. */
  path: string;
  message: string;
}

/** One thing that was mended in a call, such as a `quoted-number`. */
export interface Repair {
  kind: string;
  /** A JSON pointer, in the shape that the model wrote. */
  path: string;
}

/** An unlisted key that was passed on, and the listed one that it resembles. */
export interface Misspelling {
  path: string;
  nearest: string;
}

/** Valid arguments in the author's shape, and what was noticed on the way. */
export interface Decoded<Value = unknown, Name = string> {
  /** The tool's name in the set. */
  name: Name;
  value: Value;
  /** What was mended. It is empty for a call that was valid as it came. */
  repairs: readonly Repair[];
  misspellings: readonly Misspelling[];
}

/** The tokens that a response cost, counted alike for every API. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  reasoningTokens: number;
}

/** A slip that was mended in a tool, a change that the target needed, or a reason to leave the tool out. */
export interface Note {
  tool: string;
  /** `toolform check --explain RULE` says more. */
  rule: string;
  severity: "info" | "warning" | "error";
  part: "tool" | "input" | "output";
  /** A JSON pointer into that part's schema. */
  pointer: string;
  message: string;
}

/** A tool as it is declared to one target. */
export interface CompiledTool {
  /** Its name in the set: the author's, after any prefix. */
  name: string;
  /** The name by which the model knows it. */
  declaredName: string;
  description: string;
  /** Its parameters in the target's subset of JSON Schema. */
  schema: JsonObject;
  /** What the provider is sent. */
  declaration: JsonObject;
  strict: boolean;
  /** Whether the model writes its arguments in another shape than the author's. */
  encoded: boolean;
  hidden: string[];
  /** MCP's hints, such as `destructiveHint`. */
  annotations: JsonObject;
  notes: Note[];
}

export function note(tool: string, { rule, severity, part, pointer, message }: Omit<Note, "tool">): Note {
  return { tool, rule, severity, part, pointer, message };
}

/** One of the addon's objects, with its own keys in JavaScript's spelling. */
export function inCamelCase<T>(fields: object): T {
  const camel = (key: string) => key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [camel(key), value])) as T;
}

/** `inCamelCase` would take longer than reading the response. */
export function usage(
  counts: Record<`${"input" | "output" | "cache_read" | "cache_write" | "reasoning"}_tokens`, number>,
): Usage {
  return {
    inputTokens: counts.input_tokens,
    outputTokens: counts.output_tokens,
    cacheReadTokens: counts.cache_read_tokens,
    cacheWriteTokens: counts.cache_write_tokens,
    reasoningTokens: counts.reasoning_tokens,
  };
}
