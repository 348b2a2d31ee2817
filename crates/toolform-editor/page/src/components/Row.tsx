import { useId, useState } from "preact/hooks";
import { type Field, type Kind, type KindInfo, type Mistake, type Path, rowOf } from "../api";
import { focusRow } from "../focus";
import { hasPropertyAt, isSamePath, isWithin, rowsOf, takesRow } from "../rows";
import { count, sentence } from "../words";
import { Icon, IconButton } from "./Icon";
import { Prose } from "./Prose";

/** What a row needs of the tree that it is in. */
export interface Tree {
  kinds: KindInfo[];
  mistakes: Mistake[];
  rootTitle: string;
  dragged: Path | null;
  drag: (path: Path | null) => void;
  nameOf: (path: Path) => string;
  openSettings: (path: Path) => void;
  set: (path: Path, values: Partial<Field>, isTyping?: boolean) => void;
  add: (parent: Path) => void;
  move: (from: Path, to: Path) => void;
  /** Moves a property into the object above it, or out of its own. */
  nest: (path: Path, isInward: boolean) => void;
  remove: (path: Path) => void;
}

type Drop = "before" | "after" | "inside";

interface Props {
  tree: Tree;
  field: Field;
  path: Path;
  parent?: Field;
}

export function Row({ tree, field, path, parent }: Props) {
  const [drop, setDrop] = useState<Drop | undefined>();
  const mistakesId = useId();
  const name = tree.nameOf(path);
  const [above, position] = [path.slice(0, -1), path.at(-1) ?? 0];
  const isProperty = parent !== undefined && hasPropertyAt(parent, position);
  const mistakes = tree.mistakes.filter(({ spot }) => isSamePath(rowOf(spot), path));
  const { dragged } = tree;

  /** An empty object has no row to drop onto, so its own takes the drop, but for its edges. */
  function dropAt({ currentTarget, clientY }: DragEvent & { currentTarget: HTMLElement }): Drop | undefined {
    if (!dragged || isWithin(path, dragged)) return;
    const { top, height } = (currentTarget.firstElementChild ?? currentTarget).getBoundingClientRect();
    const isAtEdge = isProperty && Math.abs(clientY - top - height / 2) > height / 4;
    if (field.kind === "object" && field.properties.length === 0 && !isAtEdge) return "inside";
    if (!isProperty) return;
    return isSamePath(dragged.slice(0, -1), above) && (dragged.at(-1) ?? 0) < position ? "after" : "before";
  }

  function shift(step: number, control?: string) {
    if (!isProperty || !parent.properties[position + step]) return;
    tree.move(path, [...above, position + step]);
    focusRow([...above, position + step], control);
  }

  function onNameKey(event: KeyboardEvent) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    // Without Shift, these keys go through the browser's history.
    const isSideways = ["ArrowLeft", "ArrowRight"].includes(event.key) && event.shiftKey;
    if (step && event.altKey) shift(step);
    else if (isSideways && event.altKey) tree.nest(path, event.key === "ArrowRight");
    else if (event.key === "Enter" && !event.isComposing) tree.add(above);
    else return;
    event.preventDefault();
  }

  return (
    <li
      onDragOver={(event) => {
        event.stopPropagation();
        const place = dropAt(event);
        if (place) event.preventDefault();
        setDrop(place);
      }}
      onDragLeave={() => setDrop(undefined)}
      onDrop={(event) => {
        event.stopPropagation();
        event.preventDefault();
        const place = dropAt(event);
        if (dragged && place) tree.move(dragged, place === "inside" ? [...path, 0] : path);
        setDrop(undefined);
        tree.drag(null);
      }}
      data-drop={dragged ? drop : undefined}
    >
      <div class="row" data-row={path.join(".")}>
        <span
          class="grip"
          aria-hidden="true"
          draggable={isProperty}
          onDragStart={(event) => {
            event.dataTransfer?.setData("application/x-toolform-row", name);
            event.dataTransfer?.setDragImage(event.currentTarget.parentElement ?? event.currentTarget, 0, 0);
            tree.drag(path);
          }}
          onDragEnd={() => tree.drag(null)}
        >
          {isProperty && <Icon name="grip" />}
        </span>
        <select
          class={`kind kind-${field.kind}`}
          aria-label={`Type of ${name}`}
          data-lead={isProperty ? undefined : true}
          value={field.kind}
          onChange={(event) => tree.set(path, { kind: event.currentTarget.value as Kind })}
        >
          {tree.kinds.map(({ kind }) => (
            <option key={kind}>{kind}</option>
          ))}
        </select>
        {isProperty ? (
          <input
            class="name mono"
            aria-label="Property name"
            aria-invalid={mistakes.some(({ control }) => control === "name")}
            aria-describedby={mistakes.length > 0 ? mistakesId : undefined}
            placeholder="name"
            spellcheck={false}
            autocomplete="off"
            data-lead
            value={field.name}
            onInput={(event) => tree.set(path, { name: event.currentTarget.value }, true)}
            onKeyDown={onNameKey}
          />
        ) : (
          <span class="name fixed">
            {parent ? (parent.kind === "array" ? "each item" : "each other key") : tree.rootTitle}
          </span>
        )}
        <Summary field={field} isProperty={isProperty} kinds={tree.kinds} />
        <span class="row-end">
          <span class="row-actions">
            <button type="button" aria-label={`Settings of ${name}`} onClick={() => tree.openSettings(path)}>
              <Icon name="settings" /> <span>Settings</span>
            </button>
            {isProperty && (
              <>
                <IconButton
                  icon="up"
                  label={`Move ${name} up`}
                  data-up
                  aria-disabled={position === 0}
                  onClick={() => shift(-1, "[data-up]")}
                />
                <IconButton
                  icon="down"
                  label={`Move ${name} down`}
                  data-down
                  aria-disabled={position === parent.properties.length - 1}
                  onClick={() => shift(1, "[data-down]")}
                />
              </>
            )}
            {parent && <IconButton icon="trash" label={`Delete ${name}`} onClick={() => tree.remove(path)} />}
          </span>
          {takesRow(field) && (
            <IconButton icon="plus" label={`Add a row to ${name}`} onClick={() => tree.add(path)} />
          )}
        </span>
      </div>
      {mistakes.length > 0 && (
        <p id={mistakesId} class="mistake" role="alert">
          <Prose text={mistakes.map(({ message }) => sentence(message)).join(" ")} />
        </p>
      )}
      {rowsOf(field).length > 0 && (
        <ul>
          {rowsOf(field).map((row, at) => (
            <Row key={at} tree={tree} field={row} path={[...path, at]} parent={field} />
          ))}
        </ul>
      )}
    </li>
  );
}

/** What is set, at a glance. */
function Summary({ field, isProperty, kinds }: { field: Field; isProperty: boolean; kinds: KindInfo[] }) {
  const info = kinds.find(({ kind }) => kind === field.kind);
  const set = info?.settings.filter(({ keyword }) => field.settings[keyword]) ?? [];
  const rules = set.filter(({ is_under_more }) => !is_under_more);
  const tags = [
    field.kind === "number" && field.whole && "whole",
    field.nullable && "or null",
    info?.allowed && field.allowed.length > 0 && count(field.allowed.length, "value"),
    field.kind === "array" && !field.item && "any items",
    field.kind === "array" && field.unique && "unique",
    field.kind === "object" && field.other_keys === "none" && "no other keys",
    field.kind === "object" && field.other_keys === "any" && "any other keys",
    field.kind === "string" && field.settings.format,
    field.settings.default && "default",
    rules.length > 0 && count(rules.length, "rule"),
  ];
  const details = set.map(({ keyword, label }) => `${label}: ${field.settings[keyword]}`);
  return (
    <span class="summary" title={[field.description, ...details].join("\n").trim()}>
      {isProperty && field.required && <span class="tag required">required</span>}
      {tags.filter(Boolean).map((tag) => (
        <span key={tag} class="tag">
          {tag}
        </span>
      ))}
      <span class="gist">{field.description}</span>
    </span>
  );
}
