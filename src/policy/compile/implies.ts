import type { Condition, Rule } from "../rule.ts";
import { mayBeEmpty } from "../rule.ts";
import { isListing } from "../rule-tests/identity.ts";
import { testOf } from "../rule-tests/index.ts";

// Each answer here is a proof. False means only that none was found.

/** What some calls are known to meet. */
export type Premise = Pick<Rule, "conditions"> & { expressions?: readonly string[] };

export function premiseOf(...rules: Rule[]): Premise {
  return {
    conditions: rules.flatMap(({ conditions }) => conditions),
    expressions: rules.flatMap(({ cel }) => cel?.source ?? []),
  };
}

/** Whether every such call matches the rule. If that is an allow rule, so must the premise be. */
export function implies({ conditions, expressions }: Premise, rule: Rule): boolean {
  if (rule.cel && !expressions?.includes(rule.cel.source)) return false;
  return rule.conditions.every((wanted) =>
    conditions.some(
      (known) => alike(known, wanted) && testOf(wanted).follows(known, wanted, rule.verdict),
    ),
  );
}

/** Whether no call can pass both, as the conditions of allow rules. */
export function disjoint(first: readonly Condition[], second: readonly Condition[]): boolean {
  const apart = (a: Condition, b: Condition): boolean => {
    if (a.subject.name !== b.subject.name || mayBeEmpty(a.subject)) return false;
    if (a.currency && b.currency && a.currency !== b.currency) return true;
    if (a.test === "present") return b.test === "present" ? a.operand !== b.operand : !a.operand;
    if (isListing(a) && (isListing(b) || b.test === "notIn")) {
      return a.operands.every((value) => b.operands.includes(value) === (b.test === "notIn"));
    }
    if ((a.test !== "max" && a.test !== "below") || (b.test !== "min" && b.test !== "above")) {
      return false;
    }
    return a.test === "max" && b.test === "min" ? a.operand < b.operand : a.operand <= b.operand;
  };
  return first.some((a) => second.some((b) => apart(a, b) || apart(b, a)));
}

function alike(a: Condition, b: Condition): boolean {
  return a.subject.name === b.subject.name && a.currency === b.currency;
}
