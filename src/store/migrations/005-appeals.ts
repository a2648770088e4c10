import type { Migration } from "./migration.ts";

export const appeals: Migration = () => `
  ALTER TABLE actions ADD COLUMN appeal_role TEXT;
  ALTER TABLE actions ADD COLUMN appeal_due_at BIGINT;
  ALTER TABLE actions ADD COLUMN appeal_answered_at BIGINT;
  CREATE INDEX actions_open_appeals ON actions (tenant, appeal_due_at, seq)
    WHERE appeal_due_at IS NOT NULL;
  CREATE INDEX actions_answered_appeals ON actions (tenant, appeal_answered_at, seq)
    WHERE appeal_answered_at IS NOT NULL;
`;
