import type { Budget } from "../../policy/policy.ts";
import { holdersOf, type Opening } from "./openings.ts";
import { type Constraint, mostPacked } from "./packing.ts";

/** An opening as an agent would best use it: what each call gains, and takes from each budget. */
export interface Use {
  opening: Opening;
  gain: number;
  takes(budget: Budget): number;
}

/** Whether the gain is finite and some budget runs out. */
export function isBounded({ opening, gain, takes }: Use): boolean {
  if (gain === 0) return true;
  const runsOut = (budget: Budget) => takes(budget) > 0 && holdersOf(opening, budget) !== undefined;
  return Number.isFinite(gain) && opening.budgets.some(runsOut);
}

/**
 * The most that the uses can gain together within `period`, or null if there is no limit.
 *
 * Each allowed call is put down to one opening that had room for it. It may have been charged to
 * others as well, which only leaves less room, so the result is never too low.
 */
export function mostGained(all: readonly Use[], period: number): number | null {
  if (!all.every(isBounded)) return null;
  const uses = all.filter(({ gain }) => gain > 0);
  const budgets = new Set(uses.flatMap(({ opening }) => opening.budgets));
  const most = mostPacked(
    uses.map(({ gain }) => BigInt(gain)),
    [...budgets].flatMap((budget) => constraintsOf(budget, uses, period)),
  );
  return most === undefined ? null : Number(most);
}

function constraintsOf(budget: Budget, uses: readonly Use[], period: number): Constraint[] {
  // A window is half-open, so it can be filled at the period's start and again as each one ends.
  const perCounter = BigInt(budget.limit) * BigInt(Math.ceil(period / budget.window));
  const holders = uses.map(({ opening }) =>
    opening.budgets.includes(budget) ? (holdersOf(opening, budget) ?? []) : [],
  );
  // Uses that are confined to some counters cannot take more than those counters hold.
  const groups = [...holders, holders.flat()].map((names) => [...new Set(names)].sort());
  const distinct = new Map(groups.map((names) => [JSON.stringify(names), new Set(names)]));
  return [...distinct.values()]
    .filter((group) => group.size > 0)
    .map((group) => ({
      capacity: perCounter * BigInt(group.size),
      uses: uses.map(({ takes }, index) => {
        const own = holders[index] ?? [];
        return BigInt(own.length > 0 && own.every((name) => group.has(name)) ? takes(budget) : 0);
      }),
    }));
}
