import { formatDuration } from "../../messages/format.ts";
import { toMajor } from "../../policy/money.ts";
import type { Budget, Tool } from "../../policy/policy.ts";

function budgetText({ limit, currency, per, window, cap }: Budget): string {
  const size = currency
    ? `${Number(toMajor({ minor: limit, currency }))} ${currency}`
    : `${limit} calls`;
  return `${cap ? "a cap of " : ""}${size} per ${per} in ${formatDuration(window, "en")}`;
}

/** Budgets are compared by name, since the name decides which calls share a count. */
export function lacking(wanted: readonly Budget[], held: readonly Budget[]): string[] {
  return wanted.map(({ name }) => name).filter((name) => !held.some((own) => own.name === name));
}

export function looserBudget(before: Budget, after: Budget): string | undefined {
  const change = `The budget ${before.name} was ${budgetText(before)}, and is now ${budgetText(after)}`;
  if (before.per !== after.per || before.currency !== after.currency) {
    return `${change}, so its count starts again.`;
  }
  const refills = Math.ceil(before.window / after.window);
  const looser = after.limit * refills > before.limit || (before.cap && !after.cap);
  return looser ? `${change}.` : undefined;
}

export function looserCaps(before: Tool, after: Tool): string[] {
  const capsOf = ({ budgets }: Tool) => budgets.filter(({ cap }) => cap);
  const currenciesOf = (tool: Tool) => capsOf(tool).flatMap(({ currency }) => currency ?? []);
  const capped = currenciesOf(before);
  const opened = capped.length > 0 ? currenciesOf(after).filter((c) => !capped.includes(c)) : [];
  return [
    ...lacking(capsOf(before), after.budgets).map((name) => `The cap ${name} no longer applies.`),
    ...opened.map((currency) => `${currency} was blocked, since no cap covered it.`),
  ];
}
