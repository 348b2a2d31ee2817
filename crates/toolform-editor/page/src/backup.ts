// Copies of the work outside the page: in the tab for a reload, with the server for the next start,
// and as a download.

import { api, type Draft, type Kept, type LastSave, type Work } from "./api";
import { messageOf } from "./hooks";
import type { Store, View } from "./store";

const STORAGE_KEY = `toolform${location.pathname}`;
/** How long a page that is being reloaded may take to let go of its draft. */
const HANDOVER_MS = 1000;
/** The longest that a change waits to be sent. */
const LONGEST_DELAY_MS = 2000;

export interface Remembered {
  id: string;
  view: View;
  unsaved?: Work & { saved: LastSave };
}

/** What this tab held before it was reloaded. */
export function remembered(): Remembered | null {
  return JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "null");
}

/** A page's hold on a draft. The browser ends it with the page, so other tabs can tell. */
export interface Claim {
  id: string;
  release: () => Promise<void>;
}

/** Claims the draft `id`, or a new one if another tab has that, as when this tab is a duplicate. */
export function claim(id: string = crypto.randomUUID()): Promise<Claim> {
  return new Promise((resolve) => {
    const hold = () =>
      new Promise<void>((end) => {
        const release = async () => {
          end();
          await held;
        };
        resolve({ id, release });
      });
    const held: Promise<unknown> = navigator.locks
      .request(id, { signal: AbortSignal.timeout(HANDOVER_MS) }, hold)
      .catch((error) => {
        if (error.name !== "TimeoutError") throw error;
        resolve(claim());
      });
  });
}

/** The drafts that this editor's open tabs are writing. */
export async function claimed(): Promise<string[]> {
  const { held = [] } = await navigator.locks.query();
  return held.flatMap(({ name }) => name ?? []);
}

export class Backup {
  /** The server's last answer, and the state of the work that it is for. */
  private kept?: Kept & { state: string };
  private asked = "";
  private sent = Promise.resolve();
  private timer?: number;
  /** How long the last request took, in milliseconds. */
  private took = 0;
  private isWaiting = false;
  private isClosed = false;

  constructor(
    private readonly store: Store,
    private readonly claim: Claim,
    private readonly onAnswer: () => void,
  ) {}

  /** Whether the next start would offer all that is unsaved. */
  get isComplete(): boolean {
    return !this.store.isDirty || (this.kept?.state === this.state && !this.kept.failure);
  }

  /** Why unsaved work is not being kept, if it is not. */
  get failure(): string | undefined {
    return (this.store.isDirty && this.kept?.failure) || undefined;
  }

  /** The work as a tools file. Only the server can write one, and only of work with no mistake. */
  get text(): string | undefined {
    return this.kept?.state === this.state ? (this.kept.text ?? undefined) : undefined;
  }

  /** Follows a change to the store. */
  update(): void {
    const { view, work, saved, isDirty } = this.store;
    const now: Remembered = { id: this.claim.id, view, unsaved: isDirty ? { ...work, saved } : undefined };
    try {
      sessionStorage.setItem(STORAGE_KEY, JSON.stringify(now));
    } catch {
      // Older work would come back on a reload. With none, the server's draft is offered.
      sessionStorage.removeItem(STORAGE_KEY);
    }
    if (this.asked === this.state) return;
    // A large file is slow to keep, so its review goes first and gets most of the time.
    this.timer ??= setTimeout(() => this.sync(), Math.min(3 * this.took, LONGEST_DELAY_MS));
  }

  /** Sends the work as it stands once the request before is over, so typing builds no queue. */
  sync(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.isWaiting) return this.sent;
    this.isWaiting = true;
    this.sent = this.sent.then(async () => {
      this.isWaiting = false;
      const start = performance.now();
      await this.send();
      this.took = performance.now() - start;
    });
    return this.sent;
  }

  /** Downloads the work as a tools file, or failing that as a draft. */
  async download(): Promise<void> {
    if (this.text === undefined) await this.sync();
    const { opened, edits, saved } = this.store;
    const name = opened.path.split(/[/\\]/).at(-1) ?? "";
    const draft: Draft = { format: "toolform-draft-1", edits, saved, text: opened.text };
    if (this.text !== undefined) download(`mine-${name}`, this.text);
    else download(`${name.replace(/\.\w+$/, "")}.draft.json`, JSON.stringify(draft, null, 2));
  }

  /** Leaves the draft as it is, to be offered. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.sent;
    await this.claim.release();
  }

  async discard(): Promise<void> {
    await this.close();
    await api.discard(this.claim.id);
  }

  private get state(): string {
    return JSON.stringify([this.store.edits, this.store.saved]);
  }

  private async send(): Promise<void> {
    if (this.isClosed) return;
    const { store, state } = this;
    this.asked = state;
    try {
      this.kept = { ...(await api.keep(this.claim.id, store.work, store.saved)), state };
      if (state === this.state) store.opened.exists = this.kept.exists;
    } catch (error) {
      // An answer for this very state is still true.
      if (this.kept?.state !== state) {
        this.kept = { text: null, failure: messageOf(error), exists: store.opened.exists, state };
      }
    }
    this.onAnswer();
  }
}

function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
