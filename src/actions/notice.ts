export const channelNames = ["slack", "email", "webhook"] as const;

export type ChannelName = (typeof channelNames)[number];

export interface Subscription {
  channel: ChannelName;
  events: readonly string[];
  reaches: "people" | "programs";
}

/** One row of the outbox. It holds ids only, so erasing a person's data need not touch it. */
export type Notice = {
  id: string;
  tenant: string;
  channel: ChannelName;
  event: string;
  action: string | null;
  /** The audit entry that it tells of. */
  seq: number;
  at: number;
  /** A person's id or a role. Null until the channel has worked out who must hear of it. */
  recipient: string | null;
  /** Notices that share this are sent as one message. */
  digest: string | null;
  /** When to try it, or when its lease ends. Null makes it a dead letter. */
  due_at: number | null;
  lease: string | null;
  attempts: number;
  /** When an admin last revived it. */
  retried_at: number | null;
  error: string | null;
};
