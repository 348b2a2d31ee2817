// Mock values to edit and validate, and test runs.

import { api, type SchemaDraft, type SchemaPart, type ToolDraft, textOf } from "../api";
import { CodeEditor } from "../code/CodeEditor";
import { focusText } from "../focus";
import { useAnswer } from "../hooks";
import type { Session } from "../session";
import type { Mock, Trials } from "../trials";
import { sentence } from "../words";
import { Icon } from "./Icon";
import { TestRun } from "./TestRun";

export function TryIt({ session, tool }: { session: Session; tool: ToolDraft }) {
  const { trials } = session;
  const trial = trials.of(tool);
  // The key gives each tool's mocks an undo history of their own.
  return (
    <div class="try" key={trial}>
      <Sample part="input" schema={tool.input} mock={trial.input} trials={trials} />
      <TestRun session={session} tool={tool} />
      {tool.output && <Sample part="output" schema={tool.output} mock={trial.output} trials={trials} />}
    </div>
  );
}

interface SampleProps {
  part: SchemaPart;
  schema: SchemaDraft;
  mock: Mock;
  trials: Trials;
}

function Sample({ part, schema, mock, trials }: SampleProps) {
  const { text, seed } = mock;
  const made = useAnswer(async () => {
    if (mock.isTyped) return;
    const text = await api.mock(schema, seed);
    if (!mock.isTyped) trials.set(mock, { text });
  }, [schema, seed]);
  const verdict = useAnswer(
    async () => (text === undefined ? undefined : api.validate(schema, text)),
    [schema, text],
  );
  const error = verdict.error ?? made.error;
  const complaints = error ? undefined : verdict.value;
  const generate = () => trials.set(mock, { seed: seed + 1, isTyped: false });

  return (
    <section id={`mock-${part}`} aria-label={`Mock ${part}`}>
      <div class="try-head">
        <h2>Mock {part}</h2>
        <button type="button" data-repeats onClick={generate}>
          <Icon name="refresh" /> Generate
        </button>
      </div>
      <CodeEditor
        label={`Mock ${part} as JSON`}
        text={text ?? ""}
        onInput={(text) => trials.set(mock, { text, isTyped: true })}
        marks={verdict.isStale ? undefined : (complaints ?? [])}
      />
      <div role="status" aria-busy={verdict.isStale}>
        {error && <p class="mistake">{sentence(error)}</p>}
        {complaints?.length === 0 && (
          <p class="valid">
            <Icon name="check" /> Valid
          </p>
        )}
        {complaints?.map(({ spot, message }) => (
          <button
            key={message}
            type="button"
            class="complaint"
            onClick={() => focusText(`#mock-${part}`, textOf(spot)?.start ?? 0)}
          >
            {message}
          </button>
        ))}
      </div>
    </section>
  );
}
