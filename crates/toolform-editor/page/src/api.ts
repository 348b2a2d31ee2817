// The server's side is `src/server/api.rs`. Schemas and values travel as text or as rows of text, so
// no number of the author's ever becomes a JavaScript number.

import type {
  Conversion,
  Fault,
  Field,
  Form,
  Mistake,
  MockProblem,
  Opened,
  Part,
  Ran,
  Remark,
  Review,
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
  review: (work: Work, position: number, all_targets: boolean) =>
    ask<Review>("review", { work, position, all_targets }),
  save: (work: Work, expected: string, form: Form) => ask<Saved>("save", { work, expected, form }),
  faults: (root: Field) => ask<Fault[]>("faults", root),
  toJson: (root: Field) => ask<string>("to-json", root),
  toManual: (text: string) => ask<Conversion>("to-manual", text),
  fromExample: (text: string) => ask<Field>("from-example", text),
  fix: (work: Work, position: number, notes: Remark[]) => ask<ToolDraft>("fix", { work, position, notes }),
  mock: (schema: SchemaDraft, seed: number) => ask<string>("mock", { schema, seed }),
  validate: (schema: SchemaDraft, text: string) => ask<MockProblem[]>("validate", { schema, text }),
  run: (work: Work, text: string) => ask<Ran>("run", { work, arguments: text }),
};
