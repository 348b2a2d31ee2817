/** Work that is synchronous, unless a schema has an async refinement. */

export type Eventually<T> = T | Promise<T>;

export function isPromise(value: unknown): value is Promise<unknown> {
  return typeof (value as Partial<Promise<unknown>> | undefined)?.then === "function";
}

export function then<T, U>(value: Eventually<T>, next: (value: T) => U): Eventually<U> {
  return isPromise(value) ? value.then(next) : next(value);
}

/** For a method that cannot wait. `instead` names one that can. */
export function now<T>(value: Eventually<T>, instead: string): T {
  if (!isPromise(value)) return value;
  // Nobody waits for it now, and an unhandled rejection would end the process.
  value.catch(() => {});
  throw new TypeError(`the schema has an async refinement; use \`${instead}\``);
}
