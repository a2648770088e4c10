import type { Money } from "../policy/decision.ts";
import type { Locale, Reader } from "../policy/locale.ts";
import { exponentOf, toMajor } from "../policy/money.ts";

// Making a formatter costs far more than using one, and there are few locales, currencies and zones.
const numberFormats = new Map<string, Intl.NumberFormat>();
const listFormats = new Map<string, Intl.ListFormat>();
const timeFormats = new Map<string, Intl.DateTimeFormat>();

function cached<T>(cache: Map<string, T>, key: string, make: () => T): T {
  const format = cache.get(key) ?? make();
  cache.set(key, format);
  return format;
}

/** `$432.18` or `US$ 432,18`, with every minor unit shown. */
export function formatMoney(money: Money, locale: Locale): string {
  const { currency } = money;
  const format = cached(numberFormats, `${locale} ${currency}`, () => {
    const digits = exponentOf(currency);
    return new Intl.NumberFormat(locale, {
      style: "currency",
      currency,
      minimumFractionDigits: digits,
      maximumFractionDigits: digits,
    });
  });
  return format.format(Number(toMajor(money)));
}

/** The date and time to the minute, with the reader's zone named. */
export function formatTime(at: number, { locale, timeZone }: Reader): string {
  const make = () =>
    new Intl.DateTimeFormat(locale, {
      timeZone,
      year: "numeric",
      month: "short",
      day: "numeric",
      hour: "numeric",
      minute: "2-digit",
      timeZoneName: "short",
    });
  return cached(timeFormats, `${locale} ${timeZone}`, make).format(at);
}

export const timeUnits = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;

/** The largest unit and the one after it, rounded down: `1 hour 30 minutes`. */
export function formatDuration(ms: number, locale: Locale): string {
  const write = (count: number, unit: string) => {
    const make = () => new Intl.NumberFormat(locale, { style: "unit", unit, unitDisplay: "long" });
    return cached(numberFormats, `${locale} ${unit}`, make).format(count);
  };
  const index = timeUnits.findIndex(([, size]) => ms >= size);
  const [first, second] = [timeUnits[index], timeUnits[index + 1]];
  if (!first) return ms >= 1 ? write(Math.floor(ms), "millisecond") : write(0, "second");
  const whole = write(Math.floor(ms / first[1]), first[0]);
  const rest = second ? Math.floor((ms % first[1]) / second[1]) : 0;
  if (!second || rest === 0) return whole;
  const list = cached(listFormats, locale, () => new Intl.ListFormat(locale, { type: "unit" }));
  return list.format([whole, write(rest, second[0])]).replace(", ", " ");
}
