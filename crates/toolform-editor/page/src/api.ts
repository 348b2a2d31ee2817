// The server's side is `src/server/api.rs`. Schemas and values travel as text or as rows of text, so
// no number of the author's ever becomes a JavaScript number.

import type {
  Conversion,
  DraftSource,
  Fault,
  Field,
  Form,
  Kept,
  LastSave,
  Mistake,
  MockProblem,
  Offer,
  Opened,
  Part,
  Ran,
  Remark,
  Restored,
  Reviewed,
  Saved,
  SchemaDraft,
  Spot,
  ToolDraft,
  Work,
} from "./types";

export type * from "./types";
export type SchemaPart = Exclude<Part, "tool">;
export type Path = number[];
export type Located = Pick<Mistake, "part" | "spot" | "message">;

export const rowOf = (spot: Spot | null) => (spot && "row" in spot ? spot.row : undefined);
export const textOf = (spot: Spot | null) => (spot && "text" in spot ? spot.text : undefined);

/** Whether the last request found the command gone. */
export const connection = { isStopped: false, onChange: () => {} };

async function ask<Answer>(name: string, question: unknown, signal?: AbortSignal): Promise<Answer> {
  const response = await fetch(`api/${name}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(question),
    signal,
  }).catch(() => signal?.throwIfAborted());
  // A later start on the same port refuses this page's token.
  const isStopped = !response || response.status === 403;
  if (connection.isStopped !== isStopped) {
    connection.isStopped = isStopped;
    connection.onChange();
  }
  if (isStopped) throw new Error("The command has stopped.");
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export const api = {
  open: (base: string | null) => ask<Opened>("open", { base }),
  review: (work: Work, position: number, all_targets: boolean) =>
    ask<Reviewed>("review", { work, position, all_targets }),
  save: (work: Work, expected: string, form: Form) => ask<Saved>("save", { work, expected, form }),
  keep: (id: string, work: Work, saved: LastSave) => ask<Kept>("keep", { id, work, saved }),
  offers: (open: string[]) => ask<Offer[]>("offers", open),
  restore: (source: DraftSource) => ask<Restored>("restore", source),
  discard: (id: string) => ask<null>("discard", id),
  faults: (root: Field) => ask<Fault[]>("faults", root),
  toJson: (work: Work, position: number, root: Field) => ask<string>("to-json", { work, position, root }),
  toManual: (work: Work, position: number, part: SchemaPart, text: string) =>
    ask<Conversion>("to-manual", { work, position, part, text }),
  fromExample: (text: string) => ask<Field>("from-example", text),
  fix: (work: Work, position: number, notes: Remark[]) => ask<ToolDraft>("fix", { work, position, notes }),
  mock: (schema: SchemaDraft, seed: number) => ask<string>("mock", { schema, seed }),
  validate: (schema: SchemaDraft, text: string) => ask<MockProblem[]>("validate", { schema, text }),
  run: (work: Work, text: string, signal: AbortSignal) => ask<Ran>("run", { work, arguments: text }, signal),
};
