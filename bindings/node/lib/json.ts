/** JavaScript's values as JSON text, without the losses that `JSON.stringify` allows itself. */

/** An integer past 2^53 is a `bigint`. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** Text that is JSON already. */
export class Raw {
  constructor(readonly json: string) {}
}

/** An envelope does not count against the values inside it, which the library holds to half of this. */
const DEPTH = 256;
/** A list that holds another twice, which holds another twice, is small in memory and huge as text. */
const LENGTH = 128 << 20;

export function stringify(root: unknown): string {
  const write = (given: unknown, depth: number): string => {
    if (typeof given !== "object" || given === null) return scalar(given);
    if (depth > DEPTH) throw new RangeError("the value is nested too deeply, or contains itself");
    if (given instanceof Raw) return given.json;
    const value = plain(given);
    if (typeof value !== "object" || value === null) return scalar(value);

    let json = "";
    const add = (piece: string) => {
      json += json ? `,${piece}` : piece;
      if (json.length > LENGTH) throw new RangeError(`the value is over ${LENGTH >> 20} MiB as JSON`);
    };
    if (Array.isArray(value)) {
      for (const item of value) add(write(item, depth + 1));
      return `[${json}]`;
    }
    for (const [key, member] of Object.entries(value)) {
      if (member === undefined || typeof member === "function") continue;
      add(`${JSON.stringify(key)}:${write(member, depth + 1)}`);
    }
    return `{${json}}`;
  };
  return write(root, 0);
}

function scalar(value: unknown): string {
  switch (typeof value) {
    case "number":
      if (!Number.isFinite(value)) throw new RangeError("JSON has no NaN or infinity");
      // An SDK may have rounded it. With an exponent it is a double, and cannot pass for an exact integer.
      return Math.abs(value) > Number.MAX_SAFE_INTEGER ? value.toExponential() : String(value);
    case "bigint":
      return String(value);
    case "function":
    case "symbol":
      throw new TypeError(`a ${typeof value} has no JSON form`);
    default:
      return JSON.stringify(value ?? null);
  }
}

/** `value`, or what stands for it in JSON. */
function plain(value: object): unknown {
  if (Array.isArray(value)) return value;
  const type = Object.prototype.toString.call(value).slice("[object ".length, -1);
  // AWS's SDK has bytes where the wire has base64.
  if (type === "Uint8Array") return Buffer.from(value as Uint8Array).toString("base64");
  if (type === "Date") return (value as Date).toISOString();
  if (type === "Set") return [...(value as Set<unknown>)];
  if (type === "Map") return ofMap(value as Map<unknown, unknown>);
  if ("~standard" in value && Object.getPrototypeOf(value) !== Object.prototype) {
    throw new TypeError("a library's schema is not JSON; give it as a tool's `input`");
  }
  if ("toJSON" in value && typeof value.toJSON === "function") return value.toJSON();
  if (type !== "Object") throw new TypeError(`an object of type ${type} has no JSON form`);
  return value;
}

function ofMap(map: Map<unknown, unknown>): object {
  const object = Object.fromEntries(map);
  if (Object.keys(object).length < map.size || [...map.keys()].some((key) => key === Object(key))) {
    throw new TypeError("a Map's keys must be distinct strings or numbers");
  }
  return object;
}

/** Text or bytes as they are, since they are JSON already, and anything else as JSON. */
export function jsonText(value: unknown): string {
  // Node-API would replace half of a surrogate pair. As an escape, the library refuses it.
  if (typeof value === "string") return value.isWellFormed() ? value : JSON.stringify(value);
  return ArrayBuffer.isView(value)
    ? new TextDecoder("utf-8", { fatal: true }).decode(bytesOf(value))
    : stringify(value);
}

export function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/** Values for hidden parameters. One that is `undefined` would vanish, and leave an earlier one bound. */
export function bindings(values: Record<string, unknown>): string {
  const missing = Object.keys(values).find((name) => values[name] === undefined || typeof values[name] === "function");
  if (missing !== undefined) throw new TypeError(`the value for "${missing}" is ${typeof values[missing]}`);
  return stringify(values);
}
