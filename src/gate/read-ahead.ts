import { type Actor, system } from "../people/actor.ts";
import { peekHead } from "../store/chain.ts";
import type { Transaction } from "../store/database.ts";
import type { SharedRow, StoreDraft } from "../store/draft.ts";
import { openContext } from "./context.ts";
import type { Core } from "./core.ts";

/** Enough to span an action's steps, when its callers move in step. */
const BATCHES_REMEMBERED = 4;
const MOST_ROWS_A_BATCH = 64;
const MOST_TENANTS = 1000;

/** The most by which a batch's time may be earlier than the moment at which it had the lock. */
const MOST_LEAD_MS = 5;

/** As much of a batch as can be told without running it. */
interface Batch {
  tenant: string;
  commands: readonly { actor: Actor; name: string; action?: string | undefined }[];
}

/** What a tenant's last batches in this process found. */
interface PastReads {
  batches: number;
  /** The time of the last one. */
  at: number;
  rows: Map<string, { row: SharedRow; batch: number; isRepeat: boolean }>;
}

/**
 * Names the rows that a batch is likely to read, so that a database across a network can send them
 * with the lock. They are still read under the lock: a wrong guess costs time, and changes no result.
 */
export class ReadAhead {
  readonly #core: Core;
  readonly #pastReads = new Map<string, PastReads>();

  constructor(core: Core) {
    this.#core = core;
  }

  /** Call before the lock is held. Returns the time of the budgets and deadlines that it named. */
  guess(tx: Transaction, batch: Batch): number | undefined {
    const { lastCommits, now: clock } = this.#core;
    const { tenant } = batch;
    const now = Math.max(clock(), this.#pastReads.get(tenant)?.at ?? 0);
    const draft = this.#draft(tx, tenant, now);
    this.#peekNamed(draft, batch);
    // Another process is likely to have written at a later time, and these would be read twice.
    if (!lastCommits.likelyAlone(tenant)) return undefined;
    this.#peekShared(draft, tenant);
    return now;
  }

  /**
   * Call once the lock is held. Returns the batch's time. The guess's time is after every command
   * arrived, so it stands unless the lock was slow or another process may have written since.
   */
  async confirm(tx: Transaction, batch: Batch, guessedAt = -Infinity): Promise<number> {
    const { lastCommits, now: clock } = this.#core;
    const { tenant } = batch;
    const now = clock();
    const isFresh = guessedAt <= now && now - guessedAt <= MOST_LEAD_MS;
    const wroteLast = lastCommits.at(tenant, peekHead(tx, tenant).hash) !== undefined;
    if (isFresh && wroteLast) return guessedAt;
    const draft = this.#draft(tx, tenant, now);
    this.#peekNamed(draft, batch);
    this.#peekShared(draft, tenant);
    await tx.load();
    return now;
  }

  learn(tenant: string, draft: StoreDraft, at: number): void {
    const before = this.#pastReads.get(tenant);
    if (!before && this.#pastReads.size >= MOST_TENANTS) this.#pastReads.clear();
    const batch = (before?.batches ?? 0) + 1;
    const rows: PastReads["rows"] = before?.rows ?? new Map();
    for (const row of draft.shared().slice(0, MOST_ROWS_A_BATCH)) {
      const key = "person" in row ? row.person : row.counter;
      rows.set(key, { row, batch, isRepeat: rows.has(key) });
    }
    // A counter that nothing moves gets slower to read as its charges leave the window.
    for (const [key, seen] of rows) if (batch - seen.batch >= BATCHES_REMEMBERED) rows.delete(key);
    this.#pastReads.set(tenant, { batches: batch, at, rows });
  }

  #draft(tx: Transaction, tenant: string, now: number): StoreDraft {
    return openContext(this.#core, tx, system(tenant), now).draft;
  }

  /** A row that was found only once, such as one customer's counter, is unlikely to be next. */
  #peekShared(draft: StoreDraft, tenant: string): void {
    draft.due();
    for (const { row, isRepeat } of this.#pastReads.get(tenant)?.rows.values() ?? []) {
      if (!isRepeat) continue;
      if ("person" in row) draft.person(row.person);
      else draft.usage(row.counter, row.window);
    }
  }

  #peekNamed(draft: StoreDraft, batch: Batch): void {
    const { lastCommits } = this.#core;
    draft.freezes();
    for (const { name, action, actor } of batch.commands) {
      if (actor.kind === "person") draft.person(actor.id);
      if (action === undefined) continue;
      if (name !== "heartbeat" || !lastCommits.likelyHasPulse(batch.tenant, action))
        draft.action(action);
    }
  }
}
