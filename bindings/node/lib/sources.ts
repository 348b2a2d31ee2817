/** Sorts what the application passes to `compile` and `check` into the addon's sources. */

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { type Definition, Listed } from "./definition.js";
import { attempt, CompileError, messageOf, unusable } from "./errors.js";
import { Raw, stringify } from "./json.js";
import { addon } from "./native.js";
import { isStandard, jsonSchemaOf, type StandardSchema } from "./standard.js";

/** A target's name, such as `"anthropic-strict"`, or the `file:` URL of a target file. */
export type Target =
  | `${"openai-chat" | "openai-responses" | "anthropic" | "bedrock"}${"" | "-strict"}`
  | "gemini"
  | "gemini-openapi"
  | "gemini-interactions"
  | "mcp"
  | (string & {})
  | URL;

/** The names of the built-in targets. */
export function targets(): string[] {
  return JSON.parse(addon().targets("all"));
}

export function targetRequest(target: Target): unknown {
  return target instanceof URL ? { toml: readFile(target) } : target;
}

function readFile(url: URL): string {
  return attempt(() => addon().decodeFile(fileURLToPath(url), readFileSync(url)));
}

/** What JavaScript keeps of a source. */
export interface Origin {
  input?: StandardSchema | undefined;
  output?: StandardSchema | undefined;
  execute?: Definition["execute"] | undefined;
}

const KEYS = ["description", "input", "output", "execute", "annotations", "fields"];
const NO_PARAMETERS = { type: "object", properties: {}, additionalProperties: false };

/** A set's sources, as the addon takes them and as JavaScript keeps them. */
export class Sources {
  readonly origins: Origin[] = [];
  readonly unusable: CompileError[] = [];
  readonly answer: StandardSchema | undefined;
  readonly #sources: object[] = [];
  readonly #answer: object | undefined;

  constructor(tools: unknown, answer?: unknown) {
    if (typeof tools !== "object" || tools === null) {
      throw new TypeError("the tools must be an object of definitions, a list, or the URL of a file");
    }
    if (isListing(tools)) {
      this.#add(this.#listing(tools), {});
    } else {
      for (const [name, definition] of tools instanceof Map ? tools : Object.entries(tools)) {
        this.#isolate(name, () => this.#define(name, definition));
      }
    }
    this.answer = standard(answer);
    if (answer !== undefined) {
      const format = () => (this.answer ? { name: "answer", inputSchema: jsonSchemaOf(this.answer, "input") } : answer);
      this.#answer = blaming("answer", () => ({ tools: written(format()), generated: isStandard(answer) }));
    }
  }

  request(options: object): string {
    return stringify({ sources: this.#sources, answer: this.#answer, options });
  }

  isAllUnusable(): boolean {
    return this.unusable.length > 0 && this.#sources.length === 0;
  }

  requireUsable(): void {
    const [first, second] = this.unusable;
    if (first === undefined) return;
    const notes = this.unusable.flatMap((error) => error.errors);
    throw second ? new CompileError(this.unusable.map((error) => error.message).join("\n"), notes) : first;
  }

  #add(source: { tools: unknown; [key: string]: unknown }, origin: Origin): void {
    if (Array.isArray(source.tools) && source.tools.length === 0) return;
    this.#sources.push(source);
    this.origins.push(origin);
  }

  #isolate<T>(name: string, work: () => T): T | undefined {
    try {
      return blaming(name, work);
    } catch (error) {
      this.unusable.push(error as CompileError);
      return undefined;
    }
  }

  #listing(listing: object): { tools: unknown; file?: string } {
    if (!isListing(listing)) throw new TypeError("a listing is a list of tools, `{ tools }`, or the URL of a file");
    if (listing instanceof URL) return { tools: readFile(listing), file: fileURLToPath(listing) };
    const items: { name?: unknown }[] = Array.isArray(listing) ? listing : (listing as { tools: object[] }).tools;
    const tools = items.flatMap((item) => this.#isolate(String(item?.name ?? ""), () => written(item)) ?? []);
    return { tools };
  }

  #define(name: string, definition: Definition): void {
    if (typeof definition !== "object" || definition === null || isStandard(definition)) {
      throw new TypeError("it must be an object such as `{ description, input, execute }`");
    }
    // With its schema under another key, or one that an import left undefined, it would take no parameters.
    const stray = Object.keys(definition).find((key) => !KEYS.includes(key));
    if (stray !== undefined) throw new TypeError(`it has the key \`${stray}\`; a tool has only ${KEYS.join(", ")}`);
    const { description, input, output, annotations, fields } = definition;
    if ("input" in definition && input == null) throw new TypeError(`its \`input\` is ${input}`);

    const execute = definition.execute?.bind(definition);
    if (input instanceof Listed) {
      this.#add({ ...this.#listing(input.listing), prefix: name || undefined }, { execute });
      return;
    }
    const inputSchema = isStandard(input) ? jsonSchemaOf(input, "input") : (input ?? NO_PARAMETERS);
    const outputSchema = isStandard(output) ? unlessText(jsonSchemaOf(output, "output")) : output;
    const tools = written({ name, description, inputSchema, outputSchema, annotations });
    // Formats are left to the library only if it judges both schemas.
    const generated = isStandard(input) && (output === undefined || isStandard(output));
    this.#add(
      { tools, fields: fields && written(fields), generated },
      { input: standard(input), output: standard(output), execute },
    );
  }
}

function isListing(tools: object): boolean {
  return tools instanceof URL || Array.isArray(tools) || ("tools" in tools && Array.isArray(tools.tools));
}

function standard(schema: unknown): StandardSchema | undefined {
  return isStandard(schema) ? schema : undefined;
}

/** Text needs no schema, and is sent without quotes if it has none. */
function unlessText(schema: { type?: unknown }): object | undefined {
  return schema.type === "string" ? undefined : schema;
}

/** It is written at once, so that a failure can be put down to its tool. */
function written(value: unknown): Raw {
  return new Raw(stringify(value));
}

function blaming<T>(name: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw unusable(name, messageOf(cause), { cause });
  }
}
