import type { Migration } from "./migration.ts";

export const gate: Migration = ({ narrow, wide }) => `
  CREATE TABLE policies (hash TEXT PRIMARY KEY, document TEXT NOT NULL);

  CREATE TABLE tenants (tenant TEXT PRIMARY KEY, seq BIGINT NOT NULL, hash TEXT NOT NULL) ${narrow};

  CREATE TABLE audit (
    tenant TEXT NOT NULL,
    seq BIGINT NOT NULL,
    at BIGINT NOT NULL,
    event TEXT NOT NULL,
    action TEXT,
    actor TEXT,
    seal TEXT,
    commitment TEXT NOT NULL,
    prev TEXT NOT NULL,
    hash TEXT NOT NULL,
    salt TEXT,
    payload TEXT,
    PRIMARY KEY (tenant, seq)
  );
  CREATE INDEX audit_by_action ON audit (action, seq) WHERE action IS NOT NULL;

  CREATE TABLE actions (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    seq BIGINT NOT NULL,
    agent TEXT NOT NULL,
    tool TEXT NOT NULL,
    run TEXT,
    created_at BIGINT NOT NULL,
    state TEXT NOT NULL,
    roles TEXT NOT NULL,
    amount BIGINT,
    currency TEXT,
    identity TEXT,
    due_at BIGINT,
    inbox_rank BIGINT,
    body TEXT NOT NULL
  ) ${wide};
  CREATE UNIQUE INDEX actions_in_order ON actions (tenant, seq);
  CREATE INDEX actions_by_state ON actions (tenant, state, seq);
  CREATE INDEX actions_by_agent ON actions (tenant, agent, seq);
  CREATE INDEX actions_by_tool ON actions (tenant, tool, seq);
  CREATE INDEX actions_by_run ON actions (tenant, run, seq) WHERE run IS NOT NULL;
  CREATE INDEX actions_by_identity ON actions (identity) WHERE identity IS NOT NULL;
  CREATE INDEX actions_due ON actions (tenant, due_at) WHERE due_at IS NOT NULL;
  CREATE INDEX actions_inbox ON actions (tenant, inbox_rank, seq) WHERE inbox_rank IS NOT NULL;

  CREATE TABLE aliases (
    id TEXT PRIMARY KEY,
    request TEXT NOT NULL,
    action TEXT NOT NULL
  ) ${narrow};

  CREATE TABLE marks (
    mark TEXT NOT NULL,
    seq BIGINT NOT NULL,
    action TEXT NOT NULL,
    PRIMARY KEY (mark, seq)
  ) ${narrow};

  CREATE TABLE counters (
    counter TEXT PRIMARY KEY,
    total BIGINT NOT NULL,
    since BIGINT NOT NULL
  ) ${narrow};

  CREATE TABLE charges (
    counter TEXT NOT NULL,
    at BIGINT NOT NULL,
    action TEXT NOT NULL,
    units BIGINT NOT NULL,
    PRIMARY KEY (counter, at, action)
  ) ${narrow};

  CREATE TABLE holds (
    tenant TEXT NOT NULL,
    scope TEXT NOT NULL,
    id TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (tenant, scope, id)
  );
  CREATE INDEX holds_by_id ON holds (tenant, id);
  CREATE INDEX holds_by_expiry ON holds (expires_at);

  CREATE TABLE freezes (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
  );

  CREATE TABLE people (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    email TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (email, tenant)
  );
  CREATE INDEX people_by_tenant ON people (tenant);

  CREATE TABLE credentials (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    digest TEXT NOT NULL UNIQUE,
    person TEXT,
    body TEXT NOT NULL
  );
  CREATE INDEX credentials_by_person ON credentials (person) WHERE person IS NOT NULL;
  CREATE INDEX credentials_keys ON credentials (tenant) WHERE person IS NULL;
`;
