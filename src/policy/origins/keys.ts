import { readMailboxes } from "../address.ts";
import type { Value } from "../argument-types/type.ts";
import { toMajor } from "../money.ts";
import type { Scalar } from "../rule.ts";
import { hasTooManyMarks, normalForm } from "../target.ts";
import { isLink, linkForm } from "./links.ts";

/** A value in the form in which its origin is looked up. */
export type Key = `${"text" | "link"} ${string}`;

/** A longer value comes from nowhere. */
const LONGEST_VALUE = 8192;

export const linkKey = (link: string): Key => `link ${linkForm(link.trim())}`;

export const textOf = (key: Key): string => key.slice(key.indexOf(" ") + 1);

export function scalarKeys(value: Scalar): Key[] {
  const text = String(value).trim();
  if (text.length > LONGEST_VALUE || hasTooManyMarks(text)) return [];
  // A path or a query tells case apart, so a link is never compared as folded text.
  if (/[./]/.test(text) && isLink(text)) {
    return /^[^/?#:]+$/.test(text) ? [linkKey(text), `text ${normalForm(text)}`] : [linkKey(text)];
  }
  return normalForm(text) === "" ? [] : [`text ${normalForm(text)}`];
}

/** The value comes from wherever one of these does. */
export function keysOf(value: Value): Key[] {
  switch (value.kind) {
    case "scalar":
    case "command":
      return scalarKeys(value.value);
    case "money": {
      const major = toMajor(value.money);
      return [...new Set([major, String(Number(major))])].flatMap(scalarKeys);
    }
    case "address":
      return value.link === undefined ? [`text ${value.value}`] : [linkKey(value.link)];
    case "path":
      return [value.written ?? [], value.real.length === 1 ? value.real : []]
        .flat()
        .flatMap(scalarKeys);
    default:
      return [];
  }
}

/** Of a value in a result, which no policy has given a type. */
export function vouchedKeys(value: Scalar): Key[] {
  const keys = scalarKeys(value);
  const text = String(value);
  const [only, another] = (keys.length > 0 && text.includes("@") && readMailboxes(text)) || [];
  return only && !another ? [...keys, `text ${only.address}`] : keys;
}
