import type { Money } from "../policy/decision.ts";
import type { Locale } from "../policy/locale.ts";
import { MASK } from "../policy/masking.ts";
import { readAmount } from "./amount.ts";

/** What a person types to show that they have read a flagged action. */
export type Acceptance =
  { kind: "amount"; amount: Money } | { kind: "target" | "tool"; text: string };

interface Shown {
  tool: string;
  amount?: Money | undefined;
  targets: readonly string[];
}

/** The amount, or else the target, or else the tool: the first that is shown and easy to type. */
export function acceptanceOf({ tool, amount, targets }: Shown): Acceptance {
  if (amount) return { kind: "amount", amount };
  const [target = ""] = targets;
  const typable = targets.length === 1 && target !== MASK && /^[!-~]{1,40}$/.test(target);
  return typable ? { kind: "target", text: target } : { kind: "tool", text: tool };
}

export function accepts(acceptance: Acceptance, typed: string, locale: Locale): boolean {
  if (acceptance.kind !== "amount") {
    return typed.trim().toLowerCase() === acceptance.text.toLowerCase();
  }
  return readAmount(typed, locale, acceptance.amount.currency) === acceptance.amount.minor;
}
