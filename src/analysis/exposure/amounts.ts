import { isMany } from "../../policy/argument-types/index.ts";
import { currencyCode } from "../../policy/money.ts";
import type { Reference } from "../../policy/policy.ts";
import type { Condition } from "../../policy/rule.ts";
import { testOf } from "../../policy/rule-tests/index.ts";
import { guardsOn, type Opening } from "./openings.ts";

/** Stands for any currency: the call picks it, or the policy does not know it. */
export const anyCurrency = "*";

/** The currencies in which calls through the opening can have an amount. */
export function currenciesOf(opening: Opening): string[] {
  const { tool, budgets, guards } = opening;
  const caps = budgets.flatMap(({ cap, currency }) => (cap && currency) || []);
  const sole = [
    ...budgets.filter(({ cap }) => !cap),
    ...guards.filter(({ subject }) => subject.kind === "amount"),
  ].flatMap(({ currency }) => (currency ? [[currency]] : []));
  const written = tool.amount.flatMap((reference) => currenciesOfField(opening, reference));
  return common([written, ...sole, ...(caps.length > 0 ? [caps] : [])]);
}

function currenciesOfField(opening: Opening, reference: Reference): string[] {
  const { currency } = reference.field;
  const lists = guardsOn(opening, reference).flatMap((g) => (g.currency ? [[g.currency]] : []));
  if (typeof currency === "string") return common([[currency], ...lists]);
  for (const guard of opening.guards) {
    const named = guard.subject.name === `${reference.source}.${currency?.from}`;
    if (named && (guard.test === "equals" || guard.test === "in")) {
      lists.push(guard.operands.flatMap((code) => currencyCode(String(code)) ?? []));
    }
  }
  return common(lists);
}

function common(lists: readonly string[][]): string[] {
  const [first = [anyCurrency], ...rest] = lists.filter((list) => !list.includes(anyCurrency));
  return [...new Set(first)].filter((code) => rest.every((list) => list.includes(code)));
}

/** The most that one call can move, in minor units. Infinity if nothing limits it. */
export function largestCall(opening: Opening, currency: string): number {
  const { tool, budgets, guards } = opening;
  const parts = tool.amount.map((reference) => {
    const codes = currenciesOfField(opening, reference);
    if (!codes.includes(currency) && !codes.includes(anyCurrency)) return 0;
    const own = guardsOn(opening, reference);
    const counts = own.flatMap((guard) => (guard.test === "maxCount" ? guard.operand : []));
    const each = ceilingOf(own);
    return each > 0 && isMany(reference.field) ? each * Math.min(...counts) : each;
  });
  const largest = Math.min(
    parts.reduce((sum, part) => sum + part, 0),
    opening.standing?.most ?? Infinity,
    ceilingOf(guards.filter(({ subject }) => subject.kind === "amount")),
    ...budgets.filter((budget) => budget.currency === currency).map(({ limit }) => limit),
  );
  return largest < smallestCall(opening, currency) ? 0 : largest;
}

/** The least that one call must move, in minor units. */
export function smallestCall({ tool, rule }: Opening, currency: string): number {
  const floors = (rule?.conditions ?? []).map((condition) => {
    const { subject } = condition;
    const counts =
      subject.kind === "amount" ||
      tool.amount.some(({ source, field }) => subject.name === `${source}.${field.path}`);
    if (!counts || condition.currency !== currency) return 0;
    if (condition.test === "min") return condition.operand;
    if (condition.test === "above") return condition.operand + 1;
    const listed = condition.test === "equals" || condition.test === "in";
    return listed ? Math.min(...condition.operands.map(Number)) : 0;
  });
  return Math.max(0, ...floors);
}

function ceilingOf(guards: readonly Condition[]): number {
  return Math.min(...guards.map((guard) => testOf(guard).most(guard)));
}
