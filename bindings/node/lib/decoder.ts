/** Decodes single calls, with one step into the addon. */

import { attempt, fromAddon } from "./errors.js";
import type * as native from "./native.js";
import type { Decoded } from "./records.js";
import type { StandardSchema } from "./standard.js";
import { SHARED, TapeReader } from "./tape.js";

const NONE: readonly never[] = Object.freeze([]);
/** A UTF-16 unit takes at most three bytes. */
const LONGEST = Math.floor(SHARED.length / 3);
const ENCODER = new TextEncoder();

/** For the calls of one declared name, or with none for the answer. */
export class Decoder {
  /** The tool's name in the set. */
  readonly name: string;
  readonly schema: StandardSchema | undefined;
  /** Whether the value that it gave last has a key called `__proto__`. */
  hasProto = false;
  private readonly keys: string[];
  private readonly native: native.Decoder;

  constructor(tools: native.Tools, name: string | null, schemaOf: (name: string) => StandardSchema | undefined) {
    const [own, keys, decode] = attempt(() => tools.decoder(name, SHARED));
    this.name = own;
    // A string that has been a key is interned, and then needs no look-up for each object.
    this.keys = keys.map((key) => Object.keys({ [key]: 0 })[0] as string);
    this.native = decode;
    this.schema = schemaOf(own);
  }

  decode(text: string): Decoded {
    let tape: ReturnType<native.Decoder>;
    try {
      tape = this.native(text.length > LONGEST ? text : ENCODER.encodeInto(text, SHARED).written);
    } catch (thrown) {
      throw fromAddon(thrown);
    }
    const reader = new TapeReader(tape, this.keys);
    const findings = reader.read() as Decoded | null;
    const value = reader.read();
    this.hasProto = reader.hasProto;
    return { name: this.name, value, repairs: findings?.repairs ?? NONE, misspellings: findings?.misspellings ?? NONE };
  }
}
