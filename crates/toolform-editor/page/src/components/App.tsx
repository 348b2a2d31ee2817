import { useLayoutEffect, useReducer, useState } from "preact/hooks";
import { api, connection, type DraftSource, type Located } from "../api";
import { focusOn, focusSpot } from "../focus";
import { travel } from "../history";
import { messageOf, useAnswer } from "../hooks";
import type { Session } from "../session";
import { sentence } from "../words";
import { Banners } from "./Banners";
import { Header } from "./Header";
import { Icon } from "./Icon";
import { Providers } from "./Providers";
import { useSaving } from "./Saving";
import { Tabs } from "./Tabs";
import { Toasts } from "./Toasts";
import { ToolEditor } from "./ToolEditor";
import { ToolList } from "./ToolList";
import { TryIt } from "./TryIt";

export function App({ session, onReplace }: { session: Session; onReplace: (next: Session) => void }) {
  const { store, backup, trials } = session;
  const [, rerender] = useReducer((renders: number, _: null) => renders + 1, 0);
  session.onChange = connection.onChange = () => rerender(null);
  const [alert, setAlert] = useState("");
  const [side, setSide] = useState<"providers" | "try">("providers");
  const [showsAll, setShowsAll] = useState(false);
  const { tool, tools, view } = store;

  const answer = useAnswer(async () => {
    const { review, outputs } = await api.review(store.work, view.selected, showsAll);
    return { ...review, outputs, position: view.selected };
  }, [tools, view.selected, showsAll]);
  // An older review of the same tool is better than a blank, but that of another tool is not.
  const review = { ...answer, value: answer.value?.position === view.selected ? answer.value : undefined };

  useLayoutEffect(() => setAlert(""), [tools]);

  // Whoever leaves for another window may stop the command there, or delete the file.
  useLayoutEffect(() => {
    const check = () => backup.sync();
    const listening = new AbortController();
    for (const type of ["blur", "focus"]) addEventListener(type, check, { signal: listening.signal });
    return () => listening.abort();
  }, []);

  const failed = (outcome: string) => (error: unknown) =>
    setAlert(`${outcome} ${sentence(messageOf(error))}`);
  const restore = (source: DraftSource) =>
    session.restore(source).then(onReplace, failed("The draft was not opened."));
  const discard = () => session.discard().then(onReplace, failed("Nothing was discarded."));
  const reopen = () => session.reopen().then(onReplace, failed("Saved, but not opened again."));

  function reveal(found: Located, selected = view.selected) {
    store.show({ selected, part: found.part === "tool" ? view.part : found.part });
    focusSpot(found);
  }

  function add() {
    store.add();
    focusOn("#tool-name");
  }

  const { save, dialog } = useSaving(session, { setAlert, reveal, discard, reopen });

  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
      const key = event.key.toLowerCase();
      const within = (selector: string) => event.target instanceof Element && event.target.closest(selector);
      if (key !== "s" && !(["z", "y"].includes(key) && !within("dialog, [data-own-history]"))) return;
      event.preventDefault();
      if (document.querySelector("dialog")) return;
      if (key === "s") save();
      else travel(store, key === "y" || event.shiftKey ? "redo" : "undo");
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });

  return (
    <div class="app">
      <div class="top">
        <Header session={session} onSave={save} onOpen={(json) => restore({ json })} />
        <Banners session={session} onRestore={restore} onError={failed("Nothing was discarded.")} />
      </div>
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
            ["try", trials.running ? "Try it (running)" : "Try it"],
          ]}
          chosen={side}
          onChoose={setSide}
        />
        <div id="side" role="tabpanel" aria-labelledby={`side-${side}`}>
          {tool && side === "providers" && (
            <Providers
              store={store}
              tool={tool}
              part={view.part}
              review={review}
              showsAll={showsAll}
              onShowAll={setShowsAll}
              onReveal={reveal}
            />
          )}
          {tool && !tool.broken && side === "try" && <TryIt session={session} tool={tool} />}
        </div>
      </aside>
      {dialog}
      <Toasts store={store} alert={alert} onDismiss={() => setAlert("")} />
    </div>
  );
}
