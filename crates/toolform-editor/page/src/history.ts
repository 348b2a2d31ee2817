// Undo and redo, which take the focus to what they changed.

import type { Field, Path, SchemaDraft, ToolDraft } from "./api";
import { focusText, returnTo, rowControl } from "./focus";
import { rowsOf } from "./rows";
import { isSame, type Store } from "./store";

export function travel(store: Store, direction: "undo" | "redo"): void {
  const before = store.tools;
  store[direction]();
  if (store.tools === before) return;
  const [old, { tool }] = [before[store.view.selected], store];
  if (old && tool && before.length === store.tools.length) focusChange(store, old, tool);
  else returnTo("nav [aria-current], main .empty button");
}

function focusChange({ view: { part } }: Store, old: ToolDraft, tool: ToolDraft): void {
  if (old.name !== tool.name) returnTo("#tool-name");
  else if (old.description !== tool.description) returnTo("#tool-description");
  else focusInSchema(old[part], tool[part], `#schema-${part}`);
}

function focusInSchema(old: SchemaDraft | null, schema: SchemaDraft | null, tab: string): void {
  if (old?.mode === "manual" && schema?.mode === "manual") {
    returnTo(rowControl(changedRow(old.root, schema.root)));
  } else if (old?.mode === "json" && schema?.mode === "json") {
    // An editor that has the focus moves its own cursor.
    if (document.activeElement?.closest("main .cm-editor")) return;
    let offset = 0;
    while (offset < old.text.length && old.text[offset] === schema.text[offset]) offset++;
    focusText("main", offset);
  } else {
    returnTo(old && schema ? 'main .segments [aria-pressed="true"]' : tab);
  }
}

/** The first row of `field` that differs. For a row that has gone, the one before it or above it. */
function changedRow(old: Field, field: Field): Path {
  const [olds, rows] = [rowsOf(old), rowsOf(field)];
  if (old.kind !== field.kind || old.name !== field.name || isSame(olds, rows)) return [];
  const differing = rows.findIndex((row, at) => !isSame(row, olds[at]));
  const at = differing < 0 ? rows.length : differing;
  if (rows.length < olds.length) return at > 0 ? [at - 1] : [];
  const [oldRow, row] = [olds[at], rows[at]];
  return oldRow && row && rows.length === olds.length ? [at, ...changedRow(oldRow, row)] : [at];
}
