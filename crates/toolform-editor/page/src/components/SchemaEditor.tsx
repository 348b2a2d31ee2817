import { useState } from "preact/hooks";
import { api, type Conversion, type SchemaDraft } from "../api";
import { CodeEditor } from "../code/CodeEditor";
import { focusOn } from "../focus";
import { messageOf } from "../hooks";
import { count, sentence } from "../words";
import { Dialog } from "./Dialog";
import { Icon, IconButton } from "./Icon";
import { Place } from "./Place";
import { Prose } from "./Prose";
import { Rows } from "./Rows";
import { Tabs } from "./Tabs";
import type { EditorProps } from "./ToolEditor";

export function SchemaEditor({ store, tool, review, onReveal, onError }: EditorProps) {
  const { part, selected } = store.view;
  const schema = tool[part];
  const [pending, setPending] = useState<Conversion | null>(null);
  const mistakes = review.value?.mistakes.filter((mistake) => mistake.part === part) ?? [];
  const remarks = review.value?.remarks.filter((remark) => remark.part === part) ?? [];

  function replace(next: SchemaDraft | null, field = "") {
    setPending(null);
    store.edit((draft) => Object.assign(draft, { [part]: next }), field);
  }

  async function switchMode(from: SchemaDraft) {
    // The answer is only good for the schema that was asked about.
    const isCurrent = () => store.tool?.[store.view.part] === from;
    if (from.mode === "manual") {
      const text = await api.toJson(store.work, selected, from.root);
      if (isCurrent()) replace({ mode: "json", text });
      return;
    }
    const conversion = await api.toManual(store.work, selected, part, from.text);
    if (!isCurrent()) return;
    if (conversion.removals.length + conversion.inlined.length > 0) setPending(conversion);
    else replace({ mode: "manual", root: conversion.root });
  }

  function choose(mode: SchemaDraft["mode"]) {
    onError("");
    if (!schema || schema.mode === mode) return;
    switchMode(schema).catch((error) => onError(`The mode cannot change yet. ${sentence(messageOf(error))}`));
  }

  function setOutput(next: SchemaDraft | null) {
    replace(next);
    if (!next) store.announce("Deleted the output schema.");
    focusOn("#schema-output");
  }

  return (
    <section class="card" aria-label="Schemas">
      <div class="card-head">
        <Tabs
          label="Schema"
          panel="schema"
          tabs={[
            ["input", "Input"],
            ["output", "Output"],
          ]}
          chosen={part}
          onChoose={(chosen) => store.show({ part: chosen })}
        />
        {schema && part === "output" && (
          <IconButton icon="trash" label="Remove the output schema" onClick={() => setOutput(null)} />
        )}
        {schema && (
          <fieldset class="segments" aria-label="Mode">
            <button type="button" aria-pressed={schema.mode === "manual"} onClick={() => choose("manual")}>
              Manual
            </button>
            <button type="button" aria-pressed={schema.mode === "json"} onClick={() => choose("json")}>
              JSON
            </button>
          </fieldset>
        )}
      </div>
      <div id="schema" role="tabpanel" aria-labelledby={`schema-${part}`} key={`${selected}/${part}`}>
        {!schema && (
          <div class="empty">
            <p>With an output schema, every result of this tool is checked before the model sees it.</p>
            <button type="button" onClick={() => setOutput(store.opened.blank_tool.input)}>
              <Icon name="plus" /> Add an output schema
            </button>
          </div>
        )}
        {schema?.mode === "manual" && <Rows store={store} root={schema.root} mistakes={mistakes} />}
        {schema?.mode === "json" && (
          <>
            <CodeEditor
              label={`The ${part} schema as JSON`}
              text={schema.text}
              onInput={(text) => replace({ mode: "json", text }, part)}
              marks={review.isStale ? undefined : [...mistakes, ...remarks]}
              keywords={store.opened.keywords}
            />
            <div class="code-mistakes" role="status">
              {mistakes.map((mistake) => (
                <p key={mistake.message} class="mistake">
                  <Place tool={tool} found={mistake} onReveal={onReveal} /> <Prose text={mistake.message} />
                </p>
              ))}
            </div>
          </>
        )}
      </div>
      {pending && (
        <Removals
          conversion={pending}
          onConfirm={() => replace({ mode: "manual", root: pending.root })}
          onCancel={() => setPending(null)}
        />
      )}
    </section>
  );
}

interface RemovalsProps {
  conversion: Conversion;
  onConfirm: () => void;
  onCancel: () => void;
}

function Removals({ conversion: { removals, inlined }, onConfirm, onCancel }: RemovalsProps) {
  const removes = removals.length > 0;
  const confirm = (
    <button type="button" class={removes ? "danger" : "primary"} onClick={onConfirm}>
      {removes ? "Remove and switch" : "Switch"}
    </button>
  );
  return (
    <Dialog title="Switch to Manual mode?" actions={confirm} onCancel={onCancel}>
      {removes && (
        <>
          <p>
            Manual mode cannot show everything in this schema. {count(removals.length, "keyword")} would go or
            change:
          </p>
          <ul class="boxed removals" aria-label="Removals" tabIndex={0}>
            {removals.map(({ pointer, keyword, rows, reason, properties }) => (
              <li key={pointer}>
                <strong class="mono">{keyword}</strong> on <Names names={rows} empty="the schema itself" />
                <span class="hint">{sentence(reason)}</span>
                {properties.length > 0 && (
                  <span class="hint">
                    The properties in it go too: <Names names={properties} empty='""' />.
                  </span>
                )}
                <span class="hint mono">#{pointer}</span>
              </li>
            ))}
          </ul>
        </>
      )}
      {inlined.length > 0 && (
        <p>
          Each use of <code>{inlined.join(", ")}</code> becomes a copy, which you then edit on its own.
        </p>
      )}
    </Dialog>
  );
}

const MOST_NAMES = 30;

function Names({ names, empty }: { names: string[]; empty: string }) {
  return (
    <>
      {names
        .slice(0, MOST_NAMES)
        .map((name, at) => [at > 0 && ", ", name ? <code key={name}>{name}</code> : empty])}
      {names.length > MOST_NAMES && ` and ${names.length - MOST_NAMES} more`}
    </>
  );
}
