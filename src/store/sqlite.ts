import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  DatabaseSync,
  type DatabaseSyncInstance,
  type StatementSyncInstance,
} from "@photostructure/sqlite";
import { AskfirstError, messageOf } from "../fault.ts";
import { memoized } from "../memo.ts";
import {
  columnsOf,
  type Database,
  onConflict,
  type Row,
  SQLITE_PLACE,
  type Table,
  type Transaction,
  type Value,
} from "./database.ts";
import { damaged, PAGE_SIZE, requireEveryPage, requireRoom } from "./sqlite-file.ts";

const BUSY_FOR_MS = 15_000;
const POLL_EVERY_MS = 20;
const MOST_STATEMENTS = 500;

// SQLite's fixed words for these results. The binding's `all` gives no codes, but is quicker than `run`.
const BUSY = "database is locked";
const IO_ERROR = "disk I/O error";
const FULL = "database or disk is full";
const DAMAGED = ["database disk image is malformed", "file is not a database"];

const insertInto = memoized((table: Table) => {
  const columns = columnsOf(table);
  const values = columns.map(() => "?");
  const sql = `INSERT INTO ${table.name} (${columns}) VALUES (${values}) ${onConflict(table)}`;
  return { columns, sql };
});

export async function openSqlite(file: string): Promise<Database> {
  const database = new Sqlite(file);
  await database.configure().catch(async (error) => {
    await database.close();
    throw error;
  });
  return database;
}

class Sqlite implements Database {
  readonly dialect = "sqlite";
  readonly place = SQLITE_PLACE;
  readonly location: string;
  /** Undefined in memory. */
  readonly #file: string | undefined;
  readonly now = (): number => Date.now();
  readonly #connection: DatabaseSyncInstance;
  readonly #statements = new Map<string, StatementSyncInstance>();
  /** One connection serves everything, so a read waits rather than see an open transaction. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(file: string) {
    this.#file = file === ":memory:" ? undefined : resolve(file);
    this.location = this.#file ?? "the store";
    try {
      this.#connection = new DatabaseSync(file);
    } catch (cause) {
      const message = `Cannot open the store ${file}: ${messageOf(cause)}.`;
      throw new AskfirstError("store_unavailable", message, { cause });
    }
  }

  configure(): Promise<void> {
    return this.#inTurn(() => {
      this.#requireWhole();
      this.#connection.exec(`
        ${PAGE_SIZE};
        PRAGMA journal_mode = WAL;
        PRAGMA synchronous = FULL;
        PRAGMA fullfsync = ON;
        PRAGMA secure_delete = ON;
        PRAGMA cache_size = 1000;
        PRAGMA wal_autocheckpoint = 4000;`);
    });
  }

  check(): Promise<void> {
    return this.#inTurn(() => {
      this.#requireWhole();
      if (this.#file) requireRoom(this.#file);
    });
  }

  async isReadOnly(): Promise<boolean> {
    return false;
  }

  all<Found>(sql: string, params: readonly Value[] = []): Promise<Found[]> {
    return this.#inTurn(() => this.#all<Found>(sql, params));
  }

  prepared<Found>(sql: string, params: readonly Value[]): Promise<Found[]> {
    return this.all(sql, params);
  }

  transact<Result>(_lock: string, work: (tx: Transaction) => Promise<Result>): Promise<Result> {
    return this.#inTurn(async () => {
      // A deferred transaction that reads first cannot wait for the write lock; it can only fail.
      this.#prepared("BEGIN IMMEDIATE").all();
      try {
        const result = await work(this.#transaction);
        this.#prepared("COMMIT").all();
        return result;
      } finally {
        if (this.#connection.isTransaction) this.#connection.exec("ROLLBACK");
      }
    });
  }

  onChange(listener: () => void): () => void {
    let seen: Value | undefined;
    const timer = setInterval(async () => {
      const [row] = await this.all<Row>("PRAGMA data_version").catch(() => []);
      if (row === undefined || row.data_version === seen) return;
      seen = row.data_version;
      listener();
    }, POLL_EVERY_MS).unref();
    return () => clearInterval(timer);
  }

  async close(): Promise<void> {
    await this.#inTurn(() => this.#connection.isOpen && this.#connection.close());
  }

  readonly #transaction: Transaction = {
    all: async (sql, params = []) => this.#all(sql, params),
    peek: (sql, params) => this.#all(sql, params),
    load: async () => false,
    script: async (sql) => this.#connection.exec(sql),
    put: async (table, rows) => {
      const { columns, sql } = insertInto(table);
      const insert = this.#prepared(sql);
      for (const row of rows) insert.all(...columns.map((column) => row[column] ?? null));
    },
    remove: async ({ name, key }, rows) => {
      const remove = this.#prepared(`DELETE FROM ${name} WHERE ${key.join(" = ? AND ")} = ?`);
      for (const row of rows) remove.all(...key.map((column) => row[column] ?? null));
    },
  };

  #requireWhole(): void {
    if (!this.#file) return;
    const pragma = (name: string) => Number(this.#all<Row>(`PRAGMA ${name}`, [])[0]?.[name]);
    this.#connection.exec("BEGIN");
    try {
      requireEveryPage(this.#file, pragma("page_count"), pragma("page_size"));
    } finally {
      if (this.#connection.isTransaction) this.#connection.exec("ROLLBACK");
    }
  }

  #all<Found>(sql: string, params: readonly Value[]): Found[] {
    return this.#prepared(sql).all(...params);
  }

  #prepared(sql: string): StatementSyncInstance {
    let statement = this.#statements.get(sql);
    if (statement === undefined) {
      if (this.#statements.size >= MOST_STATEMENTS) this.#statements.clear();
      statement = this.#connection.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  /** SQLite's own busy time-out would stop the event loop, so the waiting is done here. */
  async #inTurn<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    const giveUpAt = performance.now() + BUSY_FOR_MS;
    for (;;) {
      const result = this.#turn.then(work);
      this.#turn = result.catch(() => {});
      try {
        return await result;
      } catch (error) {
        if (this.#file && DAMAGED.includes(messageOf(error))) {
          throw damaged(this.#file, messageOf(error));
        }
        if (messageOf(error) !== BUSY || performance.now() > giveUpAt) throw faultOf(error);
      }
      await sleep(1 + Math.random() * 3);
    }
  }
}

function faultOf(cause: unknown): AskfirstError {
  if (cause instanceof AskfirstError) return cause;
  const problem = messageOf(cause);
  if (problem === FULL) {
    const message = "The store's disk is full, so nothing was stored and nothing may run.";
    return new AskfirstError("store_full", message, { cause });
  }
  const hint = problem === IO_ERROR ? " Check that its disk has space." : "";
  const message = `The store cannot be used: ${problem}.${hint}`;
  return new AskfirstError("store_unavailable", message, { cause });
}
