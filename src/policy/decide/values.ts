import { isJsonObject, type Json } from "../../json/value.ts";
import { guessAddresses, ParsingQuota, readMailboxes, readUrl } from "../address.ts";
import type { Call } from "../call.ts";
import type { Money } from "../decision.ts";
import { childOf, type Field, type Found, find, type Location, pathText } from "../field.ts";
import { keyOf } from "../lookup.ts";
import { currencyCode, toMinor } from "../money.ts";
import type { Scalar } from "../rule.ts";
import type { Invalid } from "../schema/schema.ts";
import { readLine } from "../shell/read-line.ts";
import type { ShellLine } from "../shell/shell-line.ts";
import { startingFolder } from "./paths.ts";

/** One value of a subject, read as its type. */
export type Value =
  | { kind: "absent" }
  | { kind: "object" }
  | { kind: "scalar"; value: Scalar }
  | { kind: "money"; money: Money; location: Location }
  | { kind: "address"; value: string; domain: string }
  | { kind: "path"; real: readonly string[] }
  | { kind: "command"; value: string; line: ShellLine }
  /** `guesses` are the addresses that it may reach, which holds and budgets must still see. */
  | { kind: "unreadable"; value: string; guesses?: readonly string[] };

export const absent: Value = { kind: "absent" };

/** The JSON type that each field type takes, as a message names it. */
const jsonTypes: Record<Field["type"], string> = {
  string: "string",
  number: "number",
  boolean: "boolean",
  list: "list",
  object: "object",
  money: "number",
  email: "email",
  url: "string",
  path: "string",
  shell: "string",
};

export interface ReadOptions {
  paths?: Call["paths"];
  /** A required value may be absent too. */
  lenient?: boolean | undefined;
}

type Context = ReadOptions & { quota: ParsingQuota; root: Json };

/** Every value of a field in `root`, with lists spread out, or what is wrong with the first. */
export function readValues(field: Field, root: Json, options: ReadOptions): Value[] | Invalid {
  const values: Value[] = [];
  const { paths, lenient } = options;
  const context = { paths, lenient, root, quota: new ParsingQuota() };
  for (const found of find(root, field.steps)) {
    const invalid = readFound(field, found, root, context, values);
    if (invalid && !field.inferred) return invalid;
    if (invalid) values.push({ kind: "unreadable", value: JSON.stringify(found.value) });
  }
  return values;
}

function readFound(
  field: Field,
  { value, location }: Found,
  root: Json,
  options: Context,
  values: Value[],
): Invalid | undefined {
  if (value === undefined || value === null) {
    if (!field.mayLack[location.length - 1] && !options.lenient) {
      return { argument: pathText(location), problem: "missing" };
    }
    values.push(absent);
    return undefined;
  }
  let expected = jsonTypes[field.type];
  if (location.length < field.steps.length) {
    expected = field.steps[location.length] === null ? "array" : "object";
  } else if (field.type === "money" && typeof value === "number") {
    return readMoney(field, value, location, root, values);
  } else if (readTyped(field, value, options, values)) {
    return undefined;
  }
  return { argument: pathText(location), problem: "wrong_type", expected };
}

function isScalar(value: Json): value is Scalar {
  return typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
}

/** Adds the value to `values` and says so, unless it has the wrong JSON type. */
function readTyped(field: Field, value: Json, options: Context, values: Value[]): boolean {
  switch (field.type) {
    case "string":
    case "number":
    case "boolean":
      if (typeof value !== field.type || !isScalar(value)) return false;
      values.push({ kind: "scalar", value });
      return true;
    case "list": {
      const items = field.inferred && isScalar(value) ? [value] : value;
      if (!Array.isArray(items) || !(field.inferred || items.every(isScalar))) return false;
      for (const item of items) {
        values.push(isScalar(item) ? { kind: "scalar", value: item } : { kind: "object" });
      }
      return true;
    }
    case "object":
      if (isJsonObject(value)) values.push({ kind: "object" });
      return isJsonObject(value);
    case "email":
      for (const text of Array.isArray(value) ? value : [value]) {
        if (typeof text !== "string") return false;
        const mailboxes = readMailboxes(text, options.quota);
        if (!mailboxes)
          values.push({ kind: "unreadable", value: text, guesses: guessAddresses(text) });
        for (const { address, domain } of mailboxes ?? []) {
          values.push({ kind: "address", value: address, domain });
        }
      }
      return true;
    case "url":
    case "path":
    case "shell":
      if (typeof value === "string") values.push(readText(field.type, value, options));
      return typeof value === "string";
    case "money":
      return false;
  }
}

function readText(type: "url" | "path" | "shell", value: string, { paths, root }: Context): Value {
  if (type === "shell") {
    const line = readLine(value, (lookup) => paths?.get(keyOf(lookup)), startingFolder(root));
    return { kind: "command", value, line };
  }
  if (type === "url") {
    const url = readUrl(value);
    if (url) return { kind: "address", value: url.href, domain: url.domain };
  } else {
    const real = paths?.get(keyOf({ written: value }));
    if (real?.length) return { kind: "path", real };
  }
  return { kind: "unreadable", value };
}

function readMoney(field: Field, amount: number, location: Location, root: Json, values: Value[]) {
  let currency = field.currency;
  if (typeof currency !== "string") {
    // A currency inside a list belongs to the amount in the same element.
    const source = (currency?.steps ?? []).map((step, depth) => step ?? location[depth] ?? 0);
    const text = source.reduce<Json | undefined>(childOf, root);
    currency = typeof text === "string" ? currencyCode(text) : undefined;
    if (currency === undefined) return { argument: pathText(source), problem: "currency" };
  }
  const minor = toMinor(amount, currency, field.unit);
  if (typeof minor === "string") return { argument: pathText(location), problem: minor };
  values.push({ kind: "money", money: { minor, currency }, location });
  return undefined;
}

/** The sum of the money values in each currency. */
export function totalsOf(values: readonly Value[]): Money[] {
  const totals: Money[] = [];
  for (const value of values) {
    if (value.kind !== "money") continue;
    const total = totals.find(({ currency }) => currency === value.money.currency);
    if (total) total.minor += value.money.minor;
    else totals.push({ minor: value.money.minor, currency: value.money.currency });
  }
  return totals;
}
