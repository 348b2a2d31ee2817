// The work in progress: the tools, and their history.

import type { Edit, Form, LastSave, Opened, SchemaPart, ToolDraft, Work } from "./api";

/** Keystrokes in one field that are closer together than this are undone as one. */
const TYPING_MS = 1000;
const MOST_UNDOS = 500;

export interface View {
  selected: number;
  part: SchemaPart;
}

interface Step {
  tools: ToolDraft[];
  /** Where the change to or from these tools was made. */
  view: View;
}

export function isSame(left: unknown, right: unknown): boolean {
  return left === right || JSON.stringify(left) === JSON.stringify(right);
}

export class Store {
  tools: ToolDraft[];
  view: View = { selected: 0, part: "input" };
  saved: LastSave;
  /** Says what the last change deleted, for as long as Undo would bring that back. */
  notice = "";
  onChange = () => {};

  private past: Step[] = [];
  private future: Step[] = [];
  private typing = { field: "", at: 0 };
  private readonly compacted = new WeakMap<ToolDraft, Edit>();
  private readonly firstVersions = new WeakMap<ToolDraft, ToolDraft>();

  constructor(
    readonly opened: Opened,
    unsaved?: { edits: Edit[]; saved: LastSave },
  ) {
    const expand = (edit: Edit) => (typeof edit === "number" ? (opened.tools[edit] ?? []) : edit);
    this.tools = unsaved?.edits.flatMap(expand) ?? opened.tools;
    this.saved = unsaved?.saved ?? { revision: opened.base, edits: this.edits, form: "own" };
  }

  get tool(): ToolDraft | undefined {
    return this.tools[this.view.selected];
  }

  get edits(): Edit[] {
    return this.tools.map((tool) => this.compact(tool));
  }

  get work(): Work {
    return { base: this.opened.base, edits: this.edits };
  }

  get isDirty(): boolean {
    return !isSame(this.edits, this.saved.edits);
  }

  /** For each tool, whether it has unsaved changes. */
  get changed(): boolean[] {
    const saved = new Set(this.saved.edits.map((edit) => JSON.stringify(edit)));
    return this.edits.map((edit) => !saved.has(JSON.stringify(edit)));
  }

  get canUndo(): boolean {
    return this.past.length > 0;
  }

  get canRedo(): boolean {
    return this.future.length > 0;
  }

  /** Stands for a tool through all edits to it. A duplicate is another tool. */
  firstVersion(tool: ToolDraft): ToolDraft {
    return this.firstVersions.get(tool) ?? tool;
  }

  show(view: Partial<View>): void {
    this.view = { ...this.view, ...view };
    this.typing.field = "";
    this.onChange();
  }

  /** Changes a copy of the selected tool. `field` names the control, if it is being typed in. */
  edit(change: (tool: ToolDraft) => void, field = ""): void {
    if (!this.tool) return;
    const tool = structuredClone(this.tool);
    change(tool);
    if (isSame(tool, this.tool)) return;
    this.firstVersions.set(tool, this.firstVersion(this.tool));
    this.commit(this.tools.with(this.view.selected, tool), this.view, field);
  }

  add(): void {
    const tool = { ...this.opened.blank_tool, name: this.freeName("new_tool") };
    this.commit([...this.tools, tool], { selected: this.tools.length, part: "input" });
  }

  duplicate(): void {
    if (!this.tool) return;
    const copy = { ...this.tool, name: this.freeName(`${this.tool.name}_copy`) };
    const selected = this.view.selected + 1;
    this.commit(this.tools.toSpliced(selected, 0, copy), { ...this.view, selected });
  }

  remove(): void {
    const name = this.tool?.name || "unnamed";
    this.commit(this.tools.toSpliced(this.view.selected, 1), this.view);
    this.announce(`Deleted the tool ${name}.`);
  }

  announce(notice: string): void {
    this.notice = notice;
    this.onChange();
  }

  undo(): void {
    this.travel(this.past, this.future);
  }

  redo(): void {
    this.travel(this.future, this.past);
  }

  markSaved(revision: string, { edits }: Work, form: Form): void {
    this.saved = { revision, edits, form };
    this.opened.exists = true;
    this.typing.field = "";
    this.onChange();
  }

  private commit(tools: ToolDraft[], view: View, field = ""): void {
    const at = Date.now();
    const isSameRun = field !== "" && field === this.typing.field && at - this.typing.at < TYPING_MS;
    if (!isSameRun) this.past = [...this.past.slice(-MOST_UNDOS), { tools: this.tools, view }];
    this.typing = { field, at };
    this.future = [];
    this.arrive({ tools, view });
  }

  private travel(from: Step[], to: Step[]): void {
    const step = from.pop();
    if (!step) return;
    to.push({ tools: this.tools, view: step.view });
    this.typing.field = "";
    this.arrive(step);
  }

  private arrive({ tools, view }: Step): void {
    this.tools = tools;
    this.notice = "";
    this.view = { ...view, selected: Math.max(0, Math.min(view.selected, tools.length - 1)) };
    this.onChange();
  }

  private compact(tool: ToolDraft): Edit {
    const { origin } = tool;
    const isKept = () => isSame(tool, this.opened.tools[origin ?? -1]);
    const edit = this.compacted.get(tool) ?? (origin !== null && isKept() ? origin : tool);
    this.compacted.set(tool, edit);
    return edit;
  }

  private freeName(stem: string): string {
    const taken = new Set(this.tools.map((tool) => tool.name));
    let name = stem;
    for (let number = 2; taken.has(name); number++) name = `${stem}_${number}`;
    return name;
  }
}
