import type { NewEntry } from "../actions/draft.ts";
import { appendEntry, type ChainHead, emptyHead, payloadText } from "../audit/entry.ts";
import { sealOf } from "../audit/seal.ts";
import { randomToken } from "../grants/random.ts";
import type { JsonObject } from "../json/value.ts";
import type { StoredEntry } from "./audit-log.ts";
import { type ClockRecord, parseClock } from "./clock.ts";
import { bodyOf, type Version, type Write } from "./collection.ts";
import type { Table, Transaction } from "./database.ts";
import type { Journal } from "./journal.ts";

const tenants: Table = {
  name: "tenants",
  key: ["tenant"],
  fixed: [],
  changing: ["seq", "hash", "clock"],
};

/** With no changing column, a second entry under one number fails, so the chain cannot fork. */
const audit: Table = {
  name: "audit",
  key: ["tenant", "seq"],
  fixed: [
    "at",
    "event",
    "action",
    "actor",
    "seal",
    "commitment",
    "prev",
    "hash",
    "salt",
    "payload",
  ],
  changing: [],
};

export const HEAD = "SELECT seq, hash, clock FROM tenants WHERE tenant = ?";

type EntryRow = Pick<StoredEntry, keyof StoredEntry>;
type TenantRow = ChainHead & { clock?: string | null };

/** A clock that has only ticked is not worth a write of its own. */
export type WhenToWrite = "always" | "with entries";

export function peekHead(tx: Transaction, tenant: string): TenantRow {
  return tx.peek<TenantRow>(HEAD, [tenant])[0] ?? emptyHead(tenant);
}

/** The audit entries that a batch adds to one tenant's chain. */
export class Chain {
  readonly #notes: { note: NewEntry; payload: string; row: Version<unknown> | undefined }[] = [];
  readonly #head: TenantRow;
  #clock: ClockRecord | undefined;
  #writeClock: WhenToWrite = "with entries";
  readonly #tenant: string;
  readonly #journal: Journal;

  constructor(tx: Transaction, tenant: string, journal: Journal) {
    this.#head = peekHead(tx, tenant);
    this.#clock = parseClock(this.#head.clock);
    this.#tenant = tenant;
    this.#journal = journal;
  }

  /** The last stored entry. */
  get head(): ChainHead {
    return this.#head;
  }

  get clock(): ClockRecord | undefined {
    return this.#clock;
  }

  putClock(clock: ClockRecord, when: WhenToWrite): void {
    this.#clock = clock;
    this.#writeClock = when;
  }

  get nextSeq(): number {
    return this.#head.seq + this.#notes.length + 1;
  }

  /** `row` is the action's row after the event, if the event changed it. */
  add(note: NewEntry, row?: Version<unknown>): void {
    // Written out now, so that details which are not JSON fail their command and not its batch.
    const { name: by, channel } = note.actor;
    const payload = payloadText(Object.assign({}, note.details, { by, channel }) as JsonObject);
    this.#journal.push(this.#notes, { note, payload, row });
  }

  seal(at: number): { entries: StoredEntry[]; writes: Write[] } {
    const tenant = this.#tenant;
    let head: ChainHead = this.#head;
    const entries: EntryRow[] = this.#notes.map(
      ({ note: { event, actor, action = null, label }, payload, row }) => {
        const seal = row ? sealOf(bodyOf(row), label) : null;
        const salt = randomToken();
        const fields = { tenant, at, event, action, actor: actor.id, seal };
        const entry = appendEntry(head, fields, payload, salt);
        head = entry;
        return Object.assign(entry, { salt, payload });
      },
    );
    const clock = this.#clock ? JSON.stringify(this.#clock) : null;
    const changed = entries.length > 0 || this.#writeClock === "always";
    const moved = changed ? [{ tenant, seq: head.seq, hash: head.hash, clock }] : [];
    return {
      entries,
      writes: [
        { table: audit, put: entries },
        { table: tenants, put: moved },
      ],
    };
  }
}
