/** Where zod's Standard Schema would lose something or stay silent, its own options are used. */

import { type Eventually, isPromise, then } from "./eventually.js";
import type { Convert, Issue, Result, StandardSchema } from "./standard.js";

interface Payload {
  value: unknown;
  issues: unknown[];
}

export interface ZodSchema extends StandardSchema {
  _zod: {
    def: Definition;
    run(payload: Payload, context: { async: boolean }): Eventually<Payload>;
  };
  safeParseAsync(value: unknown): Promise<{ data?: unknown; error?: { issues: Issue[] } }>;
}

interface Definition {
  type: string;
  catchall?: unknown;
  checks?: Check[];
  discriminator?: string;
  options?: ZodSchema[];
  keyType?: ZodSchema;
}

interface Check {
  _zod: { def: { check: string; pattern?: RegExp } };
}

interface Written {
  type?: unknown;
  description?: string;
  pattern?: string;
  allOf?: Written[];
  properties?: object;
  additionalProperties?: unknown;
}

/** What writing a schema has shown of it. */
class Traits {
  /** Whether it runs its author's functions, which may be async. */
  hasCode = false;
  hasIntersection = false;
  /** Whether an object may be read by a part that does not list all of its keys. */
  mayDropKeys = false;
  /** Whether an object may lose keys on purpose. */
  reshapes = false;

  note({ type, discriminator, checks = [], options = [], keyType }: Definition, written: Written): void {
    const converts = type === "pipe" || type === "transform" || type === "catch";
    const isTidied = (all: Check[] = []) => all.some((it) => it._zod.def.check === "overwrite");
    const containers = options.filter((it) => !SCALARS.includes(it._zod.def.type));
    this.hasCode ||= converts || checks.some((it) => it._zod.def.check === "custom");
    this.hasIntersection ||= type === "intersection";
    this.mayDropKeys ||= type === "intersection" || (containers.length > 1 && discriminator === undefined);
    this.reshapes ||= (converts || isTidied(checks)) && !SCALARS.includes(String(written.type));
    this.reshapes ||= keyType?._zod.def.type === "pipe" || isTidied(keyType?._zod.def.checks);
  }
}

/** As zod and JSON Schema call them. */
const SCALARS = ["string", "number", "integer", "boolean", "null", "literal", "enum"];

const TRAITS = new WeakMap<object, Traits>();

export function ofZod(schema: object, convert: Convert, side: "input" | "output"): object {
  const traits = new Traits();
  const write = (closes: boolean) => {
    const override = ({ zodSchema, jsonSchema }: { zodSchema: ZodSchema; jsonSchema: Written }) => {
      const { def } = zodSchema._zod;
      traits.note(def, jsonSchema);
      for (const check of def.checks ?? []) leaveFlagsToZod(check._zod.def.pattern, jsonSchema);
      // `z.object` drops an unlisted key without a word, so it is declared and checked as closed.
      if (closes && jsonSchema.properties && def.catchall === undefined) jsonSchema.additionalProperties ??= false;
    };
    return convert({ override });
  };
  try {
    if (side === "output") return write(false);
    const closed = write(true);
    TRAITS.set(schema, traits);
    // Each side of an intersection would refuse the other's keys.
    return traits.hasIntersection ? write(false) : closed;
  } catch (error) {
    // Its own error does not say where the type is. Older releases take no function here, and throw nothing.
    const unrepresentable = ({ path, message }: { path: unknown[]; message: string }) => {
      throw new TypeError(`at #${path.map((step) => `/${step}`).join("")}, ${message}`);
    };
    convert({ unrepresentable });
    throw error;
  }
}

/** JSON Schema has no flags, and without them it would refuse what zod takes. */
function leaveFlagsToZod(pattern: RegExp | undefined, written: Written): void {
  const holder = [written, ...(written.allOf ?? [])].find((it) => pattern && it.pattern === pattern.source);
  if (holder === undefined || !/[ims]/.test(pattern?.flags ?? "")) return;
  delete holder.pattern;
  written.description = `${written.description ?? ""} Matches ${pattern}.`.trim();
}

/**
 * Its Standard Schema first tries without waiting. That runs an async refinement twice, and drops the first
 * promise, whose rejection would end the process.
 */
export function judgeWithZod(schema: ZodSchema, value: unknown, mayWait: boolean): Eventually<Result> {
  const traits = TRAITS.get(schema);
  const waiting = async (): Promise<Result> => {
    const { data, error } = await schema.safeParseAsync(value);
    return error ? { issues: error.issues } : { value: data };
  };
  const standard = () => schema["~standard"].validate(value);
  const eitherWay = () => {
    const ran = schema._zod.run({ value, issues: [] }, { async: true });
    // Only a public method puts the issues into words.
    return then(ran, ({ value, issues }) =>
      issues.length === 0 ? { value } : isPromise(ran) ? waiting() : standard(),
    );
  };
  // zod 3 has no `_zod`, and is only ever asked by an adapter, which can wait.
  const result = (mayWait ? waiting() : traits?.hasCode === false ? standard() : eitherWay()) as Eventually<Result>;
  return traits?.mayDropKeys && !traits.reshapes ? then(result, (it) => refusingLosses(value, it)) : result;
}

/** A union takes its first branch that fits, and that drops the keys of the branch that was meant. */
function refusingLosses(given: unknown, result: Result): Result {
  if (result.issues) return result;
  const isContainer = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;
  const issues: Issue[] = [];
  const compare = (before: unknown, after: unknown, path: (string | number)[]) => {
    if (!isContainer(before) || !isContainer(after)) return;
    for (const [key, value] of Object.entries(before)) {
      const place = [...path, Array.isArray(before) ? Number(key) : key];
      if (Object.hasOwn(after, key)) compare(value, after[key], place);
      else issues.push({ path: place, message: "the tool would not get this property; remove it" });
    }
  };
  compare(given, result.value, []);
  return issues.length > 0 ? { issues } : result;
}
