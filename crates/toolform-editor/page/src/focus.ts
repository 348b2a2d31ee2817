// Moves the focus to things that the next render may only just be creating.

import { EditorView } from "@codemirror/view";
import type { Located, Path } from "./api";

function afterRender(action: () => void): void {
  // Preact renders in a microtask, which a change to the store has already queued.
  queueMicrotask(action);
}

export function focusOn(selector: string): void {
  afterRender(() => {
    const element = document.querySelector<HTMLElement>(selector);
    element?.focus();
    if (element instanceof HTMLInputElement) element.select();
  });
}

/** The same without selecting the text, which the next key would then replace. */
export function returnTo(selector: string): void {
  afterRender(() => document.querySelector<HTMLElement>(selector)?.focus());
}

/** A control of a row. By default that is its name, or its type if it has no name. */
export function rowControl(path: Path, control = "[data-lead]"): string {
  return `[data-row="${path.join(".")}"] ${control}`;
}

export function focusRow(path: Path, control?: string): void {
  focusOn(rowControl(path, control));
}

export function focusText(container: string, offset: number): void {
  afterRender(() => {
    const element = document.querySelector<HTMLElement>(`${container} .cm-editor`);
    const view = element && EditorView.findFromDOM(element);
    const anchor = Math.min(offset, view?.state.doc.length ?? 0);
    view?.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    view?.focus();
  });
}

export function focusSpot({ spot }: Located): void {
  if (!spot) focusOn("#tool-name");
  else if ("row" in spot) focusRow(spot.row);
  else focusText("main", spot.text.start);
}
