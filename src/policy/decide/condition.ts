import type { Value } from "../argument-types/type.ts";
import type { Condition } from "../rule.ts";
import { mayBeEmpty } from "../rule.ts";
import { testOf } from "../rule-tests/index.ts";
import type { TypedCall } from "./read-call.ts";

/**
 * Whether a subject's values meet a condition. Doubt tightens: it never passes an allow rule, and
 * always matches an ask or block rule.
 */
export function isMet(
  condition: Condition,
  values: readonly Value[],
  allowing: boolean,
  typed?: TypedCall,
): boolean {
  if (values.some((value) => inDoubt(condition, value))) return !allowing;
  if (values.length === 0 && mayBeEmpty(condition.subject)) {
    if (condition.test === "present") return !condition.operand;
    return allowing && condition.test !== "has";
  }
  const { answer, answerAll } = testOf(condition);
  const together = answerAll?.(condition, values, allowing, typed);
  if (together !== undefined) return together;
  if (!allowing) return values.some((value) => answer(condition, value, false, typed) !== false);
  return values.length > 0 && values.every((value) => answer(condition, value, true, typed));
}

function inDoubt({ currency }: Condition, value: Value): boolean {
  if (value.kind !== "money") return value.kind === "unreadable";
  return currency !== undefined && value.money.currency !== currency;
}
