import type { IdempotencyKey } from "../actions/draft.ts";
import type { Write } from "./collection.ts";
import type { Table, Transaction } from "./database.ts";
import type { Journal } from "./journal.ts";

const table: Table = { name: "aliases", key: ["id"], fixed: ["request", "action"], changing: [] };

const WITH_KEY = "SELECT id AS key, request, action FROM aliases WHERE id = ?";

/** The idempotency keys that are stored, and those that the batch so far has added. */
export class IdempotencyKeys {
  readonly #added = new Map<string, IdempotencyKey>();
  readonly #tx: Transaction;
  readonly #journal: Journal;

  constructor(tx: Transaction, journal: Journal) {
    this.#tx = tx;
    this.#journal = journal;
  }

  get(key: string): IdempotencyKey | undefined {
    return this.#added.get(key) ?? this.#tx.peek<IdempotencyKey>(WITH_KEY, [key])[0];
  }

  put(entry: IdempotencyKey): void {
    this.#journal.set(this.#added, entry.key, entry);
  }

  write(): Write {
    const added = [...this.#added.values()];
    return { table, put: added.map(({ key, request, action }) => ({ id: key, request, action })) };
  }
}
