import type { Money } from "../policy/decision.ts";

// The console loads this file too, so that it groups and adds up as the gate does.

/** The most asks that one request may name. */
export const LARGEST_GROUP = 200;

interface Ask {
  agent: string;
  tool: string;
  run?: string | undefined;
}

/** What the asks of one group share. An ask in no run is in no group. */
export function groupKey({ agent, run, tool }: Ask): string | undefined {
  return run === undefined ? undefined : JSON.stringify([agent, run, tool]);
}

/** Gathers each group at the place of its first ask. Any other ask is a list of one. */
export function inGroups<Item extends Ask>(asks: readonly Item[]): [Item, ...Item[]][] {
  const groups = new Map<string | Item, [Item, ...Item[]]>();
  for (const ask of asks) {
    const key = groupKey(ask) ?? ask;
    const group = groups.get(key);
    if (group) group.push(ask);
    else groups.set(key, [ask]);
  }
  return [...groups.values()];
}

/** One sum for each currency, in the order of their codes. */
export function totalsOf(asks: readonly { amount?: Money | undefined }[]): Money[] {
  const sums = new Map<string, number>();
  for (const { amount } of asks) {
    if (amount) sums.set(amount.currency, (sums.get(amount.currency) ?? 0) + amount.minor);
  }
  return [...sums]
    .map(([currency, minor]) => ({ minor, currency }))
    .sort((a, b) => a.currency.localeCompare(b.currency));
}
