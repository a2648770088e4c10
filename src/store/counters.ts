import type { ActionRecord } from "../actions/record.ts";
import type { Write } from "./collection.ts";
import type { Row, Table, Transaction } from "./database.ts";
import type { Journal } from "./journal.ts";

const counters: Table = {
  name: "counters",
  key: ["counter"],
  fixed: [],
  changing: ["total", "since"],
};

const charges: Table = {
  name: "charges",
  key: ["counter", "at", "action"],
  fixed: [],
  changing: ["units"],
};

/**
 * A counter's `total` is its open reservations plus its charges dated after `since`. Moving `since`
 * to the window's start reads only the charges in between, however many the window holds.
 */
export const USAGE = `
  SELECT CAST(total
    + COALESCE((SELECT SUM(units) FROM charges
        WHERE counter = counters.counter AND at > ? AND at <= counters.since), 0)
    - COALESCE((SELECT SUM(units) FROM charges
        WHERE counter = counters.counter AND at > counters.since AND at <= ?), 0)
    AS BIGINT) AS used
  FROM counters WHERE counter = ?`;

/** Units added to a counter, or taken off it. Without a date they are an open reservation. */
interface Move {
  counter: string;
  window: number;
  action: string;
  units: number;
  at: number | undefined;
}

/** The budgets' use, and each agent's count of pending actions, as the batch so far leaves them. */
export class Counters {
  /** Those that were read, and that the store had. */
  readonly found: { counter: string; window: number }[] = [];
  readonly #moves = new Map<string, Move[]>();
  readonly #stored = new Map<string, number>();
  readonly #tx: Transaction;
  readonly #startOf: (window: number) => number;
  readonly #journal: Journal;

  /** `startOf` gives the time at which a window of that length began. */
  constructor(tx: Transaction, startOf: (window: number) => number, journal: Journal) {
    this.#tx = tx;
    this.#startOf = startOf;
    this.#journal = journal;
  }

  usage(counter: string, window: number): number {
    const since = this.#startOf(window);
    const key = `${counter} ${window}`;
    let used = this.#stored.get(key);
    if (used === undefined) {
      const [row] = this.#tx.peek<{ used: number }>(USAGE, [since, since, counter]);
      if (row) this.found.push({ counter, window });
      used = row?.used ?? 0;
      this.#stored.set(key, used);
    }
    for (const { units, at = Infinity } of this.#moves.get(counter) ?? []) {
      if (at > since) used += units;
    }
    return used;
  }

  pending(tenant: string, agent: string): number {
    return this.usage(pendingCounter(tenant, agent), 0);
  }

  /** Makes the counters follow an action's change. */
  follow(before: ActionRecord | undefined, after: ActionRecord): void {
    if (after.drill) return;
    const { id: action } = after;
    const pending = Number(after.state === "pending") - Number(before?.state === "pending");
    if (pending !== 0) {
      const counter = pendingCounter(after.tenant, after.agent);
      this.#move({ counter, window: 0, action, units: pending, at: undefined });
    }
    if (before?.charges === after.charges && before.chargedAt === after.chargedAt) return;
    for (const { counter, window, units } of before?.charges ?? []) {
      this.#move({ counter, window, action, units: -units, at: before?.chargedAt });
    }
    for (const { counter, window, units } of after.charges) {
      this.#move({ counter, window, action, units, at: after.chargedAt });
    }
  }

  /** Reads each counter that has moved, which `writes` needs. */
  read(): void {
    for (const [counter, moves] of this.#moves) this.usage(counter, moves.at(-1)?.window ?? 0);
  }

  writes(): Write[] {
    const totals: Row[] = [];
    const dated = new Map<string, Row & { units: number }>();
    for (const [counter, moves] of this.#moves) {
      const window = moves.at(-1)?.window ?? 0;
      totals.push({ counter, total: this.usage(counter, window), since: this.#startOf(window) });
      for (const { action, units, at } of moves) {
        if (at !== undefined)
          dated.set(`${counter} ${at} ${action}`, { counter, at, action, units });
      }
    }
    const rows = [...dated.values()];
    return [
      { table: counters, put: totals },
      {
        table: charges,
        put: rows.filter(({ units }) => units > 0),
        remove: rows.filter(({ units }) => units < 0),
      },
    ];
  }

  #move(move: Move): void {
    const moves = this.#moves.get(move.counter);
    if (moves) this.#journal.push(moves, move);
    else this.#journal.set(this.#moves, move.counter, [move]);
  }
}

function pendingCounter(tenant: string, agent: string): string {
  return `pending\t${tenant}\t${agent}`;
}
