/**
 * toolform for OpenAI's Agents SDK: import `tool` from here, and use `ToolformAgent` in place of `Agent`.
 *
 * @module
 */

import * as sdk from "@openai/agents";
import { adapt } from "./adapter.js";

export type { ToolformAgentOptions } from "./adapter.js";
export const { tool, ToolformAgent } = adapt(sdk);
