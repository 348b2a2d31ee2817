/** Says what a new version of some tools means for those who call the old one. */

import type { Definitions, Listing } from "./definition.js";
import { attempt } from "./errors.js";
import { type Json, stringify } from "./json.js";
import { addon } from "./native.js";
import { Sources, type Target, targetRequest } from "./sources.js";

/** One difference between the versions. */
export interface Change {
  tool: string;
  part: "tool" | "input" | "output";
  kind: "breaking" | "unknown" | "compatible";
  message: string;
  /** For a breaking change to a schema: arguments that are now refused, or a result that was. Otherwise null. */
  example: Json;
  /** Whether it may change what a model does, as a description, a default, a hint or strict mode may. */
  steersModel: boolean;
}

export interface Diff {
  /** Whether every change is compatible. */
  ok: boolean;
  changes: Change[];
  breaking: Change[];
  unknown: Change[];
}

export interface DiffOptions {
  /** Also tell of a tool that loses strict mode on one of these. */
  targets?: readonly Target[];
  /** Parameters of the new version to leave out. */
  hide?: readonly string[];
}

type Described = Omit<Change, "steersModel"> & { steers_model: boolean };

/**
 * Compares two versions of some tools by meaning: inputs may only widen, and outputs only narrow.
 *
 * @throws {CompileError} If a definition gives no schema at all.
 */
export function diff<Before, After>(
  before: Listing | Definitions<Before>,
  after: Listing | Definitions<After>,
  options: DiffOptions = {},
): Diff {
  const { targets = [], hide } = options;
  const [old, current] = [request(before, {}), request(after, { hide })];
  const found: Described[] = JSON.parse(
    attempt(() => addon().diff(old, current, stringify(targets.map(targetRequest)))),
  );
  const changes = found.map(({ steers_model, ...change }) => ({ ...change, steersModel: steers_model }));
  const of = (kind: Change["kind"]) => changes.filter((change) => change.kind === kind);
  return { ok: of("compatible").length === changes.length, changes, breaking: of("breaking"), unknown: of("unknown") };
}

function request(tools: unknown, options: object): string {
  const sources = new Sources(tools);
  sources.requireUsable();
  return sources.request(options);
}
