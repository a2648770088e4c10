import pg from "pg";
import { randomToken } from "../../grants/random.ts";
import { prepared } from "./sql.ts";

const CHANNEL = "askfirst";
const CHECK_EVERY_MS = 1000;

type Listener = (lock?: string) => void;

/** Tells other nodes of this one's commits, and hears of theirs. */
export class Changes {
  readonly #node = randomToken();
  readonly #listeners = new Set<Listener>();
  readonly #config: pg.ClientConfig;
  #client: pg.Client | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(config: pg.ClientConfig) {
    this.#config = config;
  }

  /**
   * Queued behind the commit: inside it, NOTIFY would make all tenants' commits take turns. If the
   * commit fails, the other nodes look and find nothing new.
   */
  announce(client: pg.ClientBase, lock: string): Promise<unknown> {
    return client.query(prepared("SELECT pg_notify($1, $2)", [CHANNEL, `${this.#node}${lock}`]));
  }

  listen(listener: Listener): () => void {
    this.#listeners.add(listener);
    this.#connect();
    // A node can die between its commit and its notice, and a connection can drop unnoticed.
    this.#timer ??= setInterval(() => {
      this.#connect();
      this.#tell();
    }, CHECK_EVERY_MS).unref();
    return () => this.#listeners.delete(listener);
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    const client = this.#client;
    if (!client) return;
    setReferenced(client, true);
    await client.end();
  }

  #connect(): void {
    if (this.#client) return;
    const client = new pg.Client(this.#config);
    this.#client = client;
    const drop = () => {
      if (this.#client === client) this.#client = undefined;
      client.end().catch(() => {});
    };
    client.on("error", drop).on("notification", ({ payload = "" }) => {
      if (!payload.startsWith(this.#node)) this.#tell(payload.slice(this.#node.length));
    });
    client
      .connect()
      .then(() => client.query(`LISTEN ${CHANNEL}`))
      .then(() => {
        setReferenced(client, false);
        this.#tell();
      }, drop);
  }

  #tell(lock?: string): void {
    for (const listener of this.#listeners) listener(lock);
  }
}

/** Listening alone does not keep a process alive. */
function setReferenced(client: pg.Client, referenced: boolean): void {
  Reflect.apply(Reflect.get(client, referenced ? "ref" : "unref"), client, []);
}
