import type { Alias } from "../actions/draft.ts";
import type { Write } from "./collection.ts";
import type { Table, Transaction } from "./database.ts";
import type { Journal } from "./journal.ts";

const table: Table = { name: "aliases", key: ["id"], fixed: ["request", "action"], changing: [] };

const WITH_KEY = "SELECT id AS key, request, action FROM aliases WHERE id = ?";

/** The idempotency keys that are stored, and those that the batch so far has added. */
export class Aliases {
  readonly #added = new Map<string, Alias>();
  readonly #tx: Transaction;
  readonly #journal: Journal;

  constructor(tx: Transaction, journal: Journal) {
    this.#tx = tx;
    this.#journal = journal;
  }

  get(key: string): Alias | undefined {
    return this.#added.get(key) ?? this.#tx.peek<Alias>(WITH_KEY, [key])[0];
  }

  put(alias: Alias): void {
    this.#journal.set(this.#added, alias.key, alias);
  }

  write(): Write {
    const added = [...this.#added.values()];
    return { table, put: added.map(({ key, request, action }) => ({ id: key, request, action })) };
  }
}
