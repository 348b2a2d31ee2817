import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { travel } from "../history";
import type { Session } from "../session";
import { Icon, IconButton } from "./Icon";

const THEME_KEY = "toolform-theme";

function ThemeButton() {
  const [chosen, setChosen] = useState(localStorage.getItem(THEME_KEY));
  const isDark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const other = isDark ? "light" : "dark";

  useLayoutEffect(() => {
    if (!chosen) return;
    document.documentElement.style.colorScheme = chosen;
    localStorage.setItem(THEME_KEY, chosen);
  }, [chosen]);

  return <IconButton icon="theme" label={`Use the ${other} theme`} onClick={() => setChosen(other)} />;
}

function OpenButton({ onOpen }: Pick<Props, "onOpen">) {
  const picker = useRef<HTMLInputElement>(null);

  async function read(input: HTMLInputElement) {
    const json = await input.files?.[0]?.text();
    // The same file may be chosen again.
    input.value = "";
    if (json !== undefined) onOpen(json);
  }

  return (
    <>
      <IconButton icon="open" label="Open a draft" onClick={() => picker.current?.click()} />
      <input ref={picker} type="file" accept=".json" hidden onChange={(event) => read(event.currentTarget)} />
    </>
  );
}

interface Props {
  session: Session;
  onSave: () => void;
  /** Gets the text of a draft that was downloaded. */
  onOpen: (json: string) => void;
}

export function Header({ session: { store, backup }, onSave, onOpen }: Props) {
  const { isDirty, opened } = store;

  useLayoutEffect(() => {
    if (!isDirty) return;
    const warn = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [isDirty]);

  return (
    <header>
      <h1>
        <Icon name="logo" /> <span>toolform</span>
      </h1>
      <span class="file" title={opened.path}>
        {opened.path}
      </span>
      <span class={`state ${isDirty ? "dirty" : ""}`} role="status" aria-label="File">
        {isDirty
          ? "Unsaved changes"
          : opened.exists
            ? "Saved"
            : store.tools.length > 0
              ? "Not on disk"
              : "New file"}
      </span>
      <IconButton
        icon="undo"
        label="Undo"
        disabled={!store.canUndo}
        data-repeats
        onClick={() => travel(store, "undo")}
      />
      <IconButton
        icon="redo"
        label="Redo"
        disabled={!store.canRedo}
        data-repeats
        onClick={() => travel(store, "redo")}
      />
      <OpenButton onOpen={onOpen} />
      <IconButton icon="download" label="Download a copy" onClick={() => backup.download()} />
      <ThemeButton />
      <button type="button" class="primary" aria-keyshortcuts="Control+S Meta+S" onClick={onSave}>
        Save file
      </button>
    </header>
  );
}
