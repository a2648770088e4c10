import type { ChannelName, Notice } from "../../actions/notice.ts";
import { randomToken } from "../../grants/random.ts";
import { oneOf } from "../../store/actions.ts";
import type { Database, Queries } from "../../store/database.ts";
import { readLockout } from "../../store/lockout.ts";
import { Memos } from "./memos.ts";

const LARGEST_DIGEST = 1000;

/** The time for which a sender holds the notices that it is working on. */
export interface Lease {
  now: number;
  until: number;
}

/** One sender's hold on one channel's notices. */
export class Queue {
  readonly #holder = randomToken();
  readonly #database: Database;
  readonly #channel: ChannelName;
  readonly #memos: Memos;

  constructor(database: Database, channel: ChannelName) {
    this.#database = database;
    this.#channel = channel;
    this.#memos = new Memos(database);
  }

  async hasWork(now: number): Promise<boolean> {
    const sql = "SELECT MIN(due_at) AS due_at FROM outbox WHERE channel = ? AND due_at IS NOT NULL";
    const [next] = await this.#database.all<Pick<Notice, "due_at">>(sql, [this.#channel]);
    if ((next?.due_at ?? Infinity) > now) return false;
    if (((await this.#memos.read(`pause ${this.#channel}`)) ?? 0) > now) return false;
    // A store that was moved has given its notices to another, which sends them.
    return !(await readLockout(this.#database));
  }

  /** Has every node leave the channel alone. */
  pause(until: number): Promise<void> {
    return this.#memos.raise(`pause ${this.#channel}`, until, until);
  }

  leaseDue(lease: Lease, limit: number): Promise<Notice[]> {
    return this.#take("channel", this.#channel, lease, limit);
  }

  leaseDigest(digest: string, lease: Lease): Promise<Notice[]> {
    return this.#take("digest", digest, lease, LARGEST_DIGEST);
  }

  /** Moves the end of a lease: later to keep it, or to the present to give it up. */
  async moveLease(notices: readonly Notice[], until: number): Promise<void> {
    const { sql, params } = idsOf(notices);
    const update = `UPDATE outbox SET due_at = ? WHERE lease = ? AND ${sql}`;
    await this.#database.all(update, [until, this.#holder, ...params]);
  }

  async remove(notices: readonly Notice[]): Promise<void> {
    await removeNotices(this.#database, notices);
  }

  /** With no time to try again, they become dead letters. */
  async fail(notices: readonly Notice[], error: string, dueAt: number | null): Promise<void> {
    const { sql, params } = idsOf(notices);
    await this.#database.all(
      `UPDATE outbox SET due_at = ?, error = ?, attempts = attempts + 1, lease = NULL
       WHERE lease = ? AND ${sql}`,
      [dueAt, error, this.#holder, ...params],
    );
  }

  /** Passes over rows that another node is taking. Two nodes that waited for them could deadlock. */
  async #take(column: "channel" | "digest", value: string, lease: Lease, limit: number) {
    const locking = this.#database.dialect === "postgres" ? "FOR UPDATE SKIP LOCKED" : "";
    const taken = await this.#database.all<Notice>(
      `WITH due AS MATERIALIZED (
         SELECT id FROM outbox WHERE ${column} = ? AND due_at <= ?
         ORDER BY due_at, seq LIMIT ? ${locking})
       UPDATE outbox SET lease = ?, due_at = ? WHERE id IN (SELECT id FROM due) RETURNING *`,
      [value, lease.now, limit, this.#holder, lease.until],
    );
    return taken.sort((a, b) => a.seq - b.seq);
  }
}

function idsOf(notices: readonly Notice[]) {
  const ids = notices.map(({ id }) => id);
  return oneOf("id", ids);
}

/** Returns how many were still there. */
export async function removeNotices(queries: Queries, notices: readonly Notice[]): Promise<number> {
  const { sql, params } = idsOf(notices);
  return (await queries.all(`DELETE FROM outbox WHERE ${sql} RETURNING id`, params)).length;
}
