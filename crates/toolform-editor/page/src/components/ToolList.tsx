import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { focusOn } from "../focus";
import type { Store } from "../store";
import { IconButton } from "./Icon";

/** A list this long gets a filter. */
const LONG = 10;

export function ToolList({ store, onAdd }: { store: Store; onAdd: () => void }) {
  const [filter, setFilter] = useState("");
  const list = useRef<HTMLUListElement>(null);
  const { tools, view, changed } = store;
  const wanted = filter.trim().toLowerCase();
  const shown = [...tools.entries()].filter(([, { name }]) => name.toLowerCase().includes(wanted));
  const current = shown.findIndex(([position]) => position === view.selected);

  // A tool that is added, or that Undo leads to, may not match the filter.
  useLayoutEffect(() => {
    if (current < 0) setFilter("");
  }, [view.selected, tools.length]);

  useLayoutEffect(() => {
    list.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }, [view.selected, tools.length, wanted]);

  function choose(event: KeyboardEvent, entry?: [number, unknown]) {
    if (!entry) return;
    event.preventDefault();
    store.show({ selected: entry[0] });
    focusOn("nav [aria-current]");
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (step) choose(event, shown[current + step]);
  }

  function onFilterKey(event: KeyboardEvent) {
    if (!["Enter", "ArrowDown"].includes(event.key) || event.isComposing) return;
    choose(event, shown.find(([, { name }]) => name.toLowerCase() === wanted) ?? shown[0]);
  }

  return (
    <nav aria-label="Tools">
      <div class="nav-head">
        <h2>
          Tools <span class="tally">{tools.length}</span>
        </h2>
        <IconButton icon="plus" label="Add a tool" onClick={onAdd} />
      </div>
      {(tools.length > LONG || filter) && (
        <input
          type="search"
          aria-label="Filter the tools"
          placeholder="Filter"
          data-own-history
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
          onKeyDown={onFilterKey}
        />
      )}
      <p class="hint" aria-live="polite">
        {wanted && shown.length === 0 && "No match"}
      </p>
      <ul ref={list}>
        {shown.map(([position, { name }], at) => (
          <li key={position}>
            <button
              type="button"
              title={name}
              aria-current={position === view.selected || undefined}
              tabIndex={at === Math.max(current, 0) ? 0 : -1}
              onClick={() => store.show({ selected: position })}
              onKeyDown={onKeyDown}
            >
              <span>{name || "unnamed"}</span>
              {changed[position] && <span class="dot" role="img" aria-label="changed" />}
            </button>
          </li>
        ))}
      </ul>
    </nav>
  );
}
