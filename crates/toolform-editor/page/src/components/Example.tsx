// The dialog that makes rows from an example of a value.

import { useState } from "preact/hooks";
import { api, type Field } from "../api";
import { messageOf } from "../hooks";
import { rowsOf } from "../rows";
import { Dialog } from "./Dialog";
import { Prose } from "./Prose";

interface Props {
  root: Field;
  /** Gets what is to change in the root. */
  onAdd: (values: Partial<Field>) => void;
  onCancel: () => void;
}

/** The rows that are there always stay as they are. */
function additions(root: Field, made: Field): Partial<Field> {
  if (root.kind === "object" && made.kind === "object") {
    const taken = new Set(root.properties.map(({ name }) => name));
    const added = made.properties.filter(({ name }) => !taken.has(name));
    if (added.length === 0) throw new Error("the example has no key that lacks a row");
    return { properties: [...root.properties, ...added] };
  }
  if (rowsOf(root).length > 0) {
    throw new Error(
      root.kind === "object"
        ? "paste an object, as these rows describe one"
        : "delete the row for each item first, and the example will take its place",
    );
  }
  const { kind, whole, properties, item } = made;
  return { kind, whole, properties, item };
}

export function Example({ root, onAdd, onCancel }: Props) {
  const [text, setText] = useState("");
  const [mistake, setMistake] = useState("");

  function submit() {
    api
      .fromExample(text)
      .then((made) => onAdd(additions(root, made)))
      .catch((error) => setMistake(messageOf(error)));
  }

  const add = (
    <button type="submit" class="primary">
      Add rows
    </button>
  );
  return (
    <Dialog title="Rows from an example" actions={add} onSubmit={submit} onCancel={onCancel}>
      <label class="field">
        <span>Example, as JSON</span>
        <textarea
          class="mono example"
          spellcheck={false}
          placeholder={'{"city": "Oslo", "nights": 2, "guests": [{"name": "Kim"}]}'}
          aria-invalid={mistake !== ""}
          value={text}
          onInput={(event) => {
            setText(event.currentTarget.value);
            setMistake("");
          }}
        />
      </label>
      {mistake && (
        <p class="mistake" role="alert">
          <Prose text={mistake} />
        </p>
      )}
      <p class="hint">Each key that has no row yet gets one. The rows that you have stay as they are.</p>
    </Dialog>
  );
}
