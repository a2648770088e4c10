import type pg from "pg";
import {
  columnsOf,
  onConflict,
  type Row,
  type Table,
  type Transaction,
  type Value,
} from "../database.ts";
import { numbered, prepared, textArray } from "./sql.ts";

type Params = readonly Exclude<Value, null>[];

const NO_ROWS: readonly never[] = [];

/**
 * Sends statements without waiting for each reply, so that a batch costs a few round trips however
 * many commands it holds. PostgreSQL runs them in order, and after a failure runs no more.
 */
export class PostgresTransaction implements Transaction {
  /** Whether anything was written, and other nodes should hear of it. */
  wrote = false;
  readonly #client: pg.Client;
  /** Both by statement, then by parameters. */
  readonly #loaded = new Map<string, Map<string, readonly unknown[]>>();
  readonly #missed = new Map<string, Map<string, Params>>();
  readonly #sent: Promise<unknown>[] = [];

  constructor(client: pg.Client) {
    this.#client = client;
  }

  async all<Found>(sql: string, params: readonly Value[] = []): Promise<Found[]> {
    const { rows } = await this.#afterSent(this.#client.query(numbered(sql), [...params]));
    return rows;
  }

  async script(sql: string): Promise<void> {
    await this.#afterSent(this.#client.query(sql));
  }

  peek<Found>(sql: string, params: Params): readonly Found[] {
    const key = JSON.stringify(params);
    const rows = this.#loaded.get(sql)?.get(key);
    if (rows) return rows as readonly Found[];
    this.#missed.set(sql, (this.#missed.get(sql) ?? new Map()).set(key, params));
    return NO_ROWS;
  }

  async load(): Promise<boolean> {
    const missed = [...this.#missed];
    this.#missed.clear();
    const found = await Promise.all(missed.map(([sql, wanted]) => this.#fetch(sql, wanted)));
    return found.includes(true);
  }

  async put(table: Table, rows: readonly Row[]): Promise<void> {
    const { name } = table;
    const columns = columnsOf(table);
    const records = `json_populate_recordset(NULL::${name}, $1)`;
    const insert = (select: string) =>
      `INSERT INTO ${name} (${columns}) ${select} ${onConflict(table)}`;
    if (!columns.includes("body")) {
      return this.#send(insert(`SELECT ${columns} FROM ${records}`), [JSON.stringify(rows)]);
    }

    // Bodies travel beside the JSON, where they need not be escaped and parsed. `ROWS FROM` pairs
    // each record with the text in the same place, in a column that it names after the function.
    const selected = columns.map((column) => (column === "body" ? "paired.unnest" : column));
    const small = columns.filter((column) => column !== "body");
    this.#send(
      insert(`SELECT ${selected} FROM ROWS FROM (${records}, unnest($2::text[])) AS paired`),
      [JSON.stringify(rows, small), textArray(rows.map(bodyIn))],
    );
  }

  async remove({ name, key }: Table, rows: readonly Row[]): Promise<void> {
    const same = key.map((column) => `${name}.${column} = gone.${column}`).join(" AND ");
    const gone = `json_populate_recordset(NULL::${name}, $1) AS gone`;
    this.#send(`DELETE FROM ${name} USING ${gone} WHERE ${same}`, [JSON.stringify(rows)]);
  }

  /** Sends the statements from now until the next wait as one packet. */
  gather(): void {
    const { stream } = this.#client.connection;
    stream.cork();
    process.nextTick(() => stream.uncork());
  }

  async commit(): Promise<void> {
    const { command } = await this.#afterSent(this.#client.query("COMMIT"));
    // PostgreSQL answers the COMMIT of a failed transaction with a rollback, not with an error.
    if (command !== "COMMIT") throw new Error("the transaction was rolled back");
  }

  /**
   * Runs one statement once for each set of parameters, as a single query. Without `OFFSET 0`, the
   * planner may make a join of it and read a whole index.
   */
  async #fetch(sql: string, wanted: Map<string, Params>): Promise<boolean> {
    const sets = [...wanted.values()];
    const sample = sets[0] ?? [];
    const arrays = sample.map(
      (value, i) => `$${i + 2}::${typeof value === "number" ? "bigint" : "text"}[]`,
    );
    const text = `
      SELECT wanted.n AS wanted, found.*
      FROM unnest(${["$1::int[]", ...arrays]}) AS wanted (${["n", ...sample.map((_, i) => `p${i + 1}`)]}),
        LATERAL (${numbered(sql, (position) => `wanted.p${position}`)} OFFSET 0) AS found`;
    const values = [sets.map((_, n) => n), ...sample.map((_, i) => sets.map((set) => set[i]))];
    const { rows } = await this.#prepared(text, values);

    const answers = sets.map((): unknown[] => []);
    for (const { wanted: n, ...row } of rows) answers[n]?.push(row);
    const loaded = this.#loaded.get(sql) ?? new Map();
    for (const [n, key] of [...wanted.keys()].entries()) loaded.set(key, answers[n]);
    this.#loaded.set(sql, loaded);
    return rows.length > 0;
  }

  #send(text: string, values: unknown[]): void {
    this.wrote = true;
    const reply = this.#prepared(text, values);
    // Its failure is raised by whichever statement is awaited next.
    reply.catch(() => {});
    this.#sent.push(reply);
  }

  #prepared(text: string, values: unknown[]): Promise<pg.QueryResult> {
    const reply = this.#client.query(prepared(text, values));
    // The server starts on the first statement, and the rest follow together.
    this.gather();
    return reply;
  }

  async #afterSent<Reply>(reply: Promise<Reply>): Promise<Reply> {
    reply.catch(() => {});
    await Promise.all(this.#sent.splice(0));
    return reply;
  }
}

function bodyIn({ body }: Row): string {
  if (typeof body !== "string") throw new Error("a row has no body");
  return body;
}
