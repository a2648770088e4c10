import type { Budget, Tool } from "../../policy/policy.ts";
import { MOST_IN_FORCE, usablePermit } from "../../policy/standing/offer.ts";
import { mostIn } from "../../policy/standing/permit.ts";
import { anyCurrency, currenciesOf } from "./amounts.ts";
import { type Caller, fencesOf, type Opening } from "./openings.ts";

/**
 * The calls that standing approvals can cover. While nobody is looking none is given, so at worst
 * the tenant has as many in force as it may, each unused and as large as the policy permits.
 */
export function standingOpenings(tool: Tool, caller: Caller): Opening[] {
  const permit = usablePermit(tool);
  const guards = fencesOf(tool, caller);
  if (!permit || !guards) return [];
  const all = (each: number, currency?: string): Budget => {
    const limit = each * MOST_IN_FORCE;
    return { name: "standing", limit, currency, per: "tenant", window: 86_400_000, cap: false };
  };
  const budgets = [...tool.budgets.filter(({ cap }) => cap), all(permit.calls)];
  const opening: Opening = { tool, budgets, guards, standing: {} };
  if (tool.amount.length === 0) return [opening];
  return currenciesOf(opening).flatMap((open): Opening[] => {
    const currency = open === anyCurrency ? permit.currency : open;
    if (currency === undefined) return [opening];
    const most = mostIn(permit, currency)?.minor;
    if (most === undefined) return [];
    return [{ ...opening, budgets: [...budgets, all(most, currency)], standing: { most } }];
  });
}
