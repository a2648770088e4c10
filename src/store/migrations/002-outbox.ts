import type { Migration } from "./migration.ts";

export const outbox: Migration = ({ narrow }) => `
  CREATE TABLE outbox (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    channel TEXT NOT NULL,
    event TEXT NOT NULL,
    action TEXT,
    seq BIGINT NOT NULL,
    at BIGINT NOT NULL,
    recipient TEXT,
    digest TEXT,
    due_at BIGINT,
    lease TEXT,
    attempts BIGINT NOT NULL,
    retried_at BIGINT,
    error TEXT
  );
  CREATE INDEX outbox_due ON outbox (channel, due_at, seq) WHERE due_at IS NOT NULL;
  CREATE INDEX outbox_by_age ON outbox (channel, at) WHERE due_at IS NOT NULL;
  CREATE INDEX outbox_by_digest ON outbox (digest) WHERE digest IS NOT NULL;
  CREATE INDEX outbox_dead ON outbox (tenant, id) WHERE due_at IS NULL;
  CREATE INDEX outbox_dead_by_age ON outbox (channel, at) WHERE due_at IS NULL;

  CREATE TABLE outbox_memos (
    name TEXT PRIMARY KEY,
    value BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
  ) ${narrow};
  CREATE INDEX outbox_memos_by_expiry ON outbox_memos (expires_at);

  CREATE TABLE slack_messages (
    action TEXT NOT NULL,
    destination TEXT NOT NULL,
    conversation TEXT NOT NULL,
    ts TEXT NOT NULL,
    notice TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (action, destination)
  ) ${narrow};
  CREATE INDEX slack_messages_by_expiry ON slack_messages (expires_at);
`;
