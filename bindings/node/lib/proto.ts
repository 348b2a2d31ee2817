/** zod and its like drop a key called `__proto__`. So it passes them under another name, and stays data. */

import { type Eventually, then } from "./eventually.js";
import { pathOf, type Result } from "./standard.js";

const PROTO = "__proto__";

export function shieldingProto(value: unknown, judge: (value: unknown) => Eventually<Result>): Eventually<Result> {
  const keys = new Set<string>();
  let count = 0;
  forEachObject(value, (object) => {
    for (const key of Object.keys(object)) if (key.startsWith(PROTO)) keys.add(key);
    count += Number(Object.hasOwn(object, PROTO));
  });
  if (count === 0) return judge(value);

  // It has the same letters, so a rule on keys is likely to treat it alike.
  let standIn = `${PROTO}_`;
  while (keys.has(standIn)) standIn += "_";
  rename(value, PROTO, standIn);
  return then(judge(value), (result): Result => {
    if (result.issues) {
      const restore = (step: string | number) => (step === standIn ? PROTO : step);
      return { issues: Array.from(result.issues, (it) => ({ message: it.message, path: pathOf(it).map(restore) })) };
    }
    // A transform may have moved it to where it cannot be found, as into a Map.
    const isWhole = rename(result.value, standIn, PROTO) === count;
    return isWhole ? result : { issues: [{ message: `no key may be called ${PROTO} here` }] };
  });
}

/** Renames a key in place and in order, and says in how many objects. */
function rename(root: unknown, from: string, to: string): number {
  let count = 0;
  forEachObject(root, (object) => {
    if (!Object.hasOwn(object, from) || !Object.isExtensible(object)) return;
    for (const [key, value] of Object.entries(object)) {
      Reflect.deleteProperty(object, key);
      const property = { value, configurable: true, enumerable: true, writable: true };
      Object.defineProperty(object, key === from ? to : key, property);
    }
    count++;
  });
  return count;
}

function forEachObject(root: unknown, visit: (object: object) => void): void {
  // A set takes in what is added while it is iterated, and a transform's cycle only once.
  const found = new Set([root]);
  for (const value of found) {
    if (typeof value !== "object" || value === null) continue;
    if (!Array.isArray(value)) visit(value);
    for (const child of Object.values(value)) if (typeof child === "object") found.add(child);
  }
}
