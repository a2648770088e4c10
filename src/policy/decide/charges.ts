import { memoized } from "../../memo.ts";
import type { Charge } from "../decision.ts";
import type { Budget } from "../policy.ts";
import type { TypedCall } from "./read-call.ts";

const EVERYONE = "all";

/** What a call needs from a set of allowances. */
export interface Draw {
  charges: readonly Charge[];
  /** An allowance that cannot measure this call, and so has no room for it. */
  unmeasured?: string | undefined;
}

export function drawOn(budgets: readonly Budget[], typed: TypedCall, targets: string[]): Draw {
  const { tool, call, totals } = typed;
  const charges: Charge[] = [];
  let unmeasured: string | undefined;
  for (const budget of budgets) {
    if (budget.cap) continue;
    if (budget.currency === undefined) {
      addCharges(charges, budget, 1, typed, targets);
      continue;
    }
    const [total] = totals;
    const verified = call.attested || tool.amount[0]?.source !== "facts";
    if (verified && totals.length === 1 && total?.currency === budget.currency) {
      addCharges(charges, budget, total.minor, typed, targets);
    } else unmeasured ??= budget.name;
  }
  return { charges, unmeasured };
}

/** The charges on the tool's caps, and a currency of the call that none of them covers. */
export function capsOf(typed: TypedCall, targets: string[]) {
  const { tool, totals } = typed;
  const caps: Charge[] = [];
  let limitsMoney = false;
  for (const budget of tool.budgets) {
    if (!budget.cap) continue;
    limitsMoney ||= budget.currency !== undefined;
    const units = budget.currency ? totals.find((t) => t.currency === budget.currency)?.minor : 1;
    if (units !== undefined) addCharges(caps, budget, units, typed, targets);
  }
  const uncapped = limitsMoney
    ? totals.find(({ currency }) => !caps.some((cap) => cap.currency === currency))
    : undefined;
  return { caps, uncapped: uncapped?.currency };
}

function addCharges(
  charges: Charge[],
  budget: Budget,
  units: number,
  typed: TypedCall,
  targets: string[],
): void {
  const { name, limit, currency, window, cap, per } = budget;
  const prefix = prefixOf(budget);
  for (const holder of holdersOf(per, typed, targets)) {
    charges.push({ budget: name, counter: prefix + holder, units, limit, currency, window, cap });
  }
}

const prefixOf = memoized(
  ({ name, currency, per }: Budget) => `${quote(name)} ${currency ?? "calls"} ${per} `,
);

/** The counter that all of an agent's calls fall in, for a budget per agent or per tenant. */
export function agentCounter(budget: Budget, agent: string): string {
  return prefixOf(budget) + (budget.per === "tenant" ? EVERYONE : quote(agent));
}

/** Whose counters a call falls in. Leaving a value out or making one up never gets a fresh one. */
function holdersOf(per: Budget["per"], { tool, call }: TypedCall, targets: string[]): string[] {
  if (per === "tenant") return [EVERYONE];
  const agent = quote(call.agent);
  if (per === "agent") return [agent];
  if (per === "run" && call.run) return [`${agent} ${quote(call.run)}`];
  if (per === "user" && call.attested && call.user) return [quote(call.user)];
  const verified = call.attested || tool.target?.source !== "facts";
  if (per === "target" && verified && targets.length > 0) return targets.map(quote);
  return [`none ${agent}`];
}

function quote(text: string): string {
  return JSON.stringify(text);
}
