import type { Money } from "../decision.ts";
import { toMinor } from "../money.ts";
import type { Entry } from "../read/entry.ts";

/** The most that one standing approval may grant. */
export interface Permit {
  /** Milliseconds. */
  until: number;
  calls: number;
  /** Major units, of `currency` if that is given and otherwise of the approved call's. */
  amount?: number | undefined;
  currency?: string | undefined;
}

const LONGEST_MS = 30 * 86_400_000;
const EXAMPLE = "Write { until: 8h, calls: 100 }, with an amount if the tool moves money.";

/** False takes a class's permit away from one tool. */
export function readPermit(entry: Entry): Permit | false | undefined {
  if (!entry.given || entry.value === false) return entry.given ? false : undefined;
  if (typeof entry.value !== "object" || entry.value === null || Array.isArray(entry.value)) {
    return entry.expected("a map", EXAMPLE);
  }
  if (!entry.only(["until", "calls", "amount", "currency"])) return undefined;
  for (const key of ["until", "calls"]) {
    if (!entry.get(key).given) entry.failKey(`"standing" has no "${key}".`, EXAMPLE);
  }
  const until = entry.get("until").duration() ?? 0;
  if (until > LONGEST_MS) entry.get("until").expected("30 days or less", "Write an allow rule.");
  const currency = entry.get("currency").currency();
  const amount = entry.get("amount").number();
  if (currency) entry.get("amount").money(currency);
  else if (amount !== undefined && !(amount >= 0 && amount < 1e12)) {
    entry.get("amount").expected("an amount", "Write 0 or more, with at most 12 digits.");
  }
  return { until, calls: entry.get("calls").integer(1) ?? 0, amount, currency };
}

/** Undefined if the permit covers no amount in that currency. */
export function mostIn({ amount, currency: only }: Permit, currency: string): Money | undefined {
  if (amount === undefined || (only ?? currency) !== currency) return undefined;
  const exact = toMinor(amount, currency);
  const minor = typeof exact === "string" ? toMinor(Math.floor(amount), currency) : exact;
  return typeof minor === "string" ? undefined : { minor, currency };
}
