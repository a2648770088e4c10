import { memoized } from "../memo.ts";
import type { Row, Table, Transaction } from "./database.ts";
import type { Journal } from "./journal.ts";

/** A table that keeps each item whole as JSON in `body`, beside the columns that find it. */
export interface Shape<Item> {
  table: Table;
  keyOf(item: Item): string;
  /** Every column but `tenant` and `body`. */
  columnsOf(item: Item): Row;
}

/** Rows to write to, and keys to remove from, one table. */
export interface Write {
  table: Table;
  put: Row[];
  remove?: Row[];
}

/** For an item that is not stored as it stands. */
export interface StoredForm<Item> {
  /** Gives the columns. */
  indexed: Item;
  text(): string;
}

/** An item as one command left it. */
export interface Version<Item> {
  readonly item: Item;
  readonly columns: Row;
  readonly removed: boolean;
  readonly form: StoredForm<Item> | undefined;
  body: string | undefined;
}

/** The text to store. It is first asked for at the commit, so a run that is thrown away makes none. */
export function bodyOf(version: Version<unknown>): string {
  version.body ??= version.form?.text() ?? JSON.stringify(version.item);
  return version.body;
}

/** What the collections of one draft share. */
export interface Source {
  tx: Transaction;
  tenant: string;
  journal: Journal;
}

/** The query for one column, and the stored items that it found for each value. */
interface Lookup<Item> {
  sql: string;
  answers: Map<string, readonly Item[]>;
}

const queriesOn = memoized(({ name, key }: Table) =>
  memoized((column: string) => {
    // Where the tenant is only a check, the expression keeps the planner off its indexes.
    const tenant = key[0] === "tenant" || column === "tenant" ? "tenant" : "tenant || ''";
    return `SELECT body FROM ${name} WHERE ${tenant} = ? AND ${column} = ?`;
  }),
);

/** The keys of the changed items that have, or once had, each value of a column. */
type Index = Map<unknown, Set<string>>;

function enter(index: Index, value: unknown, key: string): void {
  index.set(value, (index.get(value) ?? new Set<string>()).add(key));
}

/** One tenant's rows of a table, as they would be if the batch so far were committed. */
export class Collection<Item> {
  readonly #changed = new Map<string, Version<Item>>();
  readonly #indexes = new Map<string, Index>();
  readonly #lookups = new Map<string, Lookup<Item>>();
  readonly #read: { item: Item; characters: number }[] = [];
  readonly #shape: Shape<Item>;
  readonly #tx: Transaction;
  readonly #tenant: string;
  readonly #journal: Journal;
  /** Applied to each item as it is read. */
  readonly #revive: ((item: Item) => Item) | undefined;

  constructor(shape: Shape<Item>, { tx, tenant, journal }: Source, revive?: (item: Item) => Item) {
    this.#revive = revive;
    this.#shape = shape;
    this.#tx = tx;
    this.#tenant = tenant;
    this.#journal = journal;
  }

  /** For a table whose items are keyed by their `id`. */
  get(id: string): Item | undefined {
    const changed = this.#changed.get(id);
    if (changed) return changed.removed ? undefined : changed.item;
    return this.#storedWhere("id", id)[0];
  }

  where(column: string, value: string): Item[] {
    const stored = this.#storedWhere(column, value);
    if (column === "tenant") return this.merged(stored, () => true);
    const found = this.#unchanged(stored);
    for (const key of this.#indexOn(column).get(value) ?? []) {
      const changed = this.#changed.get(key);
      if (changed?.columns[column] === value && !changed.removed) found.push(changed.item);
    }
    return found;
  }

  /** Lays the batch's changes over stored items. `matches` must mean what their query did. */
  merged(stored: readonly Item[], matches: (item: Item, columns: Row) => boolean): Item[] {
    const found = this.#unchanged(stored);
    for (const { item, columns, removed } of this.#changed.values()) {
      if (!removed && matches(item, columns)) found.push(item);
    }
    return found;
  }

  /** The item must not be changed afterwards. */
  put(item: Item, form?: StoredForm<Item>): Version<Item> {
    return this.#change(item, false, form);
  }

  remove(item: Item): void {
    this.#change(item, true);
  }

  changes(): Version<Item>[] {
    return [...this.#changed.values()];
  }

  isChanged(key: string): boolean {
    return this.#changed.has(key);
  }

  /** What was read from the store, as it was there. */
  read(): readonly { item: Item; characters: number }[] {
    return this.#read;
  }

  /** The values of a column that were looked for in the store, and found. */
  present(column: string): string[] {
    const answers = [...(this.#lookups.get(column)?.answers ?? [])];
    return answers.filter(([, items]) => items.length > 0).map(([value]) => value);
  }

  write(): Write {
    const write = { table: this.#shape.table, put: [] as Row[], remove: [] as Row[] };
    for (const version of this.#changed.values()) {
      const { columns, removed } = version;
      columns.tenant = this.#tenant;
      if (!removed) columns.body = bodyOf(version);
      (removed ? write.remove : write.put).push(columns);
    }
    return write;
  }

  #change(item: Item, removed: boolean, form?: StoredForm<Item>): Version<Item> {
    const { keyOf, columnsOf } = this.#shape;
    const [key, columns] = [keyOf(item), columnsOf(form?.indexed ?? item)];
    const version = { item, columns, removed, form, body: undefined };
    this.#journal.set(this.#changed, key, version);
    for (const [column, index] of this.#indexes) enter(index, columns[column], key);
    return version;
  }

  #unchanged(stored: readonly Item[]): Item[] {
    return stored.filter((item) => !this.#changed.has(this.#shape.keyOf(item)));
  }

  #indexOn(column: string): Index {
    let index = this.#indexes.get(column);
    if (index === undefined) {
      index = new Map();
      for (const [key, { columns }] of this.#changed) enter(index, columns[column], key);
      // A rollback may bring back values that this has not seen.
      this.#journal.set(this.#indexes, column, index);
    }
    return index;
  }

  #storedWhere(column: string, value: string): readonly Item[] {
    const { sql, answers } = this.#lookupBy(column);
    let items = answers.get(value);
    if (items === undefined) {
      items = this.#tx.peek<Row>(sql, [this.#tenant, value]).map(({ body }) => {
        const text = String(body);
        const stored: Item = JSON.parse(text);
        const item = this.#revive?.(stored) ?? stored;
        this.#read.push({ item, characters: text.length });
        return item;
      });
      answers.set(value, items);
    }
    return items;
  }

  #lookupBy(column: string): Lookup<Item> {
    let lookup = this.#lookups.get(column);
    if (lookup === undefined) {
      lookup = { sql: queriesOn(this.#shape.table)(column), answers: new Map() };
      this.#lookups.set(column, lookup);
    }
    return lookup;
  }
}

export function bodies<Item>(rows: readonly Row[]): Item[] {
  return rows.map(({ body }) => JSON.parse(String(body)));
}
