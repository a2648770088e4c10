import type { Migration } from "./migration.ts";

export const machine: Migration = ({ narrow }) => `
  ALTER TABLE tenants ADD COLUMN clock TEXT;
  UPDATE tenants SET clock = (SELECT '{"at":' || audit.at || '}' FROM audit
    WHERE audit.tenant = tenants.tenant AND audit.seq = tenants.seq);

  CREATE TABLE signing_keys (kid TEXT PRIMARY KEY, purpose TEXT NOT NULL, revoked BIGINT NOT NULL) ${narrow};

  CREATE TABLE probes (id TEXT PRIMARY KEY, filler TEXT NOT NULL);

  INSERT INTO settings (name, value) SELECT 'unsealed', 'true' WHERE EXISTS (SELECT 1 FROM tenants);
`;
