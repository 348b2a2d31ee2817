// The dialog for one row. It works on a copy, which only Save hands back.

import { useRef, useState } from "preact/hooks";
import { api, type Fault, type Field, type Kind, type KindInfo, type Opened, type OtherKeys } from "../api";
import { useAnswer } from "../hooks";
import { itemOf } from "../rows";
import { Allowed, Check, Typed } from "./Controls";
import { Dialog } from "./Dialog";
import { Icon } from "./Icon";

interface Props {
  name: string;
  field: Field;
  isProperty: boolean;
  opened: Opened;
  onSave: (field: Field) => void;
  onCancel: () => void;
}

/** The faults that the dialog has a control for. The others show at their rows. */
async function faultsOf(field: Field): Promise<Fault[]> {
  const isOfItem = ({ row, control }: Fault) =>
    field.kind === "array" && row.length === 1 && control !== "default";
  const faults = await api.faults(field);
  return faults.filter(
    (fault) => !["name", "kind"].includes(fault.control) && (fault.row.length === 0 || isOfItem(fault)),
  );
}

export function Settings({ name, field: original, isProperty, opened, onSave, onCancel }: Props) {
  const [field, setField] = useState(original);
  const set = (values: Partial<Field>) => setField((old) => ({ ...old, ...values }));
  const answer = useAnswer(() => faultsOf(field), [field]);
  const faultsAt = (depth: number) => answer.value?.filter(({ row }) => row.length === depth) ?? [];
  const { kinds } = opened;
  const { item } = field;

  // The item's rows outlive a choice that has no use for them, so that it can be taken back.
  const lastItem = useRef(opened.blank_row);
  if (item) lastItem.current = item;
  const itemAs = (kind: Kind) => ({ ...lastItem.current, kind });

  async function submit() {
    // What is on show may be a keystroke behind.
    const latest = await faultsOf(field).catch(() => null);
    // With no server they are taken unchecked, so that they can be downloaded.
    if (!latest?.length) onSave(field);
  }

  const save = (
    <button type="submit" class="primary" disabled={!answer.isStale && Boolean(answer.value?.length)}>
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
      <Rules field={field} kinds={kinds} faults={faultsAt(0)} set={set} />
      {field.kind === "array" && (
        <fieldset class="each">
          <legend>Each item</legend>
          <label class="field">
            <span>Item type</span>
            <select
              value={item?.kind ?? ""}
              onChange={({ currentTarget: { value } }) => set({ item: value ? itemAs(value as Kind) : null })}
            >
              <option value="">anything</option>
              {kinds.map(({ kind }) => (
                <option key={kind}>{kind}</option>
              ))}
            </select>
          </label>
          {item && (
            <Rules
              field={item}
              kinds={kinds}
              faults={faultsAt(1)}
              set={(values) => set({ item: { ...item, ...values } })}
              leadsWithValues
            />
          )}
        </fieldset>
      )}
      <More field={field} kinds={kinds} faults={faultsAt(0)} set={set} itemAs={itemAs} />
      {answer.error && <p class="mistake">{answer.error}</p>}
    </Dialog>
  );
}

interface SectionProps {
  field: Field;
  kinds: KindInfo[];
  faults: Fault[];
  set: (values: Partial<Field>) => void;
}

/** The main settings that the library lists for the row's type. */
function Rules({ kinds, leadsWithValues, ...props }: SectionProps & { leadsWithValues?: boolean }) {
  const { field, faults, set } = props;
  const info = kinds.find(({ kind }) => kind === field.kind);
  const allowed = info?.allowed && (
    <Allowed
      values={field.allowed}
      fault={faults.find(({ control }) => control === "allowed")}
      onChange={(allowed) => set({ allowed })}
    />
  );
  return (
    <div class="rules">
      {leadsWithValues && allowed}
      {field.kind === "number" && (
        <Check label="Whole numbers only" checked={field.whole} onChange={(whole) => set({ whole })} />
      )}
      {info?.settings
        .filter(({ is_under_more }) => !is_under_more)
        .map((setting) => (
          <Typed key={setting.keyword} info={setting} {...props} />
        ))}
      {!leadsWithValues && allowed}
    </div>
  );
}

const OTHER_KEYS: [OtherKeys, string][] = [
  ["unsaid", "not said"],
  ["none", "none"],
  ["any", "any"],
];

function More({ kinds, itemAs, ...props }: SectionProps & { itemAs: (kind: Kind) => Field }) {
  const { field, faults, set } = props;
  const [isOpen, setIsOpen] = useState(false);
  const info = kinds.find(({ kind }) => kind === field.kind);
  const settings = info?.settings.filter(({ is_under_more }) => is_under_more) ?? [];
  const hasFault = faults.some(({ control }) => settings.some(({ keyword }) => keyword === control));
  const inUse = [
    ...settings.map(({ keyword, label }) => field.settings[keyword] && label),
    field.kind === "array" && field.unique && "Unique items",
    field.kind === "object" && field.other_keys !== "unsaid" && "Other keys",
  ].filter(Boolean);

  function chooseOtherKeys(choice: string) {
    const [other_keys] = OTHER_KEYS.find(([value]) => value === choice) ?? [];
    set(other_keys ? { other_keys, item: null } : { other_keys: "typed", item: itemAs(choice as Kind) });
  }

  return (
    <details
      class="more"
      open={isOpen || hasFault}
      onToggle={({ currentTarget }) => {
        setIsOpen(currentTarget.open);
        if (currentTarget.open) currentTarget.scrollIntoView({ block: "nearest" });
      }}
    >
      <summary>
        <Icon name="chevron" /> More <span class="hint">{inUse.join(", ")}</span>
      </summary>
      <div class="rules">
        {settings.map((setting) => (
          <Typed key={setting.keyword} info={setting} {...props} />
        ))}
        {field.kind === "array" && (
          <Check label="Unique items" checked={field.unique} onChange={(unique) => set({ unique })} />
        )}
        {field.kind === "object" && (
          <label class="field">
            <span>Other keys</span>
            <select
              value={itemOf(field)?.kind ?? field.other_keys}
              onChange={(event) => chooseOtherKeys(event.currentTarget.value)}
            >
              {OTHER_KEYS.map(([value, label]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
              {kinds.map(({ kind }) => (
                <option key={kind} value={kind}>
                  {kind} values
                </option>
              ))}
            </select>
          </label>
        )}
      </div>
    </details>
  );
}
