// The dialog that makes rows from an example of a value.

import { useState } from "preact/hooks";
import { api, type Field } from "../api";
import { messageOf } from "../hooks";
import { rowsOf } from "../rows";
import { isSame } from "../store";
import { Dialog } from "./Dialog";
import { Prose } from "./Prose";

interface Props {
  root: Field;
  /** Gets what is to change in the root. */
  onAdd: (values: Partial<Field>) => void;
  onCancel: () => void;
}

const hasKeys = (made: Field): boolean => made.properties.length > 0 || (!!made.item && hasKeys(made.item));

/** `row`, with a row for each key of `made` that has none, at any depth. */
function merged(row: Field, made: Field): Field {
  if (!hasKeys(made)) return row;
  if (row.kind !== made.kind) {
    const where = row.name ? `\`${row.name}\`` : "an item";
    throw new Error(`the example has an ${made.kind} for ${where}, whose row has the type ${row.kind}`);
  }
  if (made.item) return { ...row, item: row.item ? merged(row.item, made.item) : made.item };
  const added = new Map(made.properties.map((property) => [property.name, property]));
  const kept = row.properties.map((property) => {
    const namesake = added.get(property.name);
    added.delete(property.name);
    return namesake ? merged(property, namesake) : property;
  });
  return { ...row, properties: [...kept, ...added.values()] };
}

/** The rows that are there always keep their settings. */
function additions(root: Field, made: Field): Partial<Field> {
  if (root.kind === made.kind && (root.kind === "object" || (root.item && hasKeys(made)))) {
    const next = merged(root, made);
    if (isSame(next, root)) throw new Error("the example has no key that lacks a row");
    return next;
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
