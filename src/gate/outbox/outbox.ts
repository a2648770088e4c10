import { type ChannelName, channelNames, type Notice } from "../../actions/notice.ts";
import { sha256 } from "../../grants/digest.ts";
import { readHeads } from "../../store/audit-log.ts";
import type { Database } from "../../store/database.ts";
import type { Backlog } from "../../store/metrics.ts";
import { counted } from "../../store/metrics.ts";
import { newNotice, outboxTable } from "../../store/outbox.ts";
import { readSetting } from "../../store/settings.ts";
import { Memos } from "./memos.ts";
import { Queue, removeNotices } from "./queue.ts";

/** No tenant can have this name, so the outbox never takes a tenant's lock. */
const OUTBOX_LOCK = "\toutbox";
const DROPPED_AT_ONCE = 5000;
const YEAR_MS = 365 * 86_400_000;

/** Where an action's message stands in Slack, so that it can be updated. */
export interface SlackMessage {
  /** A person's id, or a channel as the operator named it. */
  destination: string;
  conversation: string;
  ts: string;
  /** The notice that posted it. */
  notice: string;
}

export interface OutboxCounts {
  channel: ChannelName;
  waiting: number;
  dead: number;
  /** The age of the oldest notice that waits, or 0. */
  lagMs: number;
}

/** The notices that commits have left to send, and what their senders must remember. */
export class Outbox {
  readonly memos: Memos;
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
    this.memos = new Memos(database);
  }

  queueOf(channel: ChannelName): Queue {
    return new Queue(this.#database, channel);
  }

  /** One entry for each channel that is on, over all tenants unless one is named. */
  async counts(now: number, tenant?: string): Promise<OutboxCounts[]> {
    const tenants = tenant === undefined ? [] : [tenant];
    const rows = (test: string) =>
      `FROM outbox WHERE channel = ? ${tenants.length > 0 ? "AND tenant = ?" : ""} AND due_at ${test}`;
    const sql = `SELECT ${counted(rows("IS NOT NULL"))} AS count, ${counted(rows("IS NULL"))} AS dead,
    (SELECT at ${rows("IS NOT NULL")} ORDER BY at LIMIT 1) AS oldest`;
    const counts: OutboxCounts[] = [];
    for (const { channel } of (await readSetting(this.#database, "channels")) ?? []) {
      const scope = [channel, ...tenants];
      const [row] = await this.#database.all<Backlog & { dead: number }>(sql, [
        ...scope,
        ...scope,
        ...scope,
      ]);
      const lagMs = Math.max(0, now - (row?.oldest ?? now));
      counts.push({ channel, waiting: row?.count ?? 0, dead: row?.dead ?? 0, lagMs });
    }
    return counts;
  }

  /** Happens once, whichever nodes try, and together with what `others` does to the memos. */
  async replace(notice: Notice, others: (memos: Memos) => Promise<Notice[]>): Promise<void> {
    await this.#database.transact(OUTBOX_LOCK, async (tx) => {
      if ((await removeNotices(tx, [notice])) === 0) return;
      const rows = await others(new Memos(tx));
      if (rows.length > 0) await tx.put(outboxTable, rows);
    });
  }

  /** Once a period, on one node: a checkpoint for each tenant whose log has grown since its last. */
  async queueCheckpoints(event: string, at: number, every: number): Promise<void> {
    const period = `checkpoints ${every} ${Math.floor(at / every)}`;
    if ((await this.memos.read(period)) !== undefined) return;
    await this.#database.transact(OUTBOX_LOCK, async (tx) => {
      const memos = new Memos(tx);
      if ((await memos.count(period, at + 2 * every)) > 1) return;
      for (const head of await readHeads(tx)) {
        const last = `checkpoint ${head.tenant}`;
        if ((await memos.read(last)) === head.seq) continue;
        await memos.raise(last, head.seq, at + YEAR_MS);
        const cause = { ...head, at, event, action: null, hash: sha256(head.hash) };
        await tx.put(outboxTable, [newNotice("webhook", cause)]);
      }
    });
  }

  slackMessages(action: string): Promise<SlackMessage[]> {
    const sql = "SELECT destination, conversation, ts, notice FROM slack_messages WHERE action = ?";
    return this.#database.all(sql, [action]);
  }

  async saveSlackMessage(
    action: string,
    { destination, conversation, ts, notice }: SlackMessage,
    expiresAt: number,
  ): Promise<void> {
    await this.#database.all(
      `INSERT INTO slack_messages (action, destination, conversation, ts, notice, expires_at)
     VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (action, destination) DO UPDATE SET
     conversation = excluded.conversation, ts = excluded.ts, notice = excluded.notice`,
      [action, destination, conversation, ts, notice, expiresAt],
    );
  }

  /** Drops what has expired, and notices from before `oldest` that nobody sent or revived. */
  async tidy(now: number, oldest: number): Promise<void> {
    await this.#database.all("DELETE FROM outbox_memos WHERE expires_at <= ?", [now]);
    await this.#database.all("DELETE FROM slack_messages WHERE expires_at <= ?", [now]);
    for (const channel of channelNames) {
      for (const test of ["IS NULL", "IS NOT NULL"]) {
        await this.#database.all(
          `DELETE FROM outbox WHERE id IN (SELECT id FROM outbox WHERE channel = ? AND due_at ${test}
           AND at < ? AND COALESCE(retried_at, 0) < ? LIMIT ${DROPPED_AT_ONCE})`,
          [channel, oldest, oldest],
        );
      }
    }
  }
}
