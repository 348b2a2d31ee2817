// What each provider makes of the tool.

import { useState } from "preact/hooks";
import type {
  Located,
  OutputVerdict,
  Provider,
  Remark,
  Review,
  Reviewed,
  SchemaPart,
  ToolDraft,
} from "../api";
import type { Answer } from "../hooks";
import type { Store } from "../store";
import { count, sentence } from "../words";
import { FixButton } from "./FixButton";
import { Icon } from "./Icon";
import { Place } from "./Place";
import { Prose } from "./Prose";

const VERDICTS: Record<Provider["verdict"], [label: string, meaning: string]> = {
  "as-written": ["As written", "It takes this tool as it is."],
  rewritten: [
    "Rewritten",
    "toolform declares the tool in another form, and turns the calls back into yours.",
  ],
  "loses-strict": ["Not strict", "toolform declares the tool, but without strict mode."],
  unusable: ["Unusable", "The tool cannot be declared to it."],
};

const OUTPUT_VERDICTS: Record<OutputVerdict, [label: string, meaning: string]> = {
  "as-written": ["As written", "It takes this output schema as it is."],
  rewritten: [
    "Rewritten",
    "toolform declares the output schema in another form, which every valid result fits.",
  ],
  undeclared: ["Not sent", "The declaration has no output schema. toolform still checks each result."],
};

interface Context {
  store: Store;
  tool: ToolDraft;
  onReveal: (found: Located) => void;
}

interface ProvidersProps extends Context {
  /** The schema that is being edited. */
  part: SchemaPart;
  review: Answer<Review & Pick<Reviewed, "outputs">>;
  /** Whether the other targets follow the main ones. */
  showsAll: boolean;
  onShowAll: (showsAll: boolean) => void;
}

export function Providers({ part, review, showsAll, onShowAll, ...context }: ProvidersProps) {
  const [opened, setOpened] = useState<string[]>([]);
  const { mistakes = [], providers = [], remarks = [], other_targets = 0, outputs = {} } = review.value ?? {};
  const isOutput = part === "output" && context.tool.output !== null;
  const isShown = (remark: Remark) => (remark.part === "output") === isOutput;
  const outputOf = ({ target }: Provider) => (isOutput ? outputs[target] : undefined);
  const plain = providers.filter(
    (provider) => (outputOf(provider) ?? provider.verdict) === "as-written",
  ).length;
  const general = remarks.filter(isShown);
  const toggle = (target: string) =>
    setOpened(opened.includes(target) ? opened.filter((other) => other !== target) : [...opened, target]);

  return (
    <div class="providers" aria-busy={review.isStale}>
      {review.error && <p class="lead">There are no verdicts. {sentence(review.error)}</p>}
      {mistakes.length > 0 && (
        <>
          <p class="lead">
            Correct {count(mistakes.length, "mistake")} to see what the providers make of this tool.
          </p>
          <Notes
            notes={mistakes.map((mistake) => ({ ...mistake, severity: "error", help: "" }))}
            {...context}
          />
        </>
      )}
      {providers.length > 0 && (
        <p class="lead" role="status">
          <strong>
            {plain} of {providers.length}
          </strong>{" "}
          targets take this {isOutput ? "output schema" : "tool"} as written.
        </p>
      )}
      {providers.map((provider) => (
        <Target
          key={provider.target}
          // Why a tool is unusable is worth knowing on either tab.
          provider={{
            ...provider,
            remarks: provider.remarks.filter((it) => isShown(it) || provider.verdict === "unusable"),
          }}
          output={outputOf(provider)}
          isOpen={opened.includes(provider.target)}
          onToggle={() => toggle(provider.target)}
          {...context}
        />
      ))}
      {providers.length > 0 && (
        <div class="more-targets">
          <button type="button" class="quiet" onClick={() => onShowAll(!showsAll)}>
            {showsAll ? "Show only the main targets" : `Show ${count(other_targets, "more target")}`}
          </button>
        </div>
      )}
      {general.length > 0 && (
        <section class="general" aria-label="For every target">
          <h2>For every target</h2>
          <Notes notes={general} {...context} />
        </section>
      )}
    </div>
  );
}

interface TargetProps extends Context {
  provider: Provider;
  /** Given where the verdict to show is that of the output schema. */
  output?: OutputVerdict;
  isOpen: boolean;
  onToggle: () => void;
}

function Target({ provider, output, isOpen, onToggle, ...context }: TargetProps) {
  const { target, verdict, needs_toolform, remarks, declaration } = provider;
  const [label, meaning] = output ? OUTPUT_VERDICTS[output] : VERDICTS[verdict];
  return (
    <section class="target" aria-label={target}>
      <button type="button" class="target-head" aria-expanded={isOpen} onClick={onToggle}>
        <Icon name="chevron" />
        <span class="mono">{target}</span>
        <span class="hint">{remarks.length > 0 && count(remarks.length, "note")}</span>
        <span class={`verdict ${output ?? verdict}`}>{label}</span>
      </button>
      {isOpen && (
        <div class="target-body">
          <p class="hint">
            {needs_toolform && !output && "The provider would refuse it as written. "}
            {meaning}
          </p>
          <Notes notes={remarks} {...context} />
          {declaration !== null && <Declaration text={declaration} />}
        </div>
      )}
    </section>
  );
}

type Note = Located & Pick<Remark, "severity" | "help">;

function Notes({ notes, ...context }: Context & { notes: Note[] }) {
  // Notes that differ only in their place are shown as one.
  const groups = new Map<string, [Note, ...Note[]]>();
  for (const note of notes) {
    const key = `${note.message}\n${note.help}`;
    if (!groups.get(key)?.push(note)) groups.set(key, [note]);
  }
  return (
    <ul class="notes">
      {[...groups].map(([key, group]) => (
        <li key={key} class={group[0].severity}>
          <span class="places">
            {group.map((note, at) => (
              <Place key={at} found={note} {...context} />
            ))}
          </span>
          <span>
            <Prose text={group[0].message} />
          </span>
          {group[0].help && (
            <span class="hint">
              {group[0].severity === "info" ? "To avoid this:" : "To fix this:"}{" "}
              <Prose text={group[0].help} />
            </span>
          )}
          <FixButton store={context.store} notes={group} />
        </li>
      ))}
    </ul>
  );
}

function Declaration({ text }: { text: string }) {
  const [copied, setCopied] = useState("");
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(text));
  return (
    <div class="listing">
      <div class="listing-head">
        <span>Declaration</span>
        <button type="button" class="quiet" aria-live="polite" onClick={copy}>
          <Icon name={copied === text ? "check" : "copy"} /> {copied === text ? "Copied" : "Copy"}
        </button>
      </div>
      <pre tabIndex={0}>{text}</pre>
    </div>
  );
}
