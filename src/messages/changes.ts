import { isJsonObject, type Json } from "../json/value.ts";
import { childOf, type Location } from "../policy/field.ts";

const MOST_KEYS = 100;

export interface Change {
  location: Location;
  before: Json | undefined;
  after: Json | undefined;
}

/** Where two values differ. One that differs in very many places counts as one change. */
export function changesBetween(
  before: Json | undefined,
  after: Json | undefined,
  location: Location = [],
): Change[] {
  if (JSON.stringify(before) === JSON.stringify(after)) return [];
  const keys = sharedKeys(before, after);
  if (!keys || keys.length > MOST_KEYS) return [{ location, before, after }];
  const changes = keys.flatMap((key) =>
    changesBetween(childOf(before, key), childOf(after, key), [...location, key]),
  );
  return changes.length > MOST_KEYS ? [{ location, before, after }] : changes;
}

function sharedKeys(before: Json | undefined, after: Json | undefined): Location | undefined {
  if (isJsonObject(before) && isJsonObject(after))
    return [...new Set([...Object.keys(before), ...Object.keys(after)])];
  const alike = Array.isArray(before) && Array.isArray(after) && before.length === after.length;
  return alike && before.some(isJsonObject) ? [...before.keys()] : undefined;
}
