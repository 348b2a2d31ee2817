import { useLayoutEffect, useReducer, useState } from "preact/hooks";
import { api, type Located } from "../api";
import { focusOn, focusSpot } from "../focus";
import { useAnswer } from "../hooks";
import type { Store } from "../store";
import { Header } from "./Header";
import { Icon, IconButton } from "./Icon";
import { Providers } from "./Providers";
import { useSaving } from "./Saving";
import { Tabs } from "./Tabs";
import { ToolEditor } from "./ToolEditor";
import { ToolList } from "./ToolList";
import { TryIt } from "./TryIt";

export function App({ store }: { store: Store }) {
  const [, rerender] = useReducer((renders: number, _: null) => renders + 1, 0);
  store.onChange = () => rerender(null);
  const [alert, setAlert] = useState("");
  const [side, setSide] = useState<"providers" | "try">("providers");
  const [showsAll, setShowsAll] = useState(false);
  const { tool, tools, view } = store;

  const answer = useAnswer(
    async () => ({ ...(await api.review(store.work, view.selected, showsAll)), position: view.selected }),
    [tools, view.selected, showsAll],
  );
  // An older review of the same tool is better than a blank, but that of another tool is not.
  const review = { ...answer, value: answer.value?.position === view.selected ? answer.value : undefined };

  useLayoutEffect(() => setAlert(""), [tools]);

  function reveal(found: Located, selected = view.selected) {
    store.show({ selected, part: found.part === "tool" ? view.part : found.part });
    focusSpot(found);
  }

  function add() {
    store.add();
    focusOn("#tool-name");
  }

  const { save, dialog } = useSaving(store, setAlert, reveal);

  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
      const key = event.key.toLowerCase();
      const within = (selector: string) => event.target instanceof Element && event.target.closest(selector);
      if (key !== "s" && !(["z", "y"].includes(key) && !within("dialog, [data-own-history]"))) return;
      event.preventDefault();
      if (document.querySelector("dialog")) return;
      if (key === "s") save();
      else if (key === "y" || event.shiftKey) store.redo();
      else store.undo();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });

  const trouble =
    alert ||
    review.error ||
    (store.isBackedUp ? "" : "These changes are too large to survive a reload. Save them.");

  return (
    <div class="app">
      <Header store={store} onSave={save} />
      <ToolList store={store} onAdd={add} />
      <main>
        {tool ? (
          <ToolEditor store={store} tool={tool} review={review} onReveal={reveal} onError={setAlert} />
        ) : (
          <div class="empty">
            <h2>No tools yet</h2>
            <p>
              A tool is something that a model can call: a name, a description, and the input that it takes.
            </p>
            <button type="button" class="primary" onClick={add}>
              <Icon name="plus" /> Create a tool
            </button>
          </div>
        )}
      </main>
      <aside aria-label="Providers and trials">
        <Tabs
          label="Panel"
          panel="side"
          tabs={[
            ["providers", "Providers"],
            ["try", "Try it"],
          ]}
          chosen={side}
          onChoose={setSide}
        />
        <div id="side" role="tabpanel" aria-labelledby={`side-${side}`}>
          {tool && side === "providers" && (
            <Providers
              store={store}
              tool={tool}
              review={review}
              showsAll={showsAll}
              onShowAll={setShowsAll}
              onReveal={reveal}
            />
          )}
          {tool && !tool.broken && (
            <TryIt
              key={`${view.selected}/${tools.length}`}
              store={store}
              tool={tool}
              isShown={side === "try"}
            />
          )}
        </div>
      </aside>
      {dialog}
      {trouble && (
        <div class="toast" role="alert">
          <span>{trouble}</span>
          {alert && <IconButton icon="close" label="Dismiss" onClick={() => setAlert("")} />}
        </div>
      )}
    </div>
  );
}
