/** A turn as it is kept. */

import { attempt } from "./errors.js";
import * as native from "./native.js";
import type { Reply } from "./output.js";

/**
 * One turn of the model's: its text, its calls in the author's shape, and their results. It can be saved, and
 * `Tools.render` writes it for any target. It never holds a bound value.
 */
export class Turn {
  /** @internal */
  readonly native: native.Turn;

  /** @internal */
  constructor(turn: native.Turn) {
    this.native = turn;
  }

  /** Opens a turn that any of toolform's languages has saved. */
  static fromJSON(text: string): Turn {
    if (typeof text !== "string") throw new TypeError("a saved turn is text; `JSON.parse` could round its integers");
    return new Turn(attempt(() => new (native.addon().Turn)(text)));
  }

  /** The turn, to save. It is text, so that its integers stay exact wherever it is kept. */
  toJSON(): string {
    return this.native.save();
  }

  /** What the model said beside its calls, without its thoughts. */
  get text(): string {
    return this.native.text();
  }

  /**
   * Records results, in any order.
   *
   * @throws {TypeError} If a call has a result already, or is of another turn. None is then recorded.
   */
  extend(replies: Iterable<Reply>): this {
    attempt(() => this.native.record(Array.from(replies, (reply) => reply.native)));
    return this;
  }
}
