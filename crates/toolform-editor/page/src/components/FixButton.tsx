// The button on a note that has one fix.

import { useState } from "preact/hooks";
import { api, type Remark } from "../api";
import { focusOn } from "../focus";
import { messageOf } from "../hooks";
import type { Store } from "../store";
import { sentence } from "../words";

/** `notes` are shown as one. Mistakes are among them, and have no fix. */
export function FixButton({ store, notes }: { store: Store; notes: Partial<Remark>[] }) {
  const [failure, setFailure] = useState("");
  const label = notes.find(({ fix }) => fix)?.fix;
  if (!label) return null;
  const fixable = notes.filter((note): note is Remark => note.fix === label);

  async function fix(event: MouseEvent) {
    // By the second click of two, another note's button may have moved here.
    if (event.detail > 1) return;
    const { tool, work, view } = store;
    const fixed = await api.fix(work, view.selected, fixable);
    if (store.tool !== tool) return;
    const part = fixable[0]?.part === "output" ? "output" : "input";
    store.show({ part });
    store.edit((draft) => Object.assign(draft, fixed));
    // This button goes with its note.
    focusOn(`#schema-${part}`);
  }

  return (
    <span class="fix">
      <button type="button" onClick={(event) => fix(event).catch((error) => setFailure(messageOf(error)))}>
        {label}
        {fixable.length > 1 && ` (${fixable.length} places)`}
      </button>
      {failure && (
        <span class="mistake" role="alert">
          {sentence(failure)}
        </span>
      )}
    </span>
  );
}
