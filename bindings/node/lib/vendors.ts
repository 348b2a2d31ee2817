/** Where a library's Standard Schema would lose something or stay silent, its own options are used. */

import type { Issue, Result, StandardSchema } from "./standard.js";

type Convert = (libraryOptions: Record<string, unknown>) => object;

export function ofZod(convert: Convert, side: "input" | "output"): object {
  // Its own error does not say where the type is.
  const unrepresentable = ({ path, message }: { path: unknown[]; message: string }) => {
    throw new TypeError(`at #${path.map((step) => `/${step}`).join("")}, ${message}`);
  };
  try {
    return side === "input" ? closingObjects(convert) : convert({});
  } catch (error) {
    // Older releases take no function there, and then this throws nothing.
    convert({ unrepresentable });
    throw error;
  }
}

interface Visit {
  zodSchema: { _zod: { def: { type: string; catchall?: unknown } } };
  jsonSchema: { additionalProperties?: unknown };
}

/** `z.object` drops an unlisted key without a word, so it is declared and checked as closed. */
function closingObjects(convert: Convert): object {
  let hasIntersection = false;
  const override = ({ zodSchema, jsonSchema }: Visit) => {
    const { type, catchall } = zodSchema._zod.def;
    hasIntersection ||= type === "intersection";
    if (type === "object" && catchall === undefined) jsonSchema.additionalProperties ??= false;
  };
  const closed = convert({ override });
  // Each side of an intersection would refuse the other's keys.
  return hasIntersection ? convert({}) : closed;
}

export interface ZodSchema extends StandardSchema {
  safeParseAsync(value: unknown): Promise<{ data?: unknown; error?: { issues: Issue[] } }>;
}

/**
 * Its Standard Schema first tries without waiting. That runs an async refinement twice, and drops the first
 * promise, whose rejection would end the process.
 */
export async function judgeWithZod(schema: ZodSchema, value: unknown): Promise<Result> {
  const { data, error } = await schema.safeParseAsync(value);
  return error ? { issues: error.issues } : { value: data };
}

const NO_JSON = "x-toolform-no-json";

/** It would declare a `Date` or a `bigint` as any value, and then refuse all that a model can write. */
export function ofArkType(convert: Convert): object {
  const mark = () => ({ [NO_JSON]: true });
  const schema = convert({ fallback: { date: mark, domain: mark, proto: mark, unit: mark } });
  const places = new Map<unknown, string>([[schema, "#"]]);
  for (const [value, place] of places) {
    if (typeof value !== "object" || value === null) continue;
    if (NO_JSON in value) throw new TypeError(`at ${place}, JSON has no values of this type`);
    for (const [key, child] of Object.entries(value)) places.set(child, `${place}/${key}`);
  }
  return schema;
}
