import { NoEffectError } from "../client/outcome.ts";
import { canonical } from "../json/canonical.ts";
import { MAX_DEPTH } from "../json/limits.ts";
import { snapshot } from "../json/snapshot.ts";
import { isJsonObject, type Json } from "../json/value.ts";
import { childOf } from "../policy/field.ts";

/** A call's arguments on both sides of the tool's schema. */
export interface ParsedInput {
  /** What the schema was given, where that is known. */
  sent: unknown;
  /** What the function gets: after defaults, coercions and transforms. */
  value: unknown;
}

/** Runs the tool's schema. Undefined if that refuses the input. */
export type Parse = (sent: Json) => Promise<{ value: unknown } | undefined>;

/** A parsed value as the gate reads it. A tool that takes one bare value has it under `input`. */
export function judged(value: unknown): Json {
  const json = snapshot(plain(value ?? {}, 0));
  return typeof json === "object" ? json : { input: json };
}

export function isSame(one: Json | undefined, other: Json | undefined): boolean {
  return one !== undefined && other !== undefined && canonical(one) === canonical(other);
}

/** Schemas also make sets, maps and big integers, which JSON lacks. */
function plain(value: unknown, depth: number): unknown {
  if (typeof value === "bigint") {
    return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  }
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return value;
  const inner = (member: unknown) => plain(member, depth + 1);
  if (Array.isArray(value) || value instanceof Set) return [...value].map(inner);
  if (value instanceof Map) return [...value].map(inner);
  if (Object.getPrototypeOf(value) !== Object.prototype || "toJSON" in value) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, inner(member)]));
}

/**
 * What to give the function so that it gets exactly the stored arguments, which a reviewer may have
 * edited. They are already parsed, so no transform may touch them again; the schema only vets them.
 * `sent` is undefined if no input to the schema gives that value.
 */
export async function inputFor(
  stored: Json,
  input: ParsedInput,
  parse: Parse,
): Promise<ParsedInput> {
  const proposed = judged(input.value);
  if (isSame(proposed, stored)) return input;
  let fits = false;
  for (const sent of [withChanges(judged(input.sent), proposed, stored), stored]) {
    const parsed = await parse(structuredClone(sent));
    if (parsed && isSame(judged(parsed.value), stored)) return { sent, value: parsed.value };
    fits ||= parsed !== undefined;
  }
  if (!fits) throw new NoEffectError("The reviewer's arguments do not fit the tool's schema.");
  const isBare = typeof input.value !== "object";
  const value = isBare ? childOf(stored, "input") : revived(stored, proposed, input.value);
  return { sent: undefined, value };
}

/** What the model would have sent, had it chosen the values in which `after` differs. */
function withChanges(sent: Json | undefined, before: Json | undefined, after: Json): Json {
  if (sent !== undefined && isSame(before, after)) return sent;
  if (!isJsonObject(sent) || !isJsonObject(before) || !isJsonObject(after)) return after;
  const kept = Object.entries(sent).filter(([key]) => !Object.hasOwn(before, key));
  const changed = Object.entries(after).map(([key, value]) => [
    key,
    withChanges(childOf(sent, key), childOf(before, key), value),
  ]);
  return Object.fromEntries([...kept, ...changed]);
}

/** The stored arguments, with the dates and other objects that the schema made of them. */
function revived(stored: Json, proposed: Json | undefined, value: unknown): unknown {
  if (isSame(stored, proposed)) return value;
  if (value instanceof Date && typeof stored === "string") return new Date(stored);
  if (typeof value === "bigint" && /^-?\d+$/.test(String(stored))) return BigInt(String(stored));
  if (typeof stored !== "object" || stored === null) return stored;
  if (Array.isArray(stored)) {
    const [before, items] = [proposed, value].map((list) => (Array.isArray(list) ? list : []));
    const list = stored.map((item, at) => revived(item, before?.[at], items?.[at]));
    if (value instanceof Map) return new Map(list as [unknown, unknown][]);
    return value instanceof Set ? new Set(list) : list;
  }
  return Object.fromEntries(
    Object.entries(stored).map(([key, member]) => [
      key,
      revived(member, childOf(proposed, key), Reflect.get(Object(value), key)),
    ]),
  );
}
