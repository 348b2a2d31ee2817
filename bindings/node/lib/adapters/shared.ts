/** What the adapters for frameworks share. */

import type { Call } from "../call.js";
import { compile } from "../compile.js";
import type { Definition, Schema } from "../definition.js";
import { attempt, InvalidCall, unusable } from "../errors.js";
import { stringify } from "../json.js";
import { addon } from "../native.js";
import type { Target } from "../sources.js";
import type { StandardSchema } from "../standard.js";
import type { Tools } from "../tools.js";

export interface Request {
  tools?: readonly (readonly [name: string, definition: Definition])[];
  /** The names of the request's other tools, such as a provider's own. */
  foreign?: readonly unknown[];
  answer?: Schema | undefined;
}

/** Compiles one request's tools and answer together, since they share its budgets. */
export function declare({ tools = [], foreign = [], answer }: Request, target: Target): Tools {
  const definitions = new Map<string, Definition>();
  for (const [name, definition] of tools) {
    if (definitions.has(name)) throw unusable(name, "another tool has the same name");
    definitions.set(name, definition);
  }
  const options = answer === undefined ? {} : { answer };
  const compiled = compile(Object.fromEntries(definitions), target, options) as unknown as Tools;
  for (const name of foreign.length > 0 ? compiled.names : []) {
    const { declaredName } = compiled.tool(name);
    if (foreign.includes(declaredName)) throw unusable(name, `another tool is declared as "${declaredName}"`);
  }
  return compiled;
}

/** A Standard Schema, from a framework's JSON Schema and its validator. */
export function standardOf(
  jsonSchema: () => object,
  validate: StandardSchema["~standard"]["validate"],
): StandardSchema {
  return { "~standard": { vendor: "toolform", validate, jsonSchema: { input: jsonSchema, output: jsonSchema } } };
}

/**
 * A call that is good under both its JSON Schema and its library's.
 *
 * @throws {InvalidCall} If it must not run.
 */
export async function decodeCall(tools: Tools, declaredName: string, text: string): Promise<Call> {
  const call = tools.call("", declaredName, text);
  requireIntact(call.json);
  await call.validate();
  if (call.error) throw call.error;
  return call;
}

/**
 * The text of what a framework has parsed.
 *
 * @throws {InvalidCall} If parsing may have changed it.
 */
export function textOf(parsed: unknown): string {
  requireIntact(parsed);
  return stringify(parsed);
}

/** Refuses what does not survive a framework, which parses and copies arguments with JavaScript's own means. */
function requireIntact(root: unknown): void {
  const pending: [key: string, value: unknown][] = [["", root]];
  for (const [key, value] of pending) {
    if (key === "__proto__") throw new InvalidCall("Invalid arguments: no key may be called __proto__");
    if (isInexact(value)) {
      throw new InvalidCall(`Invalid arguments: ${key}: an integer past 2^53 cannot be passed on exactly`);
    }
    if (typeof value === "object" && value !== null) for (const entry of Object.entries(value)) pending.push(entry);
  }
}

/** Past 64 bits a number is a double to toolform too, such as 6.022e23. */
function isInexact(value: unknown): boolean {
  if (typeof value !== "number") return typeof value === "bigint";
  const size = Math.abs(value);
  return size === Number.POSITIVE_INFINITY || (size > Number.MAX_SAFE_INTEGER && size <= 2 ** 64);
}

/** The feedback for a call that must not run. Any other error is the application's, and is thrown on. */
export function feedback(error: unknown): string {
  if (error instanceof InvalidCall) return error.message;
  throw error;
}

/** Refuses the calls of a turn that ended badly, however valid their text looks. */
export function requireFinished(reason: unknown): void {
  if (typeof reason === "string") attempt(() => addon().requireFinished(reason));
}

/** The provider's own target at a known host, and the strict one where the server is known to have one. */
export function targetAt(api: string, baseUrl: string | undefined, model: string | undefined): Target {
  const host = baseUrl && URL.canParse(baseUrl) ? new URL(baseUrl).hostname : "";
  return addon().targetAt(api, host, model ?? "");
}

export function unknownModel(model: string | object): TypeError {
  const name = typeof model === "string" ? JSON.stringify(model) : model.constructor.name;
  return new TypeError(
    `toolform does not know which schemas the model ${name} takes; pass a target, one of \`targets()\``,
  );
}
