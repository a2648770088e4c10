import type { Migration } from "./migration.ts";

export const standing: Migration = () => `
  CREATE TABLE standing (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    scope TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
  );
  CREATE INDEX standing_by_scope ON standing (tenant, scope);
`;
