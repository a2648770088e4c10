import type { Money } from "../policy/decision.ts";
import type { Locale } from "../policy/locale.ts";
import { words } from "../words/index.ts";
import { formatMoney } from "./format.ts";
import { visible } from "./visible.ts";

/** What history says about an action. It holds no argument, so any channel may show it. */
export type Signal = {
  /** Serious enough that one click must not approve. */
  flagged: boolean;
  /** The id of the other action that it is about. */
  action?: string | undefined;
} & ( // `usual` is left out where the amount is personal or secret.
  | { code: "unusual_amount"; usual?: { amount: Money; times: number } | undefined }
  | { code: "repeat_target"; count: number }
  | { code: "new_recipient"; count: number }
  | { code: "recent_rejection" }
  | { code: "duplicate"; ran: boolean }
  | { code: "low_confidence"; percent: number }
  | { code: "budget_nearly_spent"; budget: string; cap: boolean; percent?: number | undefined }
);

export function wordSignal(signal: Signal, locale: Locale): string {
  const say = words[locale].signals;
  switch (signal.code) {
    case "unusual_amount": {
      if (!signal.usual) return say.unusualAmount;
      const { times, amount } = signal.usual;
      return say.timesUsual(times.toLocaleString(locale), formatMoney(amount, locale));
    }
    case "repeat_target":
      return say.repeatTarget(signal.count);
    case "new_recipient":
      return say.newRecipient(signal.count);
    case "recent_rejection":
      return say.recentRejection;
    case "duplicate":
      return signal.ran ? say.duplicateRan : say.duplicateOpen;
    case "low_confidence":
      return say.lowConfidence(signal.percent);
    case "budget_nearly_spent": {
      const name = `"${visible(signal.budget)}"`;
      if (signal.percent === undefined) return say.nearlySpent(name);
      return (signal.cap ? say.cap : say.allowance)(name, signal.percent);
    }
  }
}
