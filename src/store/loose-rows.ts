import type { Write } from "./collection.ts";
import type { Row, Table } from "./database.ts";
import type { Journal } from "./journal.ts";

/** A batch's rows that no command reads back, of any table. The last write of a row wins. */
export class LooseRows {
  readonly #rows = new Map<string, { table: Table; row: Row }>();
  readonly #journal: Journal;

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  put(table: Table, row: Row): void {
    const key = `${table.name} ${table.key.map((column) => row[column]).join("\t")}`;
    this.#journal.set(this.#rows, key, { table, row });
  }

  writes(): Iterable<Write> {
    const writes = new Map<Table, Write>();
    for (const { table, row } of this.#rows.values()) {
      const write = writes.get(table) ?? { table, put: [] };
      write.put.push(row);
      writes.set(table, write);
    }
    return writes.values();
  }
}
