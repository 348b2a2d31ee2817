// The server's side is `src/edit/api.rs`. Schemas and values travel as text or as rows of text, so
// no number of the author's ever becomes a JavaScript number.

export type Kind = "string" | "number" | "boolean" | "object" | "array";
export type SchemaPart = "input" | "output";
export type Path = number[];

export interface Field {
  name: string;
  kind: Kind;
  whole: boolean;
  description: string;
  required: boolean;
  nullable: boolean;
  settings: Record<string, string>;
  allowed: string[];
  properties: Field[];
  item: Field | null;
}

export type SchemaDraft = { mode: "manual"; root: Field } | { mode: "json"; text: string };

export interface Tool {
  origin: number | null;
  name: string;
  description: string;
  input: SchemaDraft;
  output: SchemaDraft | null;
  broken: string | null;
}

/** A number stands for that tool of the opened file, unchanged. */
export type Edit = number | Tool;

export interface Work {
  base: string;
  edits: Edit[];
}

export interface KindInfo {
  kind: Kind;
  settings: { keyword: string; label: string }[];
  allowed: boolean;
}

export interface Keyword {
  name: string;
  applies_to: string;
  blank: string;
  nests: "directly" | "named" | null;
  values: string[];
}

export interface Opened {
  path: string;
  exists: boolean;
  base: string;
  tools: Tool[];
  command: string[];
  kinds: KindInfo[];
  keywords: Keyword[];
  blank_tool: Tool;
  blank_row: Field;
}

export interface Spot {
  row?: Path;
  text?: { start: number; end: number };
}

export interface Located {
  part: SchemaPart | "tool";
  spot: Spot | null;
  message: string;
}

export interface Mistake extends Located {
  control: string | null;
}

export interface Remark extends Located {
  rule: string;
  severity: "info" | "warning" | "error";
  pointer: string;
  help: string;
}

export interface Provider {
  target: string;
  verdict: "as-written" | "rewritten" | "loses-strict" | "unusable";
  needs_toolform: boolean;
  remarks: Remark[];
  declaration: string | null;
}

export interface Review {
  mistakes: Mistake[];
  providers: Provider[];
  remarks: Remark[];
}

export interface Fault {
  row: Path;
  control: string;
  message: string;
}

export interface Conversion {
  root: Field;
  removals: { pointer: string; keyword: string; row: string; reason: string }[];
  inlined: string[];
}

export interface Complaint {
  spot: Spot;
  message: string;
}

export interface Ran {
  outcome: "refused" | "failed" | "done";
  text: string;
  notes: string[];
}

export interface Obstacle {
  message: string;
  is_mode: boolean;
}

export type Form = "own" | "own-without-modes" | "mcp";

type SaveError =
  | { kind: "mistake"; position: number; mistake: Mistake }
  | { kind: "form"; obstacles: Obstacle[] }
  | { kind: "too-large" | "unknown-origin" };

export type Saved =
  | { kind: "done"; revision: string }
  | { kind: "conflict"; text: string }
  | { kind: "refused"; message: string; error: SaveError };

async function ask<Answer>(name: string, question: unknown): Promise<Answer> {
  const response = await fetch(`api/${name}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(question),
  }).catch(() => {
    throw new Error("toolform does not answer. Is it still running in your terminal?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export const api = {
  open: (base: string | null) => ask<Opened>("open", { base }),
  review: (work: Work, position: number) => ask<Review>("review", { work, position }),
  save: (work: Work, expected: string, form: Form) => ask<Saved>("save", { work, expected, form }),
  faults: (root: Field) => ask<Fault[]>("faults", root),
  toJson: (root: Field) => ask<string>("to-json", root),
  toManual: (text: string) => ask<Conversion>("to-manual", text),
  mock: (schema: SchemaDraft, seed: number) => ask<string>("mock", { schema, seed }),
  validate: (schema: SchemaDraft, text: string) => ask<Complaint[]>("validate", { schema, text }),
  run: (work: Work, text: string) => ask<Ran>("run", { work, arguments: text }),
};
