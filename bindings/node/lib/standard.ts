/** Schemas of any library that offers Standard Schema with JSON Schema, such as zod, ArkType or Valibot. */

import { ofArkType } from "./arktype.js";
import { messageOf } from "./errors.js";
import { judgeWithZod, ofZod, type ZodSchema } from "./zod.js";

export interface Issue {
  readonly message: string;
  readonly path?: ReadonlyArray<PropertyKey | { readonly key: PropertyKey }> | undefined;
}

export type Result = { readonly value: unknown; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

type Converter = (options: { target: "draft-2020-12"; libraryOptions?: Record<string, unknown> }) => object;

/** Writes one side of a schema, with options for its library. */
export type Convert = (libraryOptions: Record<string, unknown>) => object;

export interface StandardSchema {
  readonly "~standard": {
    readonly vendor: string;
    readonly validate: (value: unknown) => Result | Promise<Result>;
    readonly jsonSchema: { readonly input: Converter; readonly output: Converter };
  };
}

export function isStandard(schema: unknown): schema is StandardSchema {
  return schema === Object(schema) && "~standard" in (schema as object);
}

/** The JSON Schema of what `schema` takes, or of what it gives. */
export function jsonSchemaOf(schema: StandardSchema, side: "input" | "output"): object {
  const { vendor, jsonSchema } = schema["~standard"];
  if (jsonSchema === undefined) {
    throw new TypeError(
      `its ${side} is a ${vendor} schema that offers no JSON Schema; ` +
        "use zod 4.2 or later and not zod/mini, or Valibot's `toStandardJsonSchema`",
    );
  }
  const convert = (libraryOptions: Record<string, unknown>) =>
    jsonSchema[side]({ target: "draft-2020-12", libraryOptions });
  try {
    if (vendor === "zod") return ofZod(schema, convert, side);
    return vendor === "arktype" ? ofArkType(convert) : convert({});
  } catch (cause) {
    throw new TypeError(`its ${side} has no JSON Schema: ${messageOf(cause)}`, { cause });
  }
}

/** The library's verdict. `mayWait` says whether the caller can take a promise. */
export function judge(schema: StandardSchema, value: unknown, mayWait: boolean): Result | Promise<Result> {
  if (schema["~standard"].vendor !== "zod" || !("safeParseAsync" in schema)) return schema["~standard"].validate(value);
  return judgeWithZod(schema as ZodSchema, value, mayWait);
}

export function pathOf(issue: Issue): (string | number)[] {
  return Array.from(issue.path ?? [], (step) => {
    const key = typeof step === "object" ? step.key : step;
    return typeof key === "number" && Number.isSafeInteger(key) && key >= 0 ? key : String(key);
  });
}
