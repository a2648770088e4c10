import type { Queries } from "./database.ts";

/** Where an action's message stands in Slack, so that it can be updated. */
export interface SlackMessage {
  /** A person's id, or a channel as the operator named it. */
  destination: string;
  conversation: string;
  ts: string;
  /** The notice that posted it. */
  notice: string;
}

export function readSlackMessages(queries: Queries, action: string): Promise<SlackMessage[]> {
  const sql = "SELECT destination, conversation, ts, notice FROM slack_messages WHERE action = ?";
  return queries.all(sql, [action]);
}

export async function saveSlackMessage(
  queries: Queries,
  action: string,
  { destination, conversation, ts, notice }: SlackMessage,
  expiresAt: number,
): Promise<void> {
  await queries.all(
    `INSERT INTO slack_messages (action, destination, conversation, ts, notice, expires_at)
     VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (action, destination) DO UPDATE SET
     conversation = excluded.conversation, ts = excluded.ts, notice = excluded.notice`,
    [action, destination, conversation, ts, notice, expiresAt],
  );
}
