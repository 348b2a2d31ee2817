// What OpenAI's own helper does with the README's tool.
import assert from "node:assert/strict";
import { test } from "node:test";
import { zodFunction } from "openai/helpers/zod";
import { z } from "zod";

const declaring = (shape) => () => zodFunction({ name: "restock", parameters: z.object(shape) });

test("zodFunction throws on a record", () => {
  assert.throws(declaring({ jars: z.record(z.string(), z.int()) }), /additionalProperties|propertyNames/);
});

test("zodFunction throws on an optional property", () => {
  assert.throws(declaring({ shelf: z.string().optional() }), /`\.optional\(\)` without `\.nullable\(\)`/);
});
