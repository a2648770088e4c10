import type { Migration } from "./migration.ts";

export const decisions: Migration = ({ field }) => `
  ALTER TABLE holds ADD COLUMN action TEXT;
  UPDATE holds SET action = ${field("action")};
  ALTER TABLE actions ADD COLUMN disputed BIGINT;
  CREATE INDEX actions_disputed ON actions (tenant, seq) WHERE disputed IS NOT NULL;
`;
