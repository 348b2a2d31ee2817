/** What a tool returns, and the reply that is made of it. */

import { type Invalid, invalid } from "./errors.js";
import { type Eventually, isPromise, then } from "./eventually.js";
import { type Json, stringify } from "./json.js";
import type * as native from "./native.js";
import { judge, pathOf, type StandardSchema } from "./standard.js";
import { load } from "./tape.js";

/** A picture in a result. */
export class Image {
  constructor(
    readonly data: Uint8Array,
    /** Such as `image/png`. */
    readonly mediaType: string,
  ) {}
}

/** A result in several pieces: each string is text, each `Image` a picture, and anything else is data. */
export class Output {
  readonly pieces: unknown[];
  /** @internal */
  mcp: object | undefined;

  constructor(...pieces: unknown[]) {
    this.pieces = pieces;
  }

  /** An MCP server's `CallToolResult`: its text, data, pictures or error, less what is meant for the user alone. */
  static fromMcp(result: object): Output {
    return Object.assign(new Output(), { mcp: result });
  }
}

type Piece = { text: string } | { data: Json } | { image: { media_type: string; data: string } };

interface Described {
  id: string;
  is_error: boolean;
  error: Invalid | null;
  content: Piece[];
}

/** The result of a call or of a foreign item, checked and ready for `Tools.messages` or `Turn.extend`. */
export class Reply {
  /** The id of the call that it answers. */
  readonly id: string;
  /** Whether it tells the model of a failure. */
  readonly isError: boolean;
  /** What `execute` threw, or the `InvalidCall` for a call or a result that was refused. */
  readonly error: unknown;
  /** @internal */
  readonly native: native.Reply;

  /** @internal */
  constructor(reply: native.Reply, cause?: unknown) {
    const described: Described = JSON.parse(reply.describe());
    this.id = described.id;
    this.isError = described.is_error;
    this.error = described.error ? invalid(described.error, cause === undefined ? {} : { cause }) : cause;
    this.native = reply;
  }

  /** What the model is shown, piece by piece: text, data and `Image`s. */
  get content(): (Json | Image)[] {
    return load<Described>(this.native.describeWithContent()).content.map((piece) => {
      if ("image" in piece) return new Image(Buffer.from(piece.image.data, "base64"), piece.image.media_type);
      return "text" in piece ? piece.text : piece.data;
    });
  }
}

/** Answers `item`. What its `schema` makes of the result is sent, so a key that it strips stays behind. */
export function reply(item: native.Item, result: unknown, schema?: StandardSchema, mayWait = false): Eventually<Reply> {
  const withhold = (reason: string, cause: unknown) => new Reply(item.reply(stringify({ withheld: reason })), cause);
  // An error's own words may quote the result.
  const failed = (cause: unknown) => withhold("it cannot be written as the JSON that is expected", cause);
  const send = (value: unknown) => new Reply(item.reply(stringify(toWire(value))));
  try {
    if (schema === undefined || result instanceof Output || result instanceof Image) return send(result);
    const replied = then(judge(schema, result, mayWait), (judged) => {
      if (!judged.issues) return send(judged.value);
      const places = new Set(Array.from(judged.issues, (issue) => pathOf(issue).join(".") || "its root"));
      return withhold(`it does not fit the output schema at ${[...places].slice(0, 20).join(", ")}`, judged.issues);
    });
    return isPromise(replied) ? replied.catch(failed) : replied;
  } catch (cause) {
    return failed(cause);
  }
}

function toWire(result: unknown): object {
  if (result instanceof Output && result.mcp !== undefined) return { mcp: result.mcp };
  const piece = (value: unknown) => {
    if (value instanceof Image) return { image: { media_type: value.mediaType, data: value.data } };
    if (typeof value === "function") throw new TypeError("a function has no JSON form");
    return typeof value === "string" && result instanceof Output ? { text: value } : { data: value ?? null };
  };
  return { content: (result instanceof Output ? result.pieces : [result]).map(piece) };
}
