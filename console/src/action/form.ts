import { parseJson } from "../../../src/json/parse.ts";
import { isJsonObject, type Json } from "../../../src/json/value.ts";
import {
  type AmountProblem,
  readAmount,
  readDecimal,
  typedForm,
} from "../../../src/messages/amount.ts";
import type { Part } from "../../../src/operations/console-replies.ts";
import { childOf, type Location } from "../../../src/policy/field.ts";
import type { Locale } from "../../../src/policy/locale.ts";
import { toMajor } from "../../../src/policy/money.ts";

export type Control = "money" | "number" | "boolean" | "lines" | "json" | "text";

export type Read = { value: Json | undefined; part: Part } | { problem: AmountProblem | "json" };

/** A plain number has no usual count of decimals, so `1.234` is read with the language's own mark. */
const NUMBER_PLACES = 3;

export function controlFor({ type, money }: Part, value: Json | undefined): Control {
  if (money) return "money";
  if (type === "number" || type === "boolean") return type;
  if (Array.isArray(value) || type === "list") {
    const items = Array.isArray(value) ? value : [];
    const oneLine = (item: Json) => typeof item === "string" && /^\S(?:.*\S)?$/.test(item);
    return items.every(oneLine) ? "lines" : "json";
  }
  if (type === "any") return typeof value === "string" ? "text" : "json";
  return type === "json" || type === "object" ? "json" : "text";
}

export function textOf(part: Part, value: Json | undefined, locale: Locale): string {
  if (value === undefined || value === null) return "";
  const { currency, minor } = part.money ?? {};
  if (currency && minor !== undefined) return typedForm(toMajor({ minor, currency }), locale);
  const control = controlFor(part, value);
  if (control === "number") return typedForm(String(value), locale);
  if (control === "lines") return [value].flat().join("\n");
  return control === "json" ? JSON.stringify(value, null, 2) : String(value);
}

/** What a person typed, as the argument's own JSON type. */
export function readText(part: Part, before: Json | undefined, text: string, locale: Locale): Read {
  const { location, type, money } = part;
  const as = (value: Json | undefined): Read => ({ value, part: { location, type } });
  if (text.trim() === "" && part.optional) return as(undefined);
  if (money) {
    const minor = readAmount(text, locale, money.currency);
    if (typeof minor === "string") return { problem: minor };
    const value =
      money.unit === "minor" ? minor : Number(toMajor({ minor, currency: money.currency }));
    return { value, part: { ...part, money: { ...money, minor } } };
  }
  const control = controlFor(part, before);
  if (control === "boolean") return as(text === "true");
  if (control === "lines")
    return as(
      text
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
    );
  if (control === "text") {
    // A text area gives every line break back as a bare line feed.
    const crlf = typeof before === "string" && before.includes("\r\n");
    return {
      value: crlf ? text.replace(/\r?\n/g, "\r\n") : text,
      part: { location, type: "string" },
    };
  }
  const read = control === "number" ? readDecimal(text, locale, NUMBER_PLACES) : { decimal: text };
  if ("problem" in read) return read;
  try {
    return as(parseJson(control === "number" ? read.decimal.replace(/^(-?)0+(?=\d)/, "$1") : text));
  } catch {
    return { problem: control === "number" ? "too_large" : "json" };
  }
}

/** A copy with one value replaced, or removed if it is undefined. */
export function withValue(
  root: Json | undefined,
  [key, ...rest]: Location,
  value: Json | undefined,
): Json | undefined {
  if (key === undefined) return value;
  const inner = withValue(childOf(root, key), rest, value);
  if (Array.isArray(root)) return root.with(Number(key), inner ?? null);
  const object = isJsonObject(root) ? root : {};
  if (inner !== undefined) return { ...object, [key]: inner };
  return Object.fromEntries(Object.entries(object).filter(([name]) => name !== key));
}
