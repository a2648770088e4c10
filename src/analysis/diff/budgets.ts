import { toMajor } from "../../policy/money.ts";
import type { Budget, Tool } from "../../policy/policy.ts";
import type { Say } from "./wording.ts";

function budgetText({ limit, currency, per, window, cap }: Budget, say: Say): string {
  const size = currency
    ? `${Number(toMajor({ minor: limit, currency }))} ${currency}`
    : say.calls(limit);
  return say.limit(cap, size, say.per[per], say.duration(window));
}

/** Budgets are compared by name, since the name decides which calls share a count. */
export function lacking(wanted: readonly Budget[], held: readonly Budget[]): string[] {
  return wanted.map(({ name }) => name).filter((name) => !held.some((own) => own.name === name));
}

export function looserBudget(before: Budget, after: Budget, say: Say): string | undefined {
  const change = say.budget(before.name, budgetText(before, say), budgetText(after, say));
  if (before.per !== after.per || before.currency !== after.currency) {
    return `${change}${say.recounted}.`;
  }
  const refills = Math.ceil(before.window / after.window);
  const looser = after.limit * refills > before.limit || (before.cap && !after.cap);
  return looser ? `${change}.` : undefined;
}

export function looserCaps(before: Tool, after: Tool, say: Say): string[] {
  const capsOf = ({ budgets }: Tool) => budgets.filter(({ cap }) => cap);
  const currenciesOf = (tool: Tool) => capsOf(tool).flatMap(({ currency }) => currency ?? []);
  const capped = currenciesOf(before);
  const opened = capped.length > 0 ? currenciesOf(after).filter((c) => !capped.includes(c)) : [];
  return [...lacking(capsOf(before), after.budgets).map(say.uncapped), ...opened.map(say.currency)];
}
