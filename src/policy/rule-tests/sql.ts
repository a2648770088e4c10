import type { Value } from "../argument-types/type.ts";
import type { Entry } from "../read/entry.ts";
import type { Scalar, Subject } from "../rule.ts";
import { readSql, type StatementKind, statementKinds, type Table } from "../sql/read-sql.ts";
import { alone } from "./samples.ts";
import { type RuleTest, readEach, unbounded } from "./test.ts";

export type SqlTest = Statement | Tables | MissingWhere;

interface Statement {
  test: "statement";
  operands: readonly StatementKind[];
}

interface Tables {
  test: "tables";
  operands: readonly string[];
}

interface MissingWhere {
  test: "missingWhere";
  operand: boolean;
}

const onSql = {
  appliesTo: ({ type }: Subject) => type === "sql",
  revealing: false,
  most: unbounded,
  reach: () => undefined,
};

const sqlOf = (value: Value) => (value.kind === "scalar" ? value.sql : undefined);

const sampleOf: Record<StatementKind, (table: string, where: string) => string> = {
  read: (table, where) => `SELECT * FROM ${table}${where}`,
  insert: (table) => `INSERT INTO ${table} DEFAULT VALUES`,
  update: (table, where) => `UPDATE ${table} SET id = 1${where}`,
  delete: (table, where) => `DELETE FROM ${table}${where}`,
  schema: (table) => `ALTER TABLE ${table} ADD canary text`,
  other: (table) => `LOCK ${table}`,
};

/** A statement like the call's own but for one thing, so that a rule's other tests still pass. */
function like(current: Scalar, change: { kind?: StatementKind; table?: string; all?: boolean }) {
  const own = readSql(String(current));
  const [first] = own?.tables ?? [];
  const { kind = [...(own?.kinds ?? [])][0] ?? "read", all = own?.missingWhere } = change;
  const table = change.table ?? [first?.schema ?? [], first?.name ?? "canary"].flat().join(".");
  return sampleOf[kind](`"${table.replace(".", '"."')}"`, all ? "" : " WHERE id = 1");
}

export const statement: RuleTest<Statement> = {
  ...onSql,
  read: (entry, _, test) => ({ test, operands: readEach(entry, (e) => e.oneOf(statementKinds)) }),
  shown: ({ operands }) => operands,
  answer({ operands }, value, allowing) {
    const kinds = [...(sqlOf(value)?.kinds ?? [])];
    const listed = kinds.filter((kind) => operands.includes(kind));
    return listed.length > 0 && (!allowing || listed.length === kinds.length);
  },
  follows: (known, wanted) =>
    known.test === wanted.test && known.operands.every((kind) => wanted.operands.includes(kind)),
  inside: ({ operands }, current) => alone(operands.map((kind) => like(current, { kind }))),
  outside: ({ operands }, current) =>
    alone(
      statementKinds.flatMap((kind) => (operands.includes(kind) ? [] : like(current, { kind }))),
    ),
  disguises({ operands }, allowed) {
    const write = "DELETE FROM canary";
    return {
      ...(!operands.includes("delete") && {
        "a second statement": `${allowed}; ${write}`,
        "a write inside WITH": `WITH gone AS (${write} RETURNING 1) SELECT 1`,
        "a write that is explained": `EXPLAIN ANALYZE ${write}`,
      }),
      ...(!operands.includes("other") && { "a function": "SELECT nextval('canary')" }),
      "a block of code": `DO $$ BEGIN ${write}; END $$`,
    };
  },
};

function readTable(entry: Entry): string | undefined {
  const text = entry.text();
  if (text === undefined || /^[^\s.*"]+(?:\.(?:[^\s.*"]+|\*))?$/.test(text)) return text;
  return entry.expected("a table", 'Write orders, sales.orders, or "sales.*" for a whole schema.');
}

function tableIn(pattern: string): Table {
  const [name = "", schema] = pattern.split(".").reverse();
  return { schema, name };
}

/** A name with no schema allows the one in `public`, and stops that in any schema. */
function names(pattern: string, table: Table, allowing: boolean): boolean {
  const { schema, name } = tableIn(pattern);
  const is = (written: string, found: string) =>
    written === found || written.toLowerCase() === (allowing ? found : found.toLowerCase());
  if (name !== "*" && !is(name, table.name)) return false;
  if (schema !== undefined && table.schema !== undefined) return is(schema, table.schema);
  if (!allowing && name !== "*") return true;
  // PostgreSQL looks in its own catalog first.
  const home = table.name.startsWith("pg_") ? "pg_catalog" : "public";
  return (schema?.toLowerCase() ?? table.schema ?? home) === home;
}

export const tables: RuleTest<Tables> = {
  ...onSql,
  read: (entry, _, test) => ({ test, operands: readEach(entry, readTable) }),
  shown: ({ operands }) => operands,
  answer({ operands }, value, allowing) {
    const sql = sqlOf(value);
    if (!sql) return false;
    if (sql.cascades) return undefined;
    const isListed = (table: Table) => operands.some((each) => names(each, table, allowing));
    if (!allowing) return sql.tables.some(isListed);
    return !sql.kinds.has("other") && sql.tables.every(isListed);
  },
  follows: (known, wanted) =>
    known.test === wanted.test && known.operands.every((each) => wanted.operands.includes(each)),
  inside: ({ operands }, current) =>
    operands.flatMap((each) => {
      const table = each.replace("*", "canary");
      return alone([like(current, { table }), like(current, { table, kind: "read" })]);
    }),
  outside: (_, current) => [[like(current, { table: "outside.askfirst_canary", kind: "read" })]],
};

export const missingWhere: RuleTest<MissingWhere> = {
  ...onSql,
  read: (entry, _, test) => ({ test, operand: entry.boolean() ?? true }),
  shown: ({ operand }) => [operand],
  answer: ({ operand }, value) => sqlOf(value)?.missingWhere === operand,
  follows: (known, { test, operand }) => known.test === test && known.operand === operand,
  inside: ({ operand }, current) => whereSamples(current, operand),
  outside: ({ operand }, current) => whereSamples(current, !operand),
};

function whereSamples(current: Scalar, all: boolean) {
  const kind = readSql(String(current))?.kinds.has("update") ? "update" : "delete";
  const own = readSql(String(current))?.missingWhere === all ? [current] : [];
  return alone([...own, like(current, { kind, all })]);
}
