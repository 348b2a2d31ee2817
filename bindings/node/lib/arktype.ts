/** Where ArkType's Standard Schema would stay silent, its own options are used. */

import type { Convert } from "./standard.js";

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
