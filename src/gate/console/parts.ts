import type { ResolvedPath } from "../../actions/inputs.ts";
import { isJsonObject, type Json } from "../../json/value.ts";
import type { Part } from "../../operations/console-replies.ts";
import type { Person } from "../../people/person.ts";
import {
  domainMatches,
  type Mailbox,
  ParsingQuota,
  readMailboxes,
  readUrl,
} from "../../policy/address.ts";
import { childOf, type Field, type Fields, type Location } from "../../policy/field.ts";
import { MASK } from "../../policy/masking.ts";
import { currencyCode, toMinor } from "../../policy/money.ts";
import type { Policy } from "../../policy/policy.ts";
import { formatSql } from "../../policy/sql/format.ts";
import { readSql } from "../../policy/sql/read-sql.ts";

/** A value that would take more rows than this is shown whole, as JSON. */
const MOST_PARTS = 100;

export interface Surroundings {
  isInside(mailbox: Mailbox): boolean;
  paths?: readonly ResolvedPath[] | undefined;
}

/** Inside is someone in the directory, or a domain that a rule lets an agent write to unasked. */
export function insiders(policy: Policy, people: readonly Person[]): Surroundings["isInside"] {
  const domains = [...policy.tools.values()]
    .flatMap(({ rules }) => rules.filter(({ verdict }) => verdict === "allow"))
    .flatMap(({ conditions }) => conditions)
    .flatMap((each) =>
      each.test === "domains" && each.subject.type === "email" ? each.operands : [],
    );
  const addresses = new Set(people.map(({ email }) => email));
  return ({ address, domain }) =>
    addresses.has(address) || domains.some((pattern) => domainMatches(pattern, domain));
}

/** Splits a value into rows that together cover all of it, declared or not. */
export function partsOf(fields: Fields | undefined, root: Json, around: Surroundings): Part[] {
  const declared = [...(fields?.values() ?? [])];
  const fieldAt = (location: Location) =>
    declared.find(
      ({ steps }) =>
        steps.length === location.length &&
        steps.every((step, at) =>
          step === null ? typeof location[at] === "number" : step === location[at],
        ),
    );

  function split(value: Json | undefined, location: Location): Part[] {
    const field = fieldAt(location);
    const whole = [typed(field, value, location, root, around)];
    if (typeof value !== "object" || value === null || field?.type === "email") return whole;
    const keys: (string | number)[] = Array.isArray(value) ? [...value.keys()] : Object.keys(value);
    if (keys.length > MOST_PARTS || (keys.length === 0 && location.length > 0)) return whole;
    if (isFlatList(value) && !fieldAt([...location, 0])) return whole;
    // An optional argument that was left out gets a row, so that an edit can fill it in.
    const absent = location.length === 0 && isJsonObject(value) ? declared : [];
    const names = absent.flatMap(({ steps }) => (steps.length === 1 && steps[0] ? [steps[0]] : []));
    const parts: Part[] = [];
    for (const key of new Set([...names, ...keys])) {
      parts.push(...split(childOf(value, key), [...location, key]));
      if (parts.length > MOST_PARTS && location.length > 0) return whole;
    }
    return parts;
  }
  return split(root, []);
}

function isFlatList(value: Json): boolean {
  return Array.isArray(value) && value.every((item) => typeof item !== "object");
}

function typeOfValue(value: Json | undefined): Part["type"] {
  if (typeof value === "string") return "string";
  if (typeof value === "number") return "number";
  if (typeof value === "boolean") return "boolean";
  return value !== undefined && isFlatList(value) ? "list" : "json";
}

function typed(
  field: Field | undefined,
  value: Json | undefined,
  location: Location,
  root: Json,
  around: Surroundings,
): Part {
  const plain: Part = { location, type: typeOfValue(value), optional: field?.optional };
  if (!field) return plain;
  if (field.secret && value === MASK) return { ...plain, secret: true };
  const absent = value === undefined || value === null;
  const part = { ...plain, type: field.type };
  if (field.type === "money" && (absent || typeof value === "number")) {
    const currency = currencyOf(field, location, root);
    if (!currency) return plain;
    const minor = absent ? undefined : toMinor(value, currency, field.unit);
    if (typeof minor === "string") return plain;
    return { ...part, money: { currency, unit: field.unit, minor } };
  }
  if (absent) return part;
  const texts = [value].flat();
  if (field.type === "email" && texts.every((text) => typeof text === "string")) {
    const quota = new ParsingQuota();
    const lists = texts.map((text) => readMailboxes(text, quota));
    if (!lists.every((list) => list !== undefined)) return { ...part, mailboxes: null };
    const marked = (box: Mailbox) => ({ address: box.address, outside: !around.isInside(box) });
    return { ...part, mailboxes: lists.flat().map(marked) };
  }
  if (typeof value !== "string") return plain;
  if (field.type === "url") return { ...part, host: readUrl(value)?.domain };
  if (field.type === "sql") {
    const read = readSql(value);
    const kinds = [...(read?.kinds ?? [])];
    return {
      ...part,
      sql: { formatted: formatSql(value), kinds, all: read?.missingWhere ?? false },
    };
  }
  if (field.type === "shell") return part;
  if (field.type !== "path") return plain;
  return { ...part, realPaths: around.paths?.find(({ written }) => written === value)?.real };
}

function currencyOf({ currency }: Field, location: Location, root: Json): string | undefined {
  if (typeof currency !== "object") return currency;
  const source = currency.steps.map((step, depth) => step ?? location[depth] ?? 0);
  const text = source.reduce<Json | undefined>(childOf, root);
  return typeof text === "string" ? currencyCode(text) : undefined;
}
