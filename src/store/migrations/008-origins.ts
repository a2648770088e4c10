import type { Migration } from "./migration.ts";

export const origins: Migration = () => `
  CREATE TABLE run_memory (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    run TEXT NOT NULL,
    ends_at BIGINT,
    body TEXT NOT NULL
  );
  CREATE INDEX run_memory_by_run ON run_memory (run);
  CREATE INDEX run_memory_by_end ON run_memory (ends_at) WHERE ends_at IS NOT NULL;
`;
