import type { Json } from "../../json/value.ts";
import { ParsingQuota } from "../address.ts";
import { typeOf } from "../argument-types/index.ts";
import { absent, type Place, type Value } from "../argument-types/type.ts";
import type { Call } from "../call.ts";
import type { Money } from "../decision.ts";
import { type Field, find, pathText } from "../field.ts";
import type { Invalid } from "../schema/schema.ts";

export interface ReadOptions {
  paths?: Call["paths"];
  /** A required value may be absent too. */
  lenient?: boolean | undefined;
}

/** Every value of a field in `root`, with lists spread out, or what is wrong with the first. */
export function readValues(field: Field, root: Json, options: ReadOptions): Value[] | Invalid {
  const values: Value[] = [];
  const { paths, lenient } = options;
  const quota = new ParsingQuota();
  for (const { value, location } of find(root, field.steps)) {
    const read = readFound(value, { field, location, root, paths, quota }, lenient);
    if (Array.isArray(read)) for (const each of read) values.push(each);
    else if (field.inferred) values.push({ kind: "unreadable", value: JSON.stringify(value) });
    else return read;
  }
  return values;
}

function readFound(value: Json | undefined, place: Place, lenient = false): Value[] | Invalid {
  const { field, location } = place;
  if (value === undefined || value === null) {
    if (lenient || field.mayLack[location.length - 1]) return [absent];
    return { argument: pathText(location), problem: "missing" };
  }
  const wrong = (expected: string) => ({
    argument: pathText(location),
    problem: "wrong_type",
    expected,
  });
  const step = field.steps[location.length];
  if (step !== undefined) return wrong(step === null ? "array" : "object");
  const { read, json } = typeOf(field);
  return read(value, place) ?? wrong(json);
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
