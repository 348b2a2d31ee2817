// What the user has to know about their work: that the command has stopped, or that there is a draft.

import { useState } from "preact/hooks";
import { api, connection, type DraftSource, type Offer } from "../api";
import { claimed } from "../backup";
import { useAnswer } from "../hooks";
import type { Session } from "../session";
import { count, sentence } from "../words";
import { Dialog } from "./Dialog";

/** How many of a draft's tools are named. */
const NAMED = 3;

interface Props {
  session: Session;
  onRestore: (source: DraftSource) => void;
  onError: (error: unknown) => void;
}

export function Banners(props: Props) {
  const { backup } = props.session;
  if (connection.isStopped) return <Stopped session={props.session} />;
  return (
    <>
      {backup.failure && (
        <div class="banner trouble" role="alert">
          <p>Unsaved changes will not outlast this tab. {sentence(backup.failure)}</p>
        </div>
      )}
      <Offers {...props} />
    </>
  );
}

function Stopped({ session: { store, backup } }: { session: Session }) {
  function outlook(): string {
    if (!store.isDirty) return "";
    if (backup.isComplete) return "It offers your unsaved changes.";
    const next = backup.text === undefined ? ", and choose “Open a draft” there" : "";
    return `Your latest changes are only in this tab: download them${next}.`;
  }

  return (
    <div class="banner trouble" role="alert">
      <p>
        <strong>The command has stopped.</strong> Start <code>toolform edit</code> again, and use the page
        that it opens. {outlook()}
      </p>
      {store.isDirty && (
        <button type="button" onClick={() => backup.download()}>
          Download my version
        </button>
      )}
    </div>
  );
}

function Offers({ onRestore, onError }: Props) {
  const [discarded, setDiscarded] = useState(0);
  const [doomed, setDoomed] = useState<Offer | null>(null);
  const [isPutOff, setIsPutOff] = useState(false);
  const offers = useAnswer(async () => api.offers(await claimed()), [discarded]).value ?? [];
  if (isPutOff) return null;

  function discard({ id }: Offer) {
    setDoomed(null);
    api.discard(id).then(() => setDiscarded((before) => before + 1), onError);
  }

  return (
    <div class="offers">
      {offers.map((offer) => (
        <section key={offer.id} class="banner" aria-label="Unsaved work">
          <p>
            <strong>Unsaved work</strong> {describe(offer)}.{" "}
            {offer.is_outdated && "The file has changed since, so it can be downloaded but not saved here."}
          </p>
          <button type="button" class="primary" onClick={() => onRestore({ id: offer.id })}>
            Restore
          </button>
          <button type="button" onClick={() => setDoomed(offer)}>
            Discard
          </button>
          <button type="button" class="quiet" onClick={() => setIsPutOff(true)}>
            Later
          </button>
        </section>
      ))}
      {doomed && (
        <Dialog
          title="Discard the unsaved work?"
          actions={
            <button type="button" class="danger" onClick={() => discard(doomed)}>
              Discard for good
            </button>
          }
          onCancel={() => setDoomed(null)}
        >
          <p>The work {describe(doomed)} cannot be brought back.</p>
        </Dialog>
      )}
    </div>
  );
}

function describe({ written, tools }: Offer): string {
  const when = new Date(written * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const names = tools.slice(0, NAMED).map((name) => name || "unnamed");
  const others = tools.length > NAMED ? ` and ${count(tools.length - NAMED, "other tool")}` : "";
  return names.length > 0 ? `on ${names.join(", ")}${others} from ${when}` : `from ${when}`;
}
