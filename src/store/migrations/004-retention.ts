import type { Migration } from "./migration.ts";

export const retention: Migration = ({ narrow }) => `
  CREATE TABLE retention (
    tenant TEXT NOT NULL,
    kind TEXT NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (tenant, kind)
  ) ${narrow};
`;
