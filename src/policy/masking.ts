import { AskfirstError } from "../fault.ts";
import type { Json } from "../json/value.ts";
import { childOf, type Fields, find, type Location, pathText, rewrite } from "./field.ts";

/** Stands in for a value that the reader may not see. */
export const MASK = "[hidden]";

/**
 * Hides secret values, or personal and secret ones. Where the value has another shape than the
 * field's path, as in an invalid call, all of that part is hidden: the secret may be anywhere in it.
 */
export function mask(fields: Fields, value: Json, what: "secret" | "personal"): Json {
  let masked = value;
  for (const field of fields.values()) {
    if (field.secret || (field.personal && what === "personal")) {
      masked = rewrite(masked, field.steps, (found) => (found === null ? null : MASK));
    }
  }
  return masked;
}

/** The texts of the fields with that flag, longest first so that scrubbing leaves no remainder. */
export function secretsOf(
  fields: Fields,
  value: Json,
  flag: "secret" | "personal" = "secret",
): string[] {
  const secrets = new Set<string>();
  const collect = (found: Json | undefined): void => {
    if (typeof found === "object") Object.values(found ?? {}).forEach(collect);
    else if (typeof found === "number" || (typeof found === "string" && found !== "")) {
      secrets.add(String(found));
    }
  };
  for (const field of fields.values()) {
    if (field[flag]) for (const found of find(value, field.steps)) collect(found.value);
  }
  return [...secrets].sort((a, b) => b.length - a.length);
}

/**
 * Puts the stored value back wherever an edit left a MASK. Throws `edit_refused` if it is unclear
 * which value is meant, so that neither the MASK nor another element's secret is ever run.
 */
export function unmask(fields: Fields, edited: Json, stored: Json): Json {
  const storedAt = (location: Location): Json => {
    let before: Json | undefined = stored;
    let after: Json | undefined = edited;
    for (const key of location) {
      const resized: boolean =
        Array.isArray(before) && Array.isArray(after) && before.length !== after.length;
      before = resized ? undefined : childOf(before, key);
      after = childOf(after, key);
    }
    if (before !== undefined) return before;
    throw new AskfirstError(
      "edit_refused",
      `${pathText(location)} is ${MASK}, but no stored value clearly belongs there. Type the value in.`,
    );
  };
  let restored = edited;
  for (const field of fields.values()) {
    if (!field.secret && !field.personal) continue;
    restored = rewrite(restored, field.steps, (found, at) =>
      found === MASK ? storedAt(at) : found,
    );
  }
  return restored;
}
