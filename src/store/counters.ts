import type { ActionRecord } from "../actions/record.ts";
import type { Window } from "./clock.ts";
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

export const CHARGED_BETWEEN = `SELECT CAST(COALESCE(SUM(units), 0) AS BIGINT) AS used
  FROM charges WHERE counter = ? AND at > ? AND at <= ?`;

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
  readonly #windowOf: (length: number) => Window;
  readonly #journal: Journal;

  constructor(tx: Transaction, windowOf: (length: number) => Window, journal: Journal) {
    this.#tx = tx;
    this.#windowOf = windowOf;
    this.#journal = journal;
  }

  usage(counter: string, window: number): number {
    let used = this.#total(counter, window);
    const { ahead } = this.#windowOf(window);
    if (!ahead) return used;
    const { after, until } = ahead;
    const [row] = this.#tx.peek<{ used: number }>(CHARGED_BETWEEN, [counter, after, until]);
    for (const { units, at = Infinity } of this.#moves.get(counter) ?? []) {
      if (at > after && at <= until) used -= units;
    }
    return used - (row?.used ?? 0);
  }

  #total(counter: string, window: number): number {
    const { since } = this.#windowOf(window);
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
    return this.#total(pendingCounter(tenant, agent), 0);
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
    for (const [counter, moves] of this.#moves) this.#total(counter, moves.at(-1)?.window ?? 0);
  }

  writes(): Write[] {
    const totals: Row[] = [];
    const dated = new Map<string, Row & { units: number }>();
    for (const [counter, moves] of this.#moves) {
      const window = moves.at(-1)?.window ?? 0;
      totals.push({
        counter,
        total: this.#total(counter, window),
        since: this.#windowOf(window).since,
      });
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
