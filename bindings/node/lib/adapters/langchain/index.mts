/**
 * toolform for LangChain: `createAgent({ model, tools, middleware: [toolformMiddleware()] })`.
 *
 * @module
 */

import { toJsonSchema } from "@langchain/core/utils/json_schema";
import * as langchain from "langchain";
import type { Target } from "../../sources.js";
import { middleware } from "./adapter.js";

/**
 * Declares an agent's tools and structured output for its provider, and decodes what the model writes. Put it last,
 * so that it declares what the other middleware has made of the request.
 *
 * @param target A name such as `"anthropic-strict"`, or the URL of a target file. By default, the model's.
 */
export function toolformMiddleware(target?: Target): langchain.AgentMiddleware<undefined, undefined, unknown, []> {
  return middleware({ ...langchain, toJsonSchema }, target) as ReturnType<typeof toolformMiddleware>;
}
