/** A tool as its author defines it, and the types that follow from it. */

import type { GoodCall } from "./call.js";
import type { JsonObject } from "./json.js";

/** A schema of zod, or of any library that offers Standard Schema with JSON Schema, or a plain JSON Schema. */
export type Schema = object | boolean;

/** The type of a schema's values: its output type, or `Otherwise` for a plain JSON Schema. */
export type Infer<S, Otherwise = JsonObject> = S extends {
  "~standard": { types?: { output: infer Output } | undefined };
}
  ? Output
  : Otherwise;

/** What `execute` gets beside the arguments. */
export interface Context {
  /** The one that `run` was given. */
  signal: AbortSignal;
  call: GoodCall<string, unknown>;
}

/** One tool. Its name is its key in what `compile` is given. */
export interface Definition<Input = unknown> {
  description?: string;
  /** The schema of its arguments. Without one, it takes none. */
  input?: Input & Schema;
  /** The schema that each result must fit. */
  output?: Schema;
  /** What `Calls.run` calls. */
  execute?(args: Infer<Input>, context: Context): unknown;
  /** MCP's hints, such as `destructiveHint`. */
  annotations?: object;
  /** Further keys of MCP's `Tool` or of a provider's, such as `defer_loading`. */
  fields?: object;
}

/** Gives `execute` its types, for a tool that is defined apart from `compile`. */
export function tool<Input>(definition: Definition<Input>): Definition<Input> {
  return definition;
}

/** Tools in MCP's form or any provider's: a list, an MCP server's answer, or the `file:` URL of a tools file. */
export type Listing = readonly object[] | { tools: readonly object[] } | URL;

/** The `input` of what `listed` gives. */
export class Listed {
  constructor(readonly listing: Listing) {}
}

/**
 * Puts a listing among your own tools. Its key is the prefix of its tools' names, and may be `""`.
 *
 * @param execute Runs each of its tools. `context.call.originalName` says which.
 */
export function listed(
  listing: Listing,
  execute?: (args: JsonObject, context: Context) => unknown,
): Definition<Listed> {
  return { input: new Listed(listing), ...(execute && { execute }) };
}

export type Definitions<Inputs> = { [Name in keyof Inputs]: Definition<Inputs[Name]> };

/** For each tool's name, the type of its arguments. */
export type ArgumentsOf<Inputs> = {
  -readonly [Name in keyof Inputs & string as NameOf<Name, Inputs[Name]>]: Infer<Inputs[Name]>;
};

type NameOf<Name extends string, Input> = [Input] extends [Listed]
  ? Name extends ""
    ? string
    : `${Name}_${string}`
  : Name;
