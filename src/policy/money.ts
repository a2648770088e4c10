import type { Money } from "./decision.ts";

/**
 * The ISO 4217 currencies whose minor unit is not a hundredth. `Intl` is no source for this: it
 * gives the digits that people write, which differ for some currencies and change between releases.
 */
const unusualExponents = new Map(
  Object.entries({
    0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
    3: "BHD IQD JOD KWD LYD OMR TND",
    4: "CLF UYW",
  }).flatMap(([exponent, codes]) => codes.split(" ").map((code) => [code, Number(exponent)])),
);

const currencies = new Set([...Intl.supportedValuesOf("currency"), ...unusualExponents.keys()]);

/** Fifteen digits: every decimal of that length survives the trip through a JSON number. */
export const maxMinor = 999_999_999_999_999;

export type MoneyProblem = "not_a_number" | "negative" | "fraction" | "too_large";

/** The ISO 4217 code that `text` names, in any case. */
export function currencyCode(text: string): string | undefined {
  if (currencies.has(text)) return text;
  const code = /^[a-z]{3}$/i.test(text) ? text.toUpperCase() : "";
  return currencies.has(code) ? code : undefined;
}

/** How many decimal places one minor unit takes: 2 for USD, 0 for JPY. */
export function exponentOf(currency: string): number {
  return unusualExponents.get(currency) ?? 2;
}

/** Converts by moving digits, never by multiplying, so 0.29 USD is exactly 29 cents. */
export function toMinor(
  amount: number | string,
  currency: string,
  unit: "major" | "minor" = "major",
): number | MoneyProblem {
  if (typeof amount === "number") {
    if (amount < 0) return "negative";
    if (amount > maxMinor) return "too_large";
    if (amount > 0 && amount < 1e-6) return "fraction";
  }
  const parts = /^(-?)(\d+)(?:\.(\d+))?$/.exec(String(amount));
  if (!parts) return "not_a_number";
  const [, sign, whole = "", decimals = ""] = parts;
  if (sign) return "negative";
  const exponent = unit === "major" ? exponentOf(currency) : 0;
  if (decimals.length > exponent && /[1-9]/.test(decimals.slice(exponent))) return "fraction";
  const minor = Number(whole + decimals.slice(0, exponent).padEnd(exponent, "0"));
  return minor > maxMinor ? "too_large" : minor;
}

/** The amount in major units as exact decimal text, such as `432.18`. */
export function toMajor({ minor, currency }: Money): string {
  const exponent = exponentOf(currency);
  const digits = String(Math.abs(minor)).padStart(exponent + 1, "0");
  const text = exponent ? `${digits.slice(0, -exponent)}.${digits.slice(-exponent)}` : digits;
  return minor < 0 ? `-${text}` : text;
}
