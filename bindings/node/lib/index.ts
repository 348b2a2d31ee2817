/**
 * Define an LLM tool once, declare it to any provider, and get its calls back intact and validated.
 *
 * The adapters for frameworks are `toolform/ai`, `toolform/openai-agents` and `toolform/langchain`.
 *
 * @module
 */

export type { BadCall, Call, Foreign, GoodCall } from "./call.js";
export type { Calls } from "./calls.js";
export { type CheckOptions, check, type Finding, type Report, type Verdict } from "./check.js";
export { type CompileOptions, compile } from "./compile.js";
export {
  type Context,
  type Definition,
  type Infer,
  type Listed,
  type Listing,
  listed,
  type Schema,
  tool,
} from "./definition.js";
export { type Change, type Diff, type DiffOptions, diff } from "./diff.js";
export { CompileError, InvalidCall, ResponseError, ToolError } from "./errors.js";
export type { Json, JsonObject } from "./json.js";
export { Image, Output, type Reply } from "./output.js";
export type { CompiledTool, Decoded, Misspelling, Note, Problem, Repair, Usage } from "./records.js";
export type { RunOptions } from "./run.js";
export { type Target, targets } from "./sources.js";
export type { Stream, StreamEvent } from "./stream.js";
export type { ToolChoice, Tools } from "./tools.js";
export { Turn } from "./turn.js";
