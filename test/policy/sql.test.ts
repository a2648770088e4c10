import fc from "fast-check";
import pg from "pg";
import { expect, it, onTestFinished } from "vitest";
import { definePolicy } from "../../src/index.ts";
import { plainFunctions } from "../../src/policy/sql/built-ins.ts";
import { formatSql } from "../../src/policy/sql/format.ts";
import { parseSql } from "../../src/policy/sql/parser.ts";
import { readSql } from "../../src/policy/sql/read-sql.ts";
import { testGate } from "../../src/testing/index.ts";
import { onPostgres } from "../support/stores.ts";

const kindsOf = (text) => [...(readSql(text)?.kinds ?? ["unreadable"])].sort().join(" ");

it.each([
  ["select count(*), lower(o.name) from orders o where id between 1 and 9 group by 2;", "read"],
  ["SELECT extract(year FROM at), trim(name), at AT TIME ZONE 'UTC', tags[1] FROM t", "read"],
  ["with a as (select 1) select * from a union table b -- ; drop table t", "read"],
  ["select 'a; delete from t', e.key from t, jsonb_each(t.j) e where x not like 'a%'", "read"],
  ["select d.d::date from generate_series(now(), now(), '1 day') d", "read"],
  ["select x.a, (jsonb_each(j)).key from t, jsonb_to_recordset(j) x(a int)", "read"],
  ["select (select u.a from unnest(x) u(a)), (select u.a from unnest(y) u(a)) from t", "read"],
  ["select * from t tablesample system (1) where a like 'a\\_%' escape '\\'", "read"],
  ["select pg_get_userbyid(relowner), current_setting('timezone') from pg_class", "read"],
  ["select system('reboot')", "other"],
  ["select nextval.nextval from unnest(array['s'::regclass]) nextval(a)", "other"],
  ["select pg_read_file.pg_read_file from json_array_elements_text('[]') pg_read_file", "other"],
  ["explain select 1", "read"],
  ["show timezone", "read"],
  ["with d as (delete from t returning *) select * from d", "delete"],
  ["(with u as (update t set a = 1 returning a) select * from u) union select 1", "update"],
  ["explain analyze insert into t values (1)", "insert"],
  ["insert into t values (1) on conflict (id) do update set a = 1", "insert update"],
  ["merge into t using s on t.id = s.id when matched then delete", "delete"],
  ["select * into copy from t", "schema"],
  ["drop table t", "schema"],
  ["select 1; select 2", "other"],
  ["select * from t for update", "other"],
  ["select nextval('s')", "other"],
  ["select public.lower('a')", "other"],
  ["select 1 operator(public.+) 1", "other"],
  ["select ('s'::regclass).nextval", "other"],
  ["select t.nextval from unnest(array['s'::regclass]) t", "other"],
  ["copy t to program 'x'", "other"],
  ["set role admin", "other"],
  ["do $$ begin delete from t; end $$", "unreadable"],
  ["select 'a\\', 1 --'; delete from t", "unreadable"],
  ["select 1\0; delete from t", "unreadable"],
  ["selec 1", "unreadable"],
  ["", "unreadable"],
])("%s is %s", (text, kinds) => expect(kindsOf(text)).toBe(kinds));

it("survives text that is too deep or too long, and reads the next", () => {
  expect(kindsOf(`select ${"(".repeat(40_000)}1${")".repeat(40_000)}`)).toBe("unreadable");
  expect(kindsOf(`select 1${" ".repeat(100_000)}`)).toBe("unreadable");
  expect(kindsOf(`delete from t where ${"1+".repeat(30_000)}1`)).toMatch(/^(delete|unreadable)$/);
  expect(kindsOf("select 1")).toBe("read");
});

it("decides by kind, table and WHERE", async () => {
  const rule = (test, then, budgets) => ({ if: { "args.sql": test }, then, budgets });
  const rules = [
    rule({ statement: ["read"], tables: ["orders", "report.*"] }, "allow", ["calls"]),
    rule({ statement: ["update"], tables: ["orders"], missingWhere: false }, "allow", ["calls"]),
    rule({ statement: ["delete"], missingWhere: true }, "block"),
    rule({ statement: ["read"], tables: ["report.pay", "vault.*"] }, "block"),
  ];
  const gate = await testGate({
    policy: definePolicy({
      version: 1,
      budgets: { calls: { calls: 100, per: "agent", window: "1h" } },
      tools: { query: { class: "destructive", approvers: "dba", args: { sql: "sql" }, rules } },
    }),
  });
  onTestFinished(() => gate.close());
  const cases = {
    "select * from ORDERS join report.daily using (id)": "allow",
    "with recent as (select * from public.orders) select * from recent": "allow",
    "update orders set a = 1 where id = 7": "allow",
    "select * from other.orders": "ask",
    "select (select max(id) from users) from orders": "ask",
    "with users as (select * from users) select * from users": "ask",
    "select * from (with users as (select 1) select 1) a, users": "ask",
    "with users as (select 1) update users set a = 1 where id = 7": "ask",
    "update orders set a = 1 where 1 = 1": "ask",
    "delete from orders where id = 7": "ask",
    "delete from orders": "block",
    "select 1; truncate orders": "block",
    "select * from pay": "block",
    "select * from vault.keys": "block",
  };
  const decided = {};
  for (const sql of Object.keys(cases)) {
    decided[sql] = (await gate.agent("a").propose({ tool: "query", args: { sql } }, sql)).decision;
  }
  expect(decided).toEqual(cases);
});

it("shows one clause a line, and the same statement", () => {
  const text =
    "select 'ção from', left(a, 1) from t left join (select id from u) v using (id) where a = 1; drop table t";
  expect(formatSql(text).split("\n")).toEqual([
    "select 'ção from', left(a, 1)",
    "from t",
    "left join (select id",
    "  from u) v using (id)",
    "where a = 1;",
    "drop table t",
  ]);
  const bare = (sql) =>
    JSON.stringify(parseSql(sql)).replace(/"\w*(location|_len|_start|_end)":\d+/g, "");
  expect(bare(formatSql(text))).toBe(bare(text));
});

const fill = (templates, ...parts) =>
  fc
    .tuple(fc.constantFrom(...templates), ...parts)
    .map(([template, ...texts]) => template.replace(/\{(\d)\}/g, (_, at) => texts[at]));

const { statement } = fc.letrec((tie) => ({
  value: fc.oneof(
    { depthSize: "small" },
    fc.constantFrom("1", "1", "length('; delete from t')", "abs(-1)", "2 /* ' */"),
    fc.constantFrom(
      ...["nextval('s')", "pg_catalog.setval('s', 9)", "bump()", "('s'::regclass).nextval"],
      ...["lo_create(0)::int", "1 %% 1", `U&"next\\0076al"('s')`],
      "(select x.nextval from unnest(array['s'::regclass]) x)",
      "(select regclass.nextval from cast('s' as regclass))",
      "(select nextval.nextval::int from unnest(array['s'::regclass]) nextval)",
      "(select nextval.nextval from unnest(array['s'::regclass]) nextval(a))",
      "(select x.nextval from rows from (unnest(array['s'::regclass])) x)",
      "(select (select x.nextval from unnest(array['s'::regclass]) x) from unnest(array[1]) x(nextval))",
      "(select unnest.nextval from unnest(array['s'::regclass]))",
      "length(query_to_xml('select bump()', true, true, '')::text)",
    ),
    fill(
      ["coalesce({0}, 1)", "(select {0})", "case when true then {0} end", "(array[{0}])[1]"],
      tie("value"),
    ),
  ),
  query: fc.oneof(
    { depthSize: "small" },
    fill(
      [
        ...["select {0}", "values ({0})", "select n from t where n <= {0}"],
        ...["select n from t order by {0} + n", "select n from t limit {0}"],
        ...["select sum(n) over (order by {0} + n) from t", "select n from t for update"],
        "select * from generate_series(1, {0})",
      ],
      tie("value"),
    ),
    fc.constantFrom("update t set n = n + 1 returning n", "insert into t values (1) returning n"),
    fill(
      ["with w as ({0}) {1}", "({0}) union all ({1})", "select 1 from ({0}) a, ({1}) b"],
      tie("query"),
      tie("query"),
    ),
  ),
  statement: fill(
    [
      ...["{0}", "{0}", "{0};", "{0} -- {1}", "{0}; {1}", "explain analyze {0}"],
      ...["select * into made from ({0}) a", "create table made as {0}"],
    ],
    tie("query"),
    tie("query"),
  ),
}));

onPostgres((newStore) => {
  it("lists only functions of PostgreSQL's own, and none that it lets write", async () => {
    const client = new pg.Client((await newStore()).database);
    await client.connect();
    onTestFinished(() => client.end());
    const { rows } = await client.query(
      `select name, bool_or(provolatile = 'v') as varies from unnest($1::text[]) name
        left join pg_proc on proname = name group by name order by name`,
      [[...plainFunctions]],
    );
    const namesWhere = (wanted) =>
      rows.filter(({ varies }) => varies === wanted).map(({ name }) => name);
    expect(namesWhere(null).filter((name) => name !== "any_value")).toEqual([]);
    const varying =
      /^(?:random|gen_random_uuid|clock_timestamp|pg_\w+_size|pg_blocking_pids|pg_is_in_recovery)$/;
    expect(namesWhere(true).filter((name) => !varying.test(name))).toEqual([]);
  });

  it("calls no generated statement a read that changes anything", async () => {
    const client = new pg.Client((await newStore()).database);
    await client.connect();
    onTestFinished(() => client.end());
    await client.query(`create table t (n int); insert into t values (1); create sequence s;
      create function bump() returns int as 'update t set n = n + 1; select 1' language sql;
      create function bump(int, int) returns int as 'select bump()' language sql;
      create operator %% (function = bump, leftarg = int, rightarg = int)`);
    // Any write or row lock gives the transaction an id. A sequence may move without one.
    const state = "select pg_current_xact_id_if_assigned()::text id, last_value, is_called from s";
    const seen = { reads: 0, changes: 0 };
    for (const text of fc.sample(statement, { seed: 19, numRuns: 1200 })) {
      await client.query("begin");
      const before = (await client.query(state)).rows;
      const after = await client.query(text).then(
        async () => (await client.query(state)).rows,
        () => undefined,
      );
      await client.query("rollback");
      if (!after) continue;
      if (JSON.stringify(after) !== JSON.stringify(before)) seen.changes++;
      if (kindsOf(text) !== "read") continue;
      seen.reads++;
      expect(after, text).toEqual(before);
    }
    expect(Math.min(seen.reads, seen.changes)).toBeGreaterThan(50);
  });
});
