/** Decodes single calls, with as few steps into the addon as there can be. */

import { fromAddon } from "./errors.js";
import type * as native from "./native.js";
import type { Decoded } from "./records.js";

const NONE: readonly never[] = Object.freeze([]);
const INPUT = Buffer.allocUnsafeSlow(1 << 20);
/** A UTF-16 unit takes at most three bytes. */
const LONGEST = Math.floor(INPUT.length / 3);

/** For the calls of one declared name, or with none for the answer. */
export class Decoder {
  /** Whether the value that it gave last has a key called `__proto__`. */
  hasProto = false;
  readonly #name: string;
  readonly #native: native.Decoder;

  constructor(tools: native.Tools, name: string | null) {
    this.#name = name ?? "";
    this.#native = tools.decoder(name, INPUT);
  }

  decode(text: string): Decoded {
    let outcome: ReturnType<native.Decoder>;
    try {
      outcome = this.#native(text.length > LONGEST ? text : INPUT.write(text));
    } catch (thrown) {
      throw fromAddon(thrown);
    }
    this.hasProto = false;
    if (outcome === null) return { name: this.#name, value: JSON.parse(text), repairs: NONE, misspellings: NONE };
    const [name, findings, hasProto, value] = JSON.parse(typeof outcome === "string" ? outcome : outcome[0]);
    this.hasProto = hasProto;
    const { repairs = NONE, misspellings = NONE } = findings ?? {};
    return { name, value: typeof outcome === "string" ? value : outcome[1], repairs, misspellings };
  }
}
