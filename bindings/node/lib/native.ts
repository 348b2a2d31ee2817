/** Loads the addon, whose Rust is in `../src`. Every string that crosses is JSON, but for names and text. */

import { join } from "node:path";
import { messageOf } from "./errors.js";
import type { HandedOver, Loaded } from "./tape.js";

/** `src/decode.rs` says what it takes and gives. */
export type Decoder = (text: string | number) => HandedOver;

export interface Tools {
  select(names: string[]): Tools;
  bind(values: string): Tools;
  declarations(): string;
  describe(): string;
  describeTool(name: string | null): string;
  responseFormat(): string;
  toolChoice(mode: string, tool: string | null, isSingle: boolean): string;
  userMessage(text: string): string;
  encode(name: string, args: string): Loaded;
  decoder(name: string | null, shared: Buffer): [name: string, keys: string[], decode: Decoder];
  refuse(name: string | null, args: string, problems: string): string;
  call(id: string, name: string, args: string): Item;
  calls(response: Uint8Array): Calls;
  resume(turn: Turn): Calls;
  stream(): Stream;
  render(turn: Turn): string;
  messages(replies: Reply[]): string;
}

export interface Calls {
  takeItems(): Item[];
  describe(): string;
  isFinal(): boolean;
  answerText(): string;
  turn(): Turn;
}

export interface Item {
  describe(): string | Loaded;
  arguments(shared: Buffer): HandedOver;
  json(): Loaded;
  bind(values: string): Item;
  refuse(problems: string): string;
  reply(output: string): Reply;
}

export interface Reply {
  describe(): string;
  describeWithContent(): Loaded;
}

export interface Turn {
  save(): string;
  text(): string;
  record(replies: Reply[]): void;
}

export interface Stream {
  push(bytes: Uint8Array): string;
  pushEvent(json: string): string;
  partial(call: number): Loaded | boolean;
  finish(): Calls;
}

interface Addon {
  Tools: new (set: string, target: string) => Tools;
  Turn: new (json: string) => Turn;
  main(args: string[]): number;
  decodeFile(name: string, bytes: Uint8Array): string;
  targetAt(api: string, host: string, model: string): string;
  requireFinished(reason: string): void;
  targets(group: string): string;
  check(set: string, targets: string, asIs: boolean): string;
  diff(before: string, after: string, targets: string): string;
}

let loaded: Addon | undefined;

export function addon(): Addon {
  const platform = `${process.platform}-${process.arch}`;
  try {
    loaded ??= require(join(__dirname, "..", "addon", `${platform}.node`)) as Addon;
  } catch (cause) {
    const reason = messageOf(cause).split("\n")[0];
    throw new Error(
      `toolform has no addon that loads on ${platform} (${reason}). To build one, install Rust 1.95 or later, ` +
        "and then install toolform from its git URL, or run `npm install` and `npm pack` in a clone. " +
        "A bundler must leave the package external.",
      { cause },
    );
  }
  return loaded;
}
