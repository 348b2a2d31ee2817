// Saving, and the dialogs for what can stand in its way.

import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { api, type Form, type Located, type Obstacle } from "../api";
import { messageOf } from "../hooks";
import type { Session } from "../session";
import { sentence } from "../words";
import { Dialog } from "./Dialog";
import { Prose } from "./Prose";

interface Actions {
  setAlert: (message: string) => void;
  reveal: (found: Located, position: number) => void;
  /** Drops the unsaved work, and opens the file anew. */
  discard: () => void;
  /** Shows the file as it was saved. */
  reopen: () => Promise<void>;
}

export function useSaving(
  session: Session,
  { setAlert, reveal, discard, reopen }: Actions,
): { save: () => void; dialog: ComponentChildren } {
  const { store, backup } = session;
  const [dialog, setDialog] = useState<ComponentChildren>(null);
  const close = () => setDialog(null);
  // Each save has to know what the one before it wrote.
  const queue = useRef(Promise.resolve());

  async function attempt(form = store.saved.form) {
    const { work } = store;
    const saved = await api.save(work, store.saved.revision, form);
    if (saved.kind === "done") {
      store.markSaved(saved.revision, work, form);
      if (saved.is_respelt) await reopen();
    } else if (saved.kind === "conflict") {
      // The dialog says which kind of download there is.
      await backup.sync();
      const onDiscard = () => {
        close();
        discard();
      };
      setDialog(<Conflict session={session} onDiscard={onDiscard} onCancel={close} />);
    } else if (saved.error.kind === "form") {
      setDialog(<Convert obstacles={saved.error.obstacles} onChoose={save} onCancel={close} />);
    } else {
      setAlert(`Not saved. ${sentence(saved.message)}`);
      if (saved.error.kind === "mistake") reveal(saved.error.mistake, saved.error.position);
    }
  }

  function save(form?: Form) {
    close();
    setAlert("");
    queue.current = queue.current
      .then(() => attempt(form))
      .catch((error) => setAlert(`Not saved. ${sentence(messageOf(error))}`));
  }

  return { save: () => save(), dialog };
}

interface ConflictProps {
  session: Session;
  onDiscard: () => void;
  onCancel: () => void;
}

function Conflict({ session: { store, backup }, onDiscard, onCancel }: ConflictProps) {
  const actions = (
    <>
      <button type="button" class="danger" onClick={onDiscard}>
        Discard mine and reload
      </button>
      <button type="button" class="primary" onClick={() => backup.download()}>
        Download my version
      </button>
    </>
  );
  return (
    <Dialog title="The file has changed on disk" actions={actions} onCancel={onCancel}>
      <p>
        Something else has changed <code>{store.opened.path}</code> since you opened it. Nothing was
        overwritten, and your changes are still here.
      </p>
      {backup.text === undefined && (
        <p>
          Your version has a mistake, so it downloads as a draft, which “Open a draft” brings back. For a
          tools file, cancel and correct the mistake first.
        </p>
      )}
    </Dialog>
  );
}

interface ConvertProps {
  obstacles: Obstacle[];
  onChoose: (form: Form) => void;
  onCancel: () => void;
}

function Convert({ obstacles, onChoose, onCancel }: ConvertProps) {
  const actions = (
    <>
      {obstacles.every((obstacle) => obstacle.is_mode) && (
        <button type="button" onClick={() => onChoose("own-without-modes")}>
          Save without the mode
        </button>
      )}
      <button type="button" class="primary" onClick={() => onChoose("mcp")}>
        Convert and save
      </button>
    </>
  );
  return (
    <Dialog title="Convert the file to MCP’s form?" actions={actions} onCancel={onCancel}>
      <p>The file’s present form cannot hold all of your changes:</p>
      <ul class="boxed" tabIndex={0}>
        {obstacles.map(({ message }) => (
          <li key={message}>
            <Prose text={message} />
          </li>
        ))}
      </ul>
      <p>
        MCP’s form holds everything, and <code>toolform declare</code> turns it into any provider’s.
      </p>
    </Dialog>
  );
}
