export type Value = string | number | null;
export type Row = Record<string, Value>;

export interface Statement {
  sql: string;
  params: readonly Value[];
}

/** What a bulk write needs to know of a table. */
export interface Table {
  name: string;
  key: readonly string[];
  /** Set on insert only. Leaving them out of an update spares their indexes. */
  fixed: readonly string[];
  /** Replaced when a row with that key exists. With none, an existing key is an error. */
  changing: readonly string[];
}

/** SQL that both databases take, with `?` for each parameter and for nothing else. */
export interface Queries {
  all<Found = Row>(sql: string, params?: readonly Value[]): Promise<Found[]>;
}

export interface Transaction extends Queries {
  /**
   * A read for code that cannot wait. A database across a network answers with no rows until
   * `load` has fetched them, so the caller repeats its work for as long as `load` returns true.
   */
  peek<Found = Row>(sql: string, params: readonly Exclude<Value, null>[]): readonly Found[];
  /** Fetches what `peek` could not answer, and says whether any of its answers was wrong. */
  load(): Promise<boolean>;
  put(table: Table, rows: readonly Row[]): Promise<void>;
  remove(table: Table, keys: readonly Row[]): Promise<void>;
  /** Runs statements that have no parameters. */
  script(sql: string): Promise<void>;
}

export const SQLITE_PLACE = "sqlite";

export interface Database extends Queries {
  readonly dialect: "sqlite" | "postgres";
  /** Tells it from other stores that one data folder is used with. It is fit for a file's name. */
  readonly place: string;
  /** Where its data is, in words for an operator. */
  readonly location: string;
  /** Throws if it is read-only, damaged or out of room, as far as that shows without a write. */
  check(): Promise<void>;
  isReadOnly(): Promise<boolean>;
  /** The clock that all processes on this database share, in epoch milliseconds. */
  now(): number;
  /** As `all`, with a plan that is kept. PostgreSQL renews it when it next analyses the table. */
  prepared<Found = Row>(sql: string, params: readonly Value[]): Promise<Found[]>;
  /**
   * Resolves once the work is durably committed. No two transactions with the same `lock` overlap,
   * in any process. Inside, use only the transaction, and wait for nothing else. A database
   * across a network fetches whatever `peekAhead` peeks at in the round trip that takes the lock.
   */
  transact<Result>(
    lock: string,
    work: (tx: Transaction) => Promise<Result>,
    peekAhead?: (tx: Transaction) => void,
  ): Promise<Result>;
  /** Calls back when another process may have committed, with the `lock` if it is known. */
  onChange(listener: (lock?: string) => void): () => void;
  close(): Promise<void>;
}

export function columnsOf(table: Table): string[] {
  return [...table.key, ...table.fixed, ...table.changing];
}

export function onConflict({ key, changing }: Table): string {
  if (changing.length === 0) return "";
  const updates = changing.map((column) => `${column} = excluded.${column}`);
  return `ON CONFLICT (${key.join(", ")}) DO UPDATE SET ${updates.join(", ")}`;
}
