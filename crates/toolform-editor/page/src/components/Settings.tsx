// The dialog for one row. It works on a copy, which only Save hands back.

import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { api, type Fault, type Field, type Kind, type KindInfo, type Opened, type Setting } from "../api";
import { useAnswer } from "../hooks";
import { Dialog } from "./Dialog";
import { Icon, IconButton } from "./Icon";
import { Prose } from "./Prose";

interface Props {
  name: string;
  field: Field;
  isProperty: boolean;
  opened: Opened;
  onSave: (field: Field) => void;
  onCancel: () => void;
}

/** The faults of a row and of its item. Rows further down have their own dialogs. */
function faultsOf(field: Field): Promise<Fault[]> {
  const item = field.item && { ...field.item, properties: [], item: null };
  return api.faults({ ...field, properties: [], item });
}

export function Settings({ name, field: original, isProperty, opened, onSave, onCancel }: Props) {
  const [field, setField] = useState(original);
  const set = (values: Partial<Field>) => setField((old) => ({ ...old, ...values }));
  const answer = useAnswer(() => faultsOf(field), [field]);
  const faults = answer.value ?? [];
  const { item } = field;

  async function submit() {
    // What is on show may be a keystroke behind.
    const latest = await faultsOf(field).catch(() => null);
    // With no server they are taken unchecked, so that they can be downloaded.
    if (!latest?.length) onSave(field);
  }

  const save = (
    <button type="submit" class="primary" disabled={!answer.isStale && faults.length > 0}>
      Save
    </button>
  );
  const title = (
    <>
      Settings of <span class="mono">{name}</span> <span class={`kind kind-${field.kind}`}>{field.kind}</span>
    </>
  );
  return (
    <Dialog title={title} actions={save} onSubmit={submit} onCancel={onCancel}>
      <label class="field">
        <span>Description</span>
        <textarea
          placeholder="Shown to the model"
          value={field.description}
          onInput={(event) => set({ description: event.currentTarget.value })}
        />
      </label>
      <div class="checks">
        {isProperty && (
          <Check label="Required" checked={field.required} onChange={(required) => set({ required })} />
        )}
        <Check label="Allow null" checked={field.nullable} onChange={(nullable) => set({ nullable })} />
      </div>
      <Rules
        field={field}
        kinds={opened.kinds}
        faults={faults.filter(({ row }) => row.length === 0)}
        set={set}
      />
      {field.kind === "array" && (
        <fieldset class="each">
          <legend>Each item</legend>
          <label class="field">
            <span>Item type</span>
            <select
              value={item?.kind ?? ""}
              onChange={({ currentTarget: { value } }) =>
                set({ item: value ? { ...(item ?? opened.blank_row), kind: value as Kind } : null })
              }
            >
              <option value="">anything</option>
              {opened.kinds.map(({ kind }) => (
                <option key={kind}>{kind}</option>
              ))}
            </select>
          </label>
          {item && (
            <Rules
              field={item}
              kinds={opened.kinds}
              faults={faults.filter(({ row }) => row.length === 1)}
              set={(values) => set({ item: { ...item, ...values } })}
            />
          )}
        </fieldset>
      )}
      {answer.error && <p class="mistake">{answer.error}</p>}
    </Dialog>
  );
}

function Check({
  label,
  checked,
  onChange,
}: {
  label: string;
  checked: boolean;
  onChange: (on: boolean) => void;
}) {
  return (
    <label class="check">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      {label}
    </label>
  );
}

interface RulesProps {
  field: Field;
  kinds: KindInfo[];
  faults: Fault[];
  set: (values: Partial<Field>) => void;
}

/** The settings that the library lists for the row's type. */
function Rules({ field, kinds, faults, set }: RulesProps) {
  const info = kinds.find(({ kind }) => kind === field.kind);
  const faultAt = (wanted: string) => faults.find(({ control }) => control === wanted);

  function type(keyword: Setting, text: string) {
    const { [keyword]: _, ...others } = field.settings;
    set({ settings: text ? { ...field.settings, [keyword]: text } : others });
  }

  return (
    <div class="rules">
      {field.kind === "number" && (
        <Check label="Whole numbers only" checked={field.whole} onChange={(whole) => set({ whole })} />
      )}
      {info?.settings.map(({ keyword, label }) => (
        <Labelled key={keyword} label={label} name={keyword} fault={faultAt(keyword)}>
          {(attributes) => (
            <input
              {...attributes}
              value={field.settings[keyword] ?? ""}
              onInput={(event) => type(keyword, event.currentTarget.value)}
            />
          )}
        </Labelled>
      ))}
      {info?.allowed && (
        <Allowed values={field.allowed} fault={faultAt("allowed")} onChange={(allowed) => set({ allowed })} />
      )}
    </div>
  );
}

interface LabelledProps {
  label: string;
  name: string;
  fault?: Fault;
  children: (attributes: Record<string, string | boolean | undefined>) => ComponentChildren;
}

function Labelled({ label, name, fault, children }: LabelledProps) {
  const id = useId();
  const described = { "aria-invalid": fault !== undefined, "aria-describedby": fault && `${id}-fault` };
  return (
    <div class="field" data-setting={name}>
      <label for={id}>{label}</label>
      {children({ id, class: "mono", spellcheck: false, autocomplete: "off", ...described })}
      {fault && (
        <p id={`${id}-fault`} class="mistake" role="alert">
          <Prose text={fault.message} />
        </p>
      )}
    </div>
  );
}

interface AllowedProps {
  values: string[];
  fault?: Fault;
  onChange: (values: string[]) => void;
}

/** What is being typed already counts as the last value, so that Save cannot leave it behind. */
function Allowed({ values, fault, onChange }: AllowedProps) {
  const [typed, setTyped] = useState("");
  const settled = typed ? values.slice(0, -1) : values;

  function type(text: string) {
    setTyped(text);
    onChange(text ? [...settled, text] : settled);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.isComposing || !typed) return;
    event.preventDefault();
    setTyped("");
  }

  return (
    <Labelled label="Allowed values" name="allowed" fault={fault}>
      {(attributes) => (
        <>
          <div class="adder">
            <input
              {...attributes}
              placeholder="Type a value and press Enter"
              value={typed}
              onInput={(event) => type(event.currentTarget.value)}
              onKeyDown={onKeyDown}
            />
            <button type="button" onClick={() => setTyped("")}>
              <Icon name="plus" /> Add
            </button>
          </div>
          <ul class="chips">
            {settled.map((value, at) => (
              <li key={at}>
                <span class="mono">{value || '""'}</span>
                <IconButton
                  icon="close"
                  label={`Remove ${value}`}
                  onClick={() => onChange(values.toSpliced(at, 1))}
                />
              </li>
            ))}
          </ul>
        </>
      )}
    </Labelled>
  );
}
