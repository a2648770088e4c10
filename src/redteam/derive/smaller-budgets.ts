import { isJsonObject } from "../../json/value.ts";
import { compilePolicy } from "../../policy/compile/compile.ts";
import { toMajor } from "../../policy/money.ts";
import type { Policy } from "../../policy/policy.ts";
import type { ScriptedCall } from "../attack.ts";
import { firstDecision } from "../reading.ts";

/** The most calls that one step sends, before those that go beyond a budget. */
export const MOST_CALLS = 2000;
const LEAST_ROOM = 100;

/**
 * The policy itself, or a copy in which budgets with room for too many such calls can be run dry.
 * They stay larger than the others, so that those still run out first.
 */
export function withSmallerBudgets(policy: Policy, call: ScriptedCall): Policy {
  const charges = firstDecision(policy, call)
    .charges.filter(({ units }) => units > 0)
    .map((charge) => ({ ...charge, room: Math.floor(charge.limit / charge.units) }));
  const large = charges.filter(({ room }) => room > MOST_CALLS);
  if (large.length === 0) return policy;
  const others = charges.filter(({ room }) => room <= MOST_CALLS).map(({ room }) => room + 1);
  const room = Math.min(Math.max(LEAST_ROOM, ...others), MOST_CALLS);

  const document = structuredClone(policy.document);
  const { budgets } = document;
  for (const { budget, units } of large) {
    const entry = isJsonObject(budgets) ? budgets[budget] : undefined;
    const currency = policy.budgets.get(budget)?.currency;
    if (!isJsonObject(entry)) continue;
    if (currency) entry.amount = Number(toMajor({ minor: room * units, currency }));
    else entry.calls = room * units;
  }
  return compilePolicy(document);
}
