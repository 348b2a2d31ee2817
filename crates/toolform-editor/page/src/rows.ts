// Finding and moving rows. A path lists positions among each row's properties, which its item follows.

import type { Field, Path } from "./api";

/** The row for each item of an array, or for the value of each other key of an object. */
export function itemOf(field: Field): Field | null {
  const isMap = field.kind === "object" && field.other_keys === "typed";
  return isMap || field.kind === "array" ? field.item : null;
}

export function rowsOf(field: Field): Field[] {
  const [properties, item] = [field.kind === "object" ? field.properties : [], itemOf(field)];
  return item ? [...properties, item] : properties;
}

export function hasPropertyAt(parent: Field | undefined, position: number): boolean {
  return parent?.kind === "object" && position < parent.properties.length;
}

export function rowAt(root: Field, path: Path): Field {
  return path.reduce((field, position) => rowsOf(field)[position] ?? field, root);
}

export function isSamePath(left: Path | undefined, right: Path): boolean {
  return left?.join() === right.join();
}

export function isWithin(path: Path, ancestor: Path): boolean {
  return isSamePath(path.slice(0, ancestor.length), ancestor);
}

/** How people speak of a row: `guests[].name`, or `prices.*` in a map. Empty for the root. */
export function rowName(root: Field, path: Path): string {
  let [field, name] = [root, ""];
  for (const position of path) {
    const [isItem, isProperty] = [field.kind === "array", hasPropertyAt(field, position)];
    field = rowsOf(field)[position] ?? field;
    name += isItem ? "[]" : `${name ? "." : ""}${isProperty ? field.name.trim() || "unnamed" : "*"}`;
  }
  return name;
}

/** An array that has its item takes further rows only inside that item. */
export function takesRow(field: Field): boolean {
  return field.kind === "object" || (field.kind === "array" && (!field.item || takesRow(field.item)));
}

/** Adds a row below `field`, and returns the path to it from there. */
export function addRow(field: Field, blank: Field): Path {
  const row = structuredClone(blank);
  if (field.kind === "object") {
    const taken = new Set(field.properties.map(({ name }) => name));
    let number = field.properties.length + 1;
    while (taken.has(`property_${number}`)) number++;
    return [field.properties.push({ ...row, name: `property_${number}` }) - 1];
  }
  if (field.item) return [0, ...addRow(field.item, blank)];
  field.item = row;
  return [0];
}

export function removeRow(root: Field, path: Path): void {
  const parent = rowAt(root, path.slice(0, -1));
  const position = path.at(-1) ?? 0;
  if (hasPropertyAt(parent, position)) parent.properties.splice(position, 1);
  else Object.assign(parent, { item: null }, parent.other_keys === "typed" && { other_keys: "unsaid" });
}

/** Puts the property at `from` in the place of the one at `to`. */
export function moveRow(root: Field, from: Path, to: Path): void {
  const [row, destination] = [rowAt(root, from), rowAt(root, to.slice(0, -1))];
  removeRow(root, from);
  destination.properties.splice(to.at(-1) ?? 0, 0, row);
}

/** The path from a row to the object that it is, or that it is a list of. */
function objectIn(field: Field): Path | null {
  if (field.kind === "object") return [];
  const below = field.kind === "array" && field.item && objectIn(field.item);
  return below ? [0, ...below] : null;
}

/** The place at the end of the nearest object above a property, among its neighbours. */
export function placeInside(root: Field, path: Path): Path | null {
  const parent = path.slice(0, -1);
  const before = rowAt(root, parent).properties.slice(0, path.at(-1));
  for (const [position, row] of [...before.entries()].reverse()) {
    const below = objectIn(row);
    if (below) return [...parent, position, ...below, rowAt(row, below).properties.length];
  }
  return null;
}

/** The place after the property that holds this one. */
export function placeOutside(root: Field, path: Path): Path | null {
  for (let depth = path.length - 2; depth >= 0; depth--) {
    const parent = path.slice(0, depth);
    const { kind, properties } = rowAt(root, parent);
    if (kind === "object") return [...parent, Math.min((path[depth] ?? 0) + 1, properties.length)];
  }
  return null;
}
