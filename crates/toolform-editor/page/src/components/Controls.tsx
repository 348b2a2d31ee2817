// The labelled controls of the Settings dialog.

import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Fault, Field, SettingInfo } from "../api";
import { Icon, IconButton } from "./Icon";
import { Prose } from "./Prose";

interface CheckProps {
  label: string;
  checked: boolean;
  onChange: (on: boolean) => void;
}

export function Check({ label, checked, onChange }: CheckProps) {
  return (
    <label class="check">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      {label}
    </label>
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
  const alert = useRef<HTMLParagraphElement>(null);
  const described = { "aria-invalid": fault !== undefined, "aria-describedby": fault && `${id}-fault` };
  // It is why Save is off, so it must not be below the fold.
  useLayoutEffect(() => {
    alert.current?.scrollIntoView({ block: "nearest" });
  }, [fault?.message]);
  return (
    <div class="field" data-setting={name}>
      <label for={id}>{label}</label>
      {children({ id, class: "mono", spellcheck: false, autocomplete: "off", ...described })}
      {fault && (
        <p ref={alert} id={`${id}-fault`} class="mistake" role="alert">
          <Prose text={fault.message} />
        </p>
      )}
    </div>
  );
}

interface TypedProps {
  info: SettingInfo;
  field: Field;
  faults: Fault[];
  set: (values: Partial<Field>) => void;
}

/** A setting that is typed in. */
export function Typed({ info: { keyword, label, values }, field, faults, set }: TypedProps) {
  const list = useId();

  function type(text: string) {
    const { [keyword]: _, ...others } = field.settings;
    set({ settings: text ? { ...field.settings, [keyword]: text } : others });
  }

  return (
    <Labelled label={label} name={keyword} fault={faults.find(({ control }) => control === keyword)}>
      {(attributes) => (
        <>
          <input
            {...attributes}
            list={values.length > 0 ? list : undefined}
            value={field.settings[keyword] ?? ""}
            onInput={(event) => type(event.currentTarget.value)}
          />
          <datalist id={list}>
            {values.map((value) => (
              <option key={value} value={value} />
            ))}
          </datalist>
        </>
      )}
    </Labelled>
  );
}

interface AllowedProps {
  values: string[];
  fault?: Fault;
  onChange: (values: string[]) => void;
}

/** What is being typed already counts as the last value, so that Save cannot leave it behind. */
export function Allowed({ values, fault, onChange }: AllowedProps) {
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
