/** Builds a value from the list of numbers and the one string that `src/tape.rs` has made of it. */

export type Loaded = [text: string, numbers: Float64Array];

/** A tape, or its text alone if its numbers are in `SHARED`. Read it before the next call into the addon. */
export type HandedOver = string | Loaded;

export const SHARED = Buffer.allocUnsafeSlow(1 << 20);
const NUMBERS = new Float64Array(SHARED.buffer);

// biome-ignore lint/suspicious/noConstEnum: a switch on literals is a jump
const enum Tag {
  Null,
  False,
  True,
  Number,
  BigInt,
  String,
  Array,
  Object,
}

export class TapeReader {
  /** Whether a key so far was called `__proto__`. */
  hasProto = false;
  private at = 0;
  private offset = 0;
  private readonly text: string;
  private readonly numbers: Float64Array;
  private readonly keys: string[];
  private readonly learnsKeys: boolean;

  constructor(tape: HandedOver, known?: string[]) {
    this.text = typeof tape === "string" ? tape : tape[0];
    this.numbers = typeof tape === "string" ? NUMBERS : tape[1];
    this.keys = known ?? [];
    this.learnsKeys = known === undefined;
  }

  /** The next value. */
  read(): unknown {
    switch (this.number() | 0) {
      case Tag.Null:
        return null;
      case Tag.False:
        return false;
      case Tag.True:
        return true;
      case Tag.Number:
        return this.number();
      case Tag.BigInt:
        return BigInt(this.piece(this.number()));
      case Tag.String:
        return this.piece(this.number());
      case Tag.Array:
        return this.array();
      default:
        return this.object();
    }
  }

  private number(): number {
    return this.numbers[this.at++] as number;
  }

  private piece(length: number): string {
    const start = this.offset;
    this.offset += length | 0;
    return this.text.slice(start, this.offset);
  }

  private array(): unknown[] {
    const array = [];
    for (let left = this.number() | 0; left > 0; left--) array.push(this.read());
    return array;
  }

  private object(): object {
    const object: Record<string, unknown> = {};
    for (let left = this.number() | 0; left > 0; left--) {
      const code = this.number() | 0;
      const key = code < 0 ? (this.keys[-1 - code] as string) : this.piece(code);
      if (code >= 0 && this.learnsKeys) this.keys.push(key);
      const value = this.read();
      if (key === "__proto__") {
        // Assigning it would set the object's prototype.
        Object.defineProperty(object, key, { value, configurable: true, enumerable: true, writable: true });
        this.hasProto = true;
      } else {
        object[key] = value;
      }
    }
    return object;
  }
}

export function load<T>(tape: Loaded): T {
  return new TapeReader(tape).read() as T;
}
