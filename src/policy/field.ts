import { isJsonObject, type Json } from "../json/value.ts";
import type { FieldType } from "./argument-types/index.ts";

/** A key of an object, or null for every element of a list. */
export type Step = string | null;

/** A typed argument or fact. */
export interface Field {
  /** As written in the policy, such as `items[].price`. */
  path: string;
  steps: readonly Step[];
  type: FieldType;
  optional: boolean;
  personal: boolean;
  secret: boolean;
  /** For each step, whether its value may be absent: the field or that parent is optional. */
  mayLack: readonly boolean[];
  /** For money: a code, or the field that holds one. */
  currency?: string | { from: string; steps: readonly Step[] } | undefined;
  unit: "major" | "minor";
  /** Only the schema names it, so the schema alone checks its shape. */
  inferred: boolean;
}

/** Typed arguments or facts, by path. */
export type Fields = ReadonlyMap<string, Field>;

/** Where a value is: keys and list positions. */
export type Location = readonly (string | number)[];

/** The strictest flag among the fields. */
export function hiddenOf(fields: readonly Field[]): "secret" | "personal" | undefined {
  if (fields.some((field) => field.secret)) return "secret";
  return fields.some((field) => field.personal) ? "personal" : undefined;
}

export function parseSteps(path: string): Step[] | undefined {
  const steps: Step[] = [];
  for (const segment of path.split(".")) {
    const [, key, lists = ""] = /^([^[\]]+)((?:\[\])*)$/.exec(segment) ?? [];
    if (key === undefined) return undefined;
    steps.push(key, ...Array<null>(lists.length / 2).fill(null));
  }
  return steps;
}

/** Writes `items[0].price` for a location, and `items[].price` for steps. */
export function pathText(location: readonly (Step | number)[]): string {
  let text = "";
  for (const step of location) {
    if (typeof step !== "string") text += `[${step ?? ""}]`;
    else text += text === "" ? step : `.${step}`;
  }
  return text;
}

/** One step down. Inherited properties such as `constructor` are not values. */
export function childOf(value: Json | undefined, key: string | number): Json | undefined {
  if (typeof key === "number") return Array.isArray(value) ? value[key] : undefined;
  return isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

export interface Found {
  /** Shorter than the steps if the walk ended early, at an absent value or one of another shape. */
  location: Location;
  value: Json | undefined;
}

/** Every value that the steps lead to, and every place where they could not be followed. */
export function find(root: Json | undefined, steps: readonly Step[]): Found[] {
  const found: Found[] = [];
  walk(root, steps, [], found);
  return found;
}

function walk(value: Json | undefined, steps: readonly Step[], location: Location, found: Found[]) {
  const step = steps[location.length];
  if (step === null && Array.isArray(value)) {
    for (const [index, item] of value.entries()) walk(item, steps, [...location, index], found);
  } else if (typeof step === "string" && isJsonObject(value)) {
    walk(childOf(value, step), steps, location.length ? [...location, step] : [step], found);
  } else {
    found.push({ location, value });
  }
}

/**
 * A copy of `root` with `change` applied wherever `find` would end on a value. Undefined removes a
 * key. Untouched parts are shared, and `root` itself comes back if nothing changed.
 */
export function rewrite(
  root: Json,
  steps: readonly Step[],
  change: (value: Json, location: Location) => Json | undefined,
): Json {
  const visit = (value: Json, location: Location): Json | undefined => {
    const step = steps[location.length];
    if (step === null && Array.isArray(value)) {
      const items = value.map((item, index) => visit(item, [...location, index]) ?? null);
      return items.every((item, index) => item === value[index]) ? value : items;
    }
    if (typeof step !== "string" || !isJsonObject(value)) return change(value, location);
    const before = childOf(value, step);
    const after = before === undefined ? undefined : visit(before, [...location, step]);
    if (after === before) return value;
    if (after !== undefined) return { ...value, [step]: after };
    return Object.fromEntries(Object.entries(value).filter(([key]) => key !== step));
  };
  return visit(root, []) ?? null;
}
