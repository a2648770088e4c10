import canonicalize from "canonicalize";
import type { Json } from "./value.ts";

/** The RFC 8785 form: the one text that every equal value has, whatever its key order. */
export function canonical(value: Json): string {
  const text = canonicalize(value);
  if (text === undefined) throw new TypeError("Only a JSON value has a canonical form.");
  return text;
}
