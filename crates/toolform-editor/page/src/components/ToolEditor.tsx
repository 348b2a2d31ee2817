import type { Located, Review, ToolDraft } from "../api";
import { focusOn } from "../focus";
import type { Answer } from "../hooks";
import type { Store } from "../store";
import { IconButton } from "./Icon";
import { Prose } from "./Prose";
import { SchemaEditor } from "./SchemaEditor";

export interface EditorProps {
  store: Store;
  tool: ToolDraft;
  review: Answer<Review>;
  onReveal: (found: Located) => void;
  onError: (message: string) => void;
}

export function ToolEditor(props: EditorProps) {
  const { store, tool, review } = props;
  const mistake = review.value?.mistakes.find(({ part }) => part === "tool");

  function type(field: "name" | "description", text: string) {
    store.edit((draft) => Object.assign(draft, { [field]: text }), field);
  }

  function duplicate() {
    store.duplicate();
    focusOn("#tool-name");
  }

  function remove() {
    store.remove();
    focusOn("nav [aria-current], main .empty button");
  }

  return (
    <>
      <div class="tool-head">
        <label class="field">
          <span>Tool name</span>
          <input
            id="tool-name"
            class="mono"
            spellcheck={false}
            autocomplete="off"
            readOnly={tool.broken !== null}
            aria-invalid={mistake !== undefined}
            aria-describedby={mistake && "tool-mistake"}
            value={tool.name}
            onInput={(event) => type("name", event.currentTarget.value)}
          />
        </label>
        <IconButton
          icon="copy"
          label="Duplicate the tool"
          disabled={tool.broken !== null}
          onClick={duplicate}
        />
        <IconButton icon="trash" label="Delete the tool" onClick={remove} />
      </div>
      {mistake && (
        <p id="tool-mistake" class="mistake" role="alert">
          <Prose text={mistake.message} />
        </p>
      )}
      {tool.broken !== null ? (
        <p class="hint">
          This entry cannot be read as a tool, so saving keeps it as it is. Correct it in a text editor, or
          delete it.
        </p>
      ) : (
        <>
          <label class="field">
            <span>Tool description</span>
            <textarea
              id="tool-description"
              placeholder="What the tool does, and when the model should call it"
              value={tool.description}
              onInput={(event) => type("description", event.currentTarget.value)}
            />
          </label>
          <SchemaEditor {...props} />
        </>
      )}
    </>
  );
}
