import { AskfirstError, messageOf } from "../fault.ts";
import type { Place } from "../files/data-folder.ts";
import { sqliteFile } from "../files/data-folder.ts";
import { columnsOf, type Row, type Table } from "./database.ts";
import { PAGE_BYTES, PAGE_ROWS } from "./page.ts";

/** The whole store as of one moment. It has a connection of its own, and holds up no writer. */
export interface Snapshot {
  pages(table: Table): AsyncIterable<Row[]>;
  close(): Promise<void>;
}

export async function openSnapshot({ data, database }: Place): Promise<Snapshot> {
  try {
    return await (database === undefined ? ofSqlite(sqliteFile(data)) : ofPostgres(database));
  } catch (cause) {
    const message = `The store cannot be read: ${messageOf(cause)}.`;
    throw new AskfirstError("store_unavailable", message, { cause });
  }
}

const everyRow = (table: Table) => `SELECT ${columnsOf(table)} FROM ${table.name}`;

async function ofSqlite(file: string): Promise<Snapshot> {
  const { DatabaseSync } = await import("@photostructure/sqlite");
  const connection = new DatabaseSync(file, { readOnly: true, timeout: 15_000 });
  connection.exec("BEGIN");
  // An iterator must not outlive its statement, so none is left for the garbage collector.
  const statements: unknown[] = [];
  return {
    async *pages(table) {
      const page: Row[] = [];
      const statement = connection.prepare(everyRow(table));
      statements.push(statement);
      let room = PAGE_BYTES;
      for (const row of statement.iterate()) {
        room -= (row.body ?? row.payload ?? "").length;
        if (page.push(row) < PAGE_ROWS && room > 0) continue;
        yield page.splice(0);
        room = PAGE_BYTES;
      }
      if (page.length > 0) yield page;
    },
    async close() {
      // The driver closes only once its statements are collected, and would hold the snapshot.
      if (connection.isTransaction) connection.exec("ROLLBACK");
      connection.close();
    },
  };
}

async function ofPostgres(url: string): Promise<Snapshot> {
  const [{ default: pg }, { connectBy }] = await Promise.all([
    import("pg"),
    import("./postgres/connect.ts"),
  ]);
  const client = await connectBy(url, async (config) => {
    // A dropped connection fails the next statement.
    const opened = new pg.Client(config).on("error", () => {});
    await opened.connect().catch(async (error) => {
      await opened.end();
      throw error;
    });
    return opened;
  });
  await client.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
  return {
    async *pages(table) {
      await client.query(`DECLARE walk NO SCROLL CURSOR FOR ${everyRow(table)}`);
      for (;;) {
        const { rows } = await client.query(`FETCH ${PAGE_ROWS} FROM walk`);
        if (rows.length === 0) break;
        yield rows;
      }
      await client.query("CLOSE walk");
    },
    close: () => client.end(),
  };
}
