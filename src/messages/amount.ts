import type { Money } from "../policy/decision.ts";
import type { Locale } from "../policy/locale.ts";
import { exponentOf, toMajor, toMinor } from "../policy/money.ts";

export type AmountProblem = "not_a_number" | "ambiguous" | "negative" | "fraction" | "too_large";

/** Of a point and a comma, one sets off the decimals and the other groups thousands. */
export function marksOf(locale: Locale): { decimal: string; group: string } {
  const hasComma = (0.5).toLocaleString(locale).includes(",");
  return hasComma ? { decimal: ",", group: "." } : { decimal: ".", group: "," };
}

/** Exact decimal text as a person types it in this language. */
export function typedForm(decimal: string, locale: Locale): string {
  return decimal.replace(".", marksOf(locale).decimal);
}

/** The ways in which someone might search for an amount, whatever their language. */
export function writingsOf(money: Money): string[] {
  const plain = toMajor(money);
  const grouped = plain.replace(/^\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
  const swapped = (text: string) => text.replace(/[.,]/g, (mark) => (mark === "." ? "," : "."));
  return [plain, grouped, swapped(plain), swapped(grouped), money.currency];
}

/**
 * Reads a number that a person typed into exact decimal text. `places` is how many decimals such a
 * number is written with. Whatever someone used to the other marks would read differently is refused.
 */
export function readDecimal(
  typed: string,
  locale: Locale,
  places: number,
): { decimal: string } | { problem: AmountProblem } {
  const { decimal, group } = marksOf(locale);
  const [, sign, text] = /^(-?)(\d(?:[\d.,]*\d)?)$/.exec(typed.trim()) ?? [];
  if (text === undefined) return { problem: "not_a_number" };
  // `1.500` is one and a half to some, and fifteen hundred to others.
  const lone = /^[1-9]\d{0,2}([.,])\d{3}$/.exec(text)?.[1];
  const usual = places === 0 ? group : places === 3 ? decimal : undefined;
  const own = new RegExp(`^(\\d+|[1-9]\\d{0,2}(?:[${group}]\\d{3})+)(?:[${decimal}](\\d+))?$`);
  const [, whole, fraction] = own.exec(text) ?? [];
  if (whole === undefined || (lone !== undefined && lone !== usual))
    return { problem: "ambiguous" };
  return { decimal: `${sign}${whole.replaceAll(group, "")}${fraction ? `.${fraction}` : ""}` };
}

/** Minor units. The currency's own code or symbol may stand before or after the number. */
export function readAmount(
  typed: string,
  locale: Locale,
  currency: string,
): number | AmountProblem {
  const parts = new Intl.NumberFormat(locale, { style: "currency", currency }).formatToParts(0);
  const symbol = parts.find(({ type }) => type === "currency")?.value ?? currency;
  const bare = typed.toUpperCase().replace(currency, " ").replace(symbol.toUpperCase(), " ");
  const read = readDecimal(bare, locale, exponentOf(currency));
  return "problem" in read ? read.problem : toMinor(read.decimal, currency);
}
