import type { Budget } from "../policy.ts";
import type { Entry } from "../read/entry.ts";
import { suggest } from "../read/suggest.ts";

export function compileBudget(name: string, entry: Entry): Budget {
  const spelt = entry.only(["calls", "amount", "currency", "per", "window", "exceeded"]);
  const has = (key: string) => entry.get(key).given;
  const lacks = (what: string, fix: string) => {
    if (spelt) entry.failKey(`The budget "${name}" has no ${what}.`, fix);
  };
  if (has("calls") && has("amount")) {
    entry.get("amount").failKey("A budget limits calls or an amount.", "Write two budgets.");
  } else if (has("calls") && has("currency")) {
    entry.get("currency").failKey("A budget of calls has no currency.", "Remove it.");
  }
  if (!has("calls") && !has("amount")) lacks("limit", "Add calls: 100, or amount and currency.");
  if (has("amount") && !has("currency")) lacks("currency", "Add currency: USD, for example.");
  if (!has("per")) lacks('"per"', "Add per: agent, user, run, target or tenant.");
  if (!has("window")) lacks("window", "Add window: 24h, for example.");

  const currency = has("amount") ? entry.get("currency").currency() : undefined;
  const limit = currency ? entry.get("amount").money(currency) : entry.get("calls").integer(0);
  return {
    name,
    limit: limit ?? 0,
    currency,
    per: entry.get("per").oneOf(["agent", "user", "run", "target", "tenant"]) ?? "agent",
    window: entry.get("window").duration() ?? 0,
    cap: entry.get("exceeded").oneOf(["ask", "block"]) === "block",
  };
}

/** The budgets that a `budgets:` list names, each once. `check` sees each with its place. */
export function readBudgetList(
  entry: Entry,
  budgets: ReadonlyMap<string, Budget>,
  check?: (budget: Budget, item: Entry) => void,
): Budget[] {
  const named = new Set<Budget>();
  for (const item of entry.items()) {
    const name = item.text();
    if (name === undefined) continue;
    const budget = budgets.get(name);
    if (budget) {
      named.add(budget);
      check?.(budget, item);
    } else {
      const fix = suggest(name, budgets.keys(), "Define it under the top-level budgets.");
      item.fail(`There is no budget "${name}".`, fix);
    }
  }
  return [...named];
}
