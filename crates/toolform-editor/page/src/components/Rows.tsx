// Manual mode: the tree of rows.

import { useState } from "preact/hooks";
import type { Field, Mistake, Path } from "../api";
import { focusRow } from "../focus";
import {
  addRow,
  hasPropertyAt,
  moveRow,
  placeInside,
  placeOutside,
  removeRow,
  rowAt,
  rowName,
  takesRow,
} from "../rows";
import type { Store } from "../store";
import { Example } from "./Example";
import { Icon } from "./Icon";
import { Row, type Tree } from "./Row";
import { Settings } from "./Settings";

interface Props {
  store: Store;
  root: Field;
  mistakes: Mistake[];
}

export function Rows({ store, root, mistakes }: Props) {
  const [opened, setOpened] = useState<Path | null>(null);
  const [dragged, setDragged] = useState<Path | null>(null);
  const [isPasting, setIsPasting] = useState(false);
  const { part } = store.view;
  const { kinds, blank_row } = store.opened;

  function edit(change: (root: Field) => void, field = "") {
    store.edit((tool) => {
      const schema = tool[part];
      if (schema?.mode === "manual") change(schema.root);
    }, field);
  }

  const tree: Tree = {
    kinds,
    mistakes,
    dragged,
    drag: setDragged,
    openSettings: setOpened,
    nameOf: (path) => rowName(root, path) || `the ${part}`,
    rootTitle: part === "input" ? "Arguments" : "Result",
    set: (path, values, isTyping) =>
      edit((draft) => Object.assign(rowAt(draft, path), values), isTyping ? `${part}/${path}` : ""),
    add(path) {
      let below: Path = [];
      edit((draft) => {
        below = addRow(rowAt(draft, path), blank_row);
      });
      focusRow([...path, ...below]);
    },
    move: (from, to) => edit((draft) => moveRow(draft, from, to)),
    nest(path, isInward) {
      const to = (isInward ? placeInside : placeOutside)(root, path);
      if (!to) return;
      tree.move(path, to);
      focusRow(to);
    },
    remove(path) {
      edit((draft) => removeRow(draft, path));
      store.announce(`Deleted ${tree.nameOf(path)}.`);
      const [parent, position] = [path.slice(0, -1), path.at(-1) ?? 0];
      focusRow(position > 0 ? [...parent, position - 1] : parent);
    },
  };

  return (
    <div class="rows">
      <ul aria-label={`Rows of the ${part}`}>
        <Row tree={tree} field={root} path={[]} />
      </ul>
      {takesRow(root) && (
        <button type="button" class="quiet add-row" onClick={() => tree.add([])}>
          <Icon name="plus" /> {root.kind === "object" ? "Add a property" : "Add a row"}
        </button>
      )}
      <button type="button" class="quiet add-row" onClick={() => setIsPasting(true)}>
        <Icon name="copy" /> From an example
      </button>
      {isPasting && (
        <Example
          root={root}
          onCancel={() => setIsPasting(false)}
          onAdd={(values) => {
            tree.set([], values);
            setIsPasting(false);
          }}
        />
      )}
      {opened && (
        <Settings
          name={tree.nameOf(opened)}
          field={rowAt(root, opened)}
          isProperty={
            opened.length > 0 && hasPropertyAt(rowAt(root, opened.slice(0, -1)), opened.at(-1) ?? 0)
          }
          opened={store.opened}
          onCancel={() => setOpened(null)}
          onSave={(field) => {
            tree.set(opened, field);
            setOpened(null);
          }}
        />
      )}
    </div>
  );
}
