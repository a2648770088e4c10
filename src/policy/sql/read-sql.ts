import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import {
  givenColumns,
  namedByAlias,
  plainFunctions,
  plainOperators,
  plainSamplers,
} from "./built-ins.ts";
import { parseSql } from "./parser.ts";

export const statementKinds = ["read", "insert", "update", "delete", "schema", "other"] as const;

export type StatementKind = (typeof statementKinds)[number];

export interface Table {
  schema: string | undefined;
  name: string;
}

/** What a text of SQL does, as far as the text shows. */
export interface Sql {
  /** `read` only if it is nothing else. */
  kinds: ReadonlySet<StatementKind>;
  tables: readonly Table[];
  /** It may also change tables that it does not name. */
  cascades: boolean;
  /** It updates or deletes with no condition on a column. */
  missingWhere: boolean;
}

const kindOf: Record<string, StatementKind> = {
  SelectStmt: "read",
  ExplainStmt: "read",
  VariableShowStmt: "read",
  InsertStmt: "insert",
  UpdateStmt: "update",
  DeleteStmt: "delete",
  TruncateStmt: "delete",
  CMD_INSERT: "insert",
  CMD_UPDATE: "update",
  CMD_DELETE: "delete",
};
const SCHEMA = /^(?:Create|Alter|Drop|Rename|Index|View|Rule|Define|Comment|Grant|CompositeType)/;
/** They run code that the text does not show as SQL. */
const OPAQUE = ["DoStmt", "CallStmt", "ExecuteStmt"];

const objectOf = (node: Json | undefined): JsonObject => (isJsonObject(node) ? node : {});
const listOf = (node: Json | undefined): readonly Json[] => (Array.isArray(node) ? node : []);
const namesOf = (node: Json | undefined): string[] =>
  listOf(node).map((part) => String(objectOf(objectOf(part).String).sval ?? "*"));

function isBuiltIn(known: ReadonlySet<string>, [first = "", ...rest]: readonly string[]): boolean {
  return rest.length === 0 ? known.has(first) : first === "pg_catalog" && known.has(rest.join("."));
}

/** One node of the tree, under the key that names its type or its place. */
interface Step {
  key: string;
  node: Json;
  /** The names that a `WITH` has taken here. */
  bound: ReadonlySet<string>;
}

class Reading implements Sql {
  readonly kinds = new Set<StatementKind>();
  readonly tables: Table[] = [];
  cascades = false;
  missingWhere = false;
  isOpaque = false;
  /** For each function in a `FROM`, the names that are surely its columns. */
  readonly functionColumns = new Map<string, ReadonlySet<string>>();
  readonly columns: string[][] = [];

  take({ key, bound }: Step, node: JsonObject): void {
    if (key.endsWith("Stmt") && /^[A-Z]/.test(key)) this.#takeStatement(key, node);
    if (typeof node.relname === "string") this.#takeTable(key, node, bound);
    if (key === "MergeWhenClause") this.#takeMerge(String(node.commandType));
    if (key === "onConflictClause" && node.action === "ONCONFLICT_UPDATE") this.kinds.add("update");
    if (key === "intoClause") this.kinds.add("schema");
    if (key === "RangeFunction") this.#takeFunctionInFrom(node);
    if (key === "ColumnRef") this.columns.push(namesOf(node.fields));
    if (key === "LockingClause" || callsUnknown(key, node)) this.kinds.add("other");
  }

  /** PostgreSQL reads `t.f` as `f(t)` if `t` has no such column. */
  finish(): void {
    for (const names of this.columns) {
      const [owner = "", name = ""] = names.slice(-2);
      const own = names.length > 1 && this.functionColumns.get(owner);
      if (!own || name === "*" || own.has(name) || givenColumns.has(name)) continue;
      if (!plainFunctions.has(name)) this.kinds.add("other");
    }
    if (this.kinds.size > 1) this.kinds.delete("read");
  }

  #takeStatement(type: string, node: JsonObject): void {
    if (type === "MergeStmt") return;
    const kind = kindOf[type] ?? (SCHEMA.test(type) ? "schema" : "other");
    this.kinds.add(kind);
    this.isOpaque ||= OPAQUE.includes(type);
    this.cascades ||= kind === "schema" || node.behavior === "DROP_CASCADE";
    if (kind !== "update" && kind !== "delete") return;
    this.missingWhere ||= !JSON.stringify(node.whereClause ?? null).includes('"ColumnRef":');
  }

  #takeMerge(command: string): void {
    const kind = kindOf[command];
    this.kinds.add(kind ?? "other");
    this.missingWhere ||= kind === "update" || kind === "delete";
  }

  /** What a statement writes to is a table, whatever a `WITH` has named. */
  #takeTable(key: string, { schemaname, relname }: JsonObject, bound: Step["bound"]): void {
    const name = String(relname);
    if (key === "RangeVar" && schemaname === undefined && bound.has(name)) return;
    this.tables.push({ schema: schemaname === undefined ? undefined : String(schemaname), name });
  }

  #takeFunctionInFrom(node: JsonObject): void {
    const alias = objectOf(node.alias);
    // With no alias it is named after what it holds, and nothing else can be told of that.
    const [call] = listOf(objectOf(objectOf(listOf(node.functions)[0]).List).items);
    const called = namesOf(objectOf(objectOf(call).FuncCall).funcname).at(-1);
    const name = alias.aliasname ?? called;
    if (typeof name !== "string") return void this.kinds.add("other");
    const defined = listOf(node.coldeflist).map((each) => objectOf(objectOf(each).ColumnDef));
    const own = [...namesOf(alias.colnames), ...defined.map(({ colname }) => String(colname))];
    if (own.length === 0 && namedByAlias.has(called ?? "")) own.push(name);
    const known = this.functionColumns.get(name);
    this.functionColumns.set(name, new Set(own.filter((each) => known?.has(each) ?? true)));
  }
}

function callsUnknown(key: string, node: JsonObject): boolean {
  if (key === "RangeTableSample") return !isBuiltIn(plainSamplers, namesOf(node.method));
  if (node.funcname !== undefined) return !isBuiltIn(plainFunctions, namesOf(node.funcname));
  if (key === "A_Indirection") {
    const isPlain = (name: string) =>
      name === "*" || givenColumns.has(name) || plainFunctions.has(name);
    return !namesOf(node.indirection).every(isPlain);
  }
  const operator = namesOf(key === "A_Expr" ? node.name : (node.operName ?? node.useOp));
  const plain = operator.map((name) => name.replace(/^(?:NOT )?BETWEEN\b.*/, "BETWEEN"));
  return plain.length > 0 && !isBuiltIn(plainOperators, plain);
}

/** A query of a `WITH` sees those before it, or all of them if it is recursive. */
function stepsInto({ withClause, ...rest }: JsonObject, outer: Step["bound"]): Step[] {
  const { ctes, recursive } = objectOf(withClause);
  const queries = listOf(ctes);
  const names = queries.map((each) => String(objectOf(objectOf(each).CommonTableExpr).ctename));
  const upTo = (count: number) =>
    count === 0 ? outer : new Set([...outer, ...names.slice(0, count)]);
  const bound = upTo(names.length);
  return [
    ...queries.map((node, at) => ({ key: "ctes", node, bound: recursive ? bound : upTo(at) })),
    ...Object.entries(rest).map(([key, node]) => ({ key, node, bound })),
  ];
}

function read(text: string): Sql | undefined {
  // Where such a string ends depends on a setting of the server. With no later quote it ends there,
  // or the server refuses the whole text.
  const escaped = text.indexOf("\\'");
  const isAmbiguous = escaped >= 0 && text.includes("'", escaped + 2);
  const statements = isAmbiguous ? undefined : parseSql(text)?.stmts;
  if (!statements?.length) return undefined;
  const reading = new Reading();
  if (statements.length > 1) reading.kinds.add("other");
  const steps: Step[] = [{ key: "stmts", node: statements as Json, bound: new Set() }];
  for (let step = steps.pop(); step; step = steps.pop()) {
    const { key, node, bound } = step;
    for (const item of listOf(node)) steps.push({ key, node: item, bound });
    if (!isJsonObject(node)) continue;
    reading.take(step, node);
    for (const inner of stepsInto(node, bound)) steps.push(inner);
  }
  reading.finish();
  return reading.isOpaque ? undefined : reading;
}

/** One call's text is read for each decision. */
let last: { text: string; sql: Sql | undefined } | undefined;

/** Undefined if it cannot be told what the text does. */
export function readSql(text: string): Sql | undefined {
  if (last?.text !== text) last = { text, sql: read(text) };
  return last.sql;
}
