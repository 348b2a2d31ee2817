/** From tools to one target's. */

import type { ArgumentsOf, Definitions, Infer, Listing, Schema } from "./definition.js";
import { attempt } from "./errors.js";
import { type Json, type JsonObject, stringify } from "./json.js";
import { addon } from "./native.js";
import { Sources, type Target, targetRequest } from "./sources.js";
import { Tools } from "./tools.js";

export interface CompileOptions<Answer = unknown> {
  /** The schema that the model's final answer must fit. */
  answer?: Answer & Schema;
  /** Parameters that are in no declaration, and that the application binds. */
  hide?: readonly string[];
  /** The tools to keep, by name. `*` and `?` are wildcards. */
  only?: readonly string[];
  /** The tools to leave out. */
  without?: readonly string[];
  /** The tools that first get a request's budgets for strict mode. */
  strictFirst?: readonly string[];
  /** Leave out the tools that cannot be used, and list them in `leftOut`. */
  isolate?: boolean;
  /** Mend a call that would otherwise fail, where only one reading is left. It is on by default. */
  repair?: boolean;
  /** Assert `format` in JSON Schema tools, as by default. In the others, their own library does that. */
  assertFormats?: boolean;
  /** How often recursion is written out where the target has none. The default is 2. */
  unroll?: 0 | 1 | 2;
  /** End the tools with a cache point, on Anthropic and Bedrock. */
  cachePoint?: boolean;
}

/**
 * Prepares tools for a target.
 *
 * @throws {CompileError} If a tool cannot be used, or a name is of no tool.
 */
export function compile<Answer>(
  tools: Listing,
  target: Target,
  options?: CompileOptions<Answer>,
): Tools<Record<string, JsonObject>, Infer<Answer, Json>>;
export function compile<Inputs, Answer>(
  tools: Definitions<Inputs>,
  target: Target,
  options?: CompileOptions<Answer>,
): Tools<ArgumentsOf<Inputs>, Infer<Answer, Json>>;
export function compile(tools: unknown, target: Target, { answer, ...options }: CompileOptions = {}): unknown {
  const sources = new Sources(tools, answer);
  if (!options.isolate) sources.requireUsable();
  const snake = (key: string) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  const request = sources.request(new Map(Object.entries(options).map(([key, value]) => [snake(key), value])));
  const native = attempt(() => new (addon().Tools)(request, stringify(targetRequest(target))));
  return new Tools(native, sources);
}
