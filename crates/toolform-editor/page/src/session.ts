// All that the page holds for one piece of work. It outlives the components that show it.

import { api, type DraftSource } from "./api";
import { Backup, type Claim, claim, remembered } from "./backup";
import { Store } from "./store";
import { Trials } from "./trials";

export class Session {
  readonly id: string;
  readonly backup: Backup;
  readonly trials: Trials;
  onChange = () => {};

  private constructor(
    readonly store: Store,
    claim: Claim,
  ) {
    this.id = claim.id;
    this.backup = new Backup(store, claim, () => this.onChange());
    this.trials = new Trials(store, () => this.onChange());
    store.onChange = () => {
      this.backup.update();
      this.onChange();
    };
    this.backup.update();
  }

  /** Takes up this tab's unsaved work after a reload, and otherwise the file as it is now. */
  static async open(): Promise<Session> {
    const { id, view, unsaved } = remembered() ?? {};
    const store = new Store(await api.open(unsaved?.base ?? null), unsaved);
    if (view && view.selected < store.tools.length) store.view = view;
    return new Session(store, await claim(id));
  }

  /** Drops the unsaved work for the file as it is now, if that can be opened. */
  async discard(): Promise<Session> {
    const store = new Store(await api.open(null));
    this.trials.stop();
    await this.backup.discard();
    return new Session(store, await claim());
  }

  /** Takes up the file as it was just saved, unless that would lose an edit made since. */
  async reopen(): Promise<Session> {
    const [opened, next] = await Promise.all([api.open(null), claim()]);
    if (this.store.isDirty) {
      await next.release();
      return this;
    }
    const store = new Store(opened);
    if (this.store.view.selected < store.tools.length) store.view = this.store.view;
    this.trials.stop();
    // A draft that is left behind holds what was saved, and so is never offered.
    this.backup.discard().catch(() => {});
    return new Session(store, next);
  }

  /** Turns to a draft. Any unsaved work of this session is then offered in its turn. */
  async restore(source: DraftSource): Promise<Session> {
    const { opened, ...unsaved } = await api.restore(source);
    await this.backup.sync();
    if (!this.backup.isComplete) throw new Error("save the changes on this page first");
    this.trials.stop();
    await this.backup.close();

    const store = new Store(opened, unsaved);
    store.view.selected = Math.max(0, store.changed.indexOf(true));
    const next = new Session(store, await claim());
    await next.backup.sync();
    // If this fails the old draft is offered again, which loses nothing.
    if ("id" in source && next.backup.isComplete) await api.discard(source.id).catch(() => {});
    return next;
  }
}
