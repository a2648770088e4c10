import type { Migration } from "./migration.ts";

export const oversight: Migration = ({ narrow }) => `
  ALTER TABLE actions ADD COLUMN drill BIGINT;
  ALTER TABLE actions ADD COLUMN incident_at BIGINT;
  CREATE INDEX actions_drills ON actions (tenant, seq) WHERE drill IS NOT NULL;
  CREATE INDEX actions_incidents ON actions (tenant, incident_at, seq) WHERE incident_at IS NOT NULL;

  CREATE TABLE drill_switches (id TEXT PRIMARY KEY, tenant TEXT NOT NULL, body TEXT NOT NULL) ${narrow};
`;
