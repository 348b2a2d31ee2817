// What has just happened: a deletion, or an action that failed.

import { useEffect } from "preact/hooks";
import { travel } from "../history";
import type { Store } from "../store";
import { IconButton } from "./Icon";
import { Prose } from "./Prose";

const NOTICE_MS = 10_000;

interface Props {
  store: Store;
  alert: string;
  onDismiss: () => void;
}

export function Toasts({ store, alert, onDismiss }: Props) {
  const { notice, tools } = store;

  useEffect(() => {
    if (!notice) return;
    const timer = setTimeout(() => store.announce(""), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice, tools]);

  return (
    <div class="toasts">
      <div aria-live="polite">
        {notice && (
          <div class="toast">
            <span>{notice}</span>
            <button type="button" aria-label="Undo the deletion" onClick={() => travel(store, "undo")}>
              Undo
            </button>
            <IconButton icon="close" label="Dismiss the notice" onClick={() => store.announce("")} />
          </div>
        )}
      </div>
      {alert && (
        <div class="toast trouble" role="alert">
          <span>
            <Prose text={alert} />
          </span>
          <IconButton icon="close" label="Dismiss" onClick={onDismiss} />
        </div>
      )}
    </div>
  );
}
