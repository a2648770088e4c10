import pg from "pg";
import { sha256 } from "../../grants/digest.ts";
import type { Database, Transaction, Value } from "../database.ts";
import { Changes } from "./changes.ts";
import {
  connectBy,
  refuseReadOnly,
  requireSession,
  SERVER_ROLE,
  type ServerRole,
} from "./connect.ts";
import { faultOf, numbered, prepared } from "./sql.ts";
import { PostgresTransaction } from "./transaction.ts";
import type { Connection } from "./url.ts";

const CLOCK = "SELECT CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT) AS now";

/**
 * A node that hangs loses its lock, and a commit is on disk whatever the server's default. Every
 * statement here reads by key, so a plan made while a table was small must still use its index.
 */
const SETTINGS = `
  SELECT set_config('lock_timeout', '20s', true),
    set_config('idle_in_transaction_session_timeout', '15s', true),
    set_config('enable_seqscan', 'off', true),
    set_config('enable_bitmapscan', 'off', true),
    set_config('jit', 'off', true),
    set_config('plan_cache_mode', 'force_generic_plan', true),
    set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true)`;

const CLOCK_UNDER_LOCK = `${CLOCK}
  FROM pg_advisory_xact_lock(hashtextextended(concat(current_schema(), ' ', $1::text), 0))`;

export function openPostgres(url: string): Promise<Database> {
  return connectBy(url, async (config, session) => {
    const database = new Postgres(config, session);
    await database.readClock().catch(async (error) => {
      await database.close();
      throw error;
    });
    return database;
  });
}

class Postgres implements Database {
  readonly dialect = "postgres";
  readonly place: string;
  readonly location = "PostgreSQL's data directory";
  readonly #pool: pg.Pool;
  readonly #changes: Changes;
  /** The server's clock less this process's monotonic one, as of the last transaction. */
  #offset = 0;

  constructor(given: pg.ClientConfig, session: Connection["session"]) {
    const { host, port, database, user, options } = given;
    this.place = `postgres-${sha256(JSON.stringify([host, port, database, user, options])).slice(0, 16)}`;
    const config = {
      ...given,
      query_timeout: 120_000,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
    };
    this.#changes = new Changes(config);
    this.#pool = new pg.Pool({
      ...config,
      pipeline: true,
      allowExitOnIdle: true,
      onConnect: (client) => requireSession(client, session),
    });
    // A dropped connection fails the statement that is using it, and the pool then replaces it.
    this.#pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  }

  readonly now = (): number => performance.now() + this.#offset;

  async readClock(): Promise<void> {
    this.#setClock(await this.all(CLOCK));
  }

  async check(): Promise<void> {
    refuseReadOnly((await this.all<ServerRole>(SERVER_ROLE))[0]);
  }

  async isReadOnly(): Promise<boolean> {
    const [role] = await this.all<ServerRole>(SERVER_ROLE);
    return Boolean(role?.standby || role?.readOnly);
  }

  all<Found>(sql: string, params: readonly Value[] = []): Promise<Found[]> {
    return this.#rows({ text: numbered(sql), values: [...params] });
  }

  prepared<Found>(sql: string, params: readonly Value[]): Promise<Found[]> {
    return this.#rows(prepared(numbered(sql), [...params]));
  }

  async transact<Result>(
    lock: string,
    work: (tx: Transaction) => Promise<Result>,
    peekAhead?: (tx: Transaction) => void,
  ): Promise<Result> {
    let client: pg.PoolClient | undefined;
    try {
      client = await this.#pool.connect();
      const tx = new PostgresTransaction(client);
      peekAhead?.(tx);
      tx.gather();
      await Promise.all([
        client.query("BEGIN ISOLATION LEVEL READ COMMITTED"),
        client.query(prepared(SETTINGS)),
        client.query(prepared(CLOCK_UNDER_LOCK, [lock])).then(({ rows }) => this.#setClock(rows)),
        // The reads are queued behind the lock, so they see every commit that came before it.
        tx.load(),
      ]);
      const result = await work(tx);
      const committed = tx.commit();
      if (tx.wrote) this.#changes.announce(client, lock).catch(() => {});
      await committed;
      client.release();
      return result;
    } catch (error) {
      // Ending the connection rolls back, whatever state it was left in.
      client?.release(true);
      throw faultOf(error);
    }
  }

  onChange(listener: (lock?: string) => void): () => void {
    return this.#changes.listen(listener);
  }

  async close(): Promise<void> {
    if (this.#pool.ending) return;
    await Promise.all([this.#changes.close(), this.#pool.end()]);
  }

  async #rows<Found>(query: pg.QueryConfig): Promise<Found[]> {
    try {
      return (await this.#pool.query(query)).rows;
    } catch (error) {
      throw faultOf(error);
    }
  }

  #setClock([row]: readonly { now: number }[]): void {
    if (!row) throw new Error("it did not give the time");
    this.#offset = row.now - performance.now();
  }
}
