import type { Migration } from "./migration.ts";

export const administration: Migration = () => `
  ALTER TABLE actions ADD COLUMN change_kind TEXT;
  CREATE INDEX audit_of_policies ON audit (seq) WHERE event = 'policy.activated';
`;
