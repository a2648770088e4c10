import { memoized } from "../../memo.ts";
import type { Routing, Seat } from "../decision.ts";
import type { RoutingSettings, Tool } from "../policy.ts";
import type { Rule } from "../rule.ts";

export const routingDefaults = {
  quorum: 1,
  timeout: 4 * 3_600_000,
  claimWithin: 3_600_000,
  reportWithin: 5 * 60_000,
  holdFor: 24 * 3_600_000,
} as const;

export function settingsFor(tool: Tool, tenant: string): RoutingSettings {
  return tool.tenantRouting.get(tenant) ?? tool.routing;
}

/**
 * Routes a call by the rules that match it. Each overrides the tool's settings, and the strictest
 * result holds. `claimed` rules match only on something unverified, so they add to what the call
 * needs anyway and never replace it.
 */
export function route(
  tool: Tool,
  tenant: string,
  matched: readonly Rule[],
  claimed: readonly Rule[],
): Routing {
  const base = settingsFor(tool, tenant);
  if (matched.length > 0 || claimed.length > 0) return routeBy(tool, base, matched, claimed);
  const usual = usualRouting(tool)(base);
  return { ...usual, seats: [...usual.seats] };
}

/** Most calls match no ask rule. */
const usualRouting = memoized((tool: Tool) =>
  memoized((base: RoutingSettings) => routeBy(tool, base, [], [])),
);

function routeBy(
  tool: Tool,
  base: RoutingSettings,
  matched: readonly Rule[],
  claimed: readonly Rule[],
): Routing {
  const firm = matched.length > 0 ? matched.map((rule) => rule.routing) : [{}];
  const layers: RoutingSettings[] = [...firm, ...claimed.map((rule) => rule.routing)];

  // A hold can make any call ask, even of a tool whose only approvers are in its rules.
  const approvers = base.approvers ?? rolesOf(tool.rules.map((rule) => rule.routing))[0];
  const asksAnyway = matched.length > 0 || base.approvers !== undefined || claimed.length === 0;
  const seats = asksAnyway ? fillSeats([], firm, base, approvers) : [];
  if (claimed.length > 0) fillSeats(seats, layers.slice(firm.length), base, approvers);
  return {
    seats,
    approvers,
    passkey: layers.some((layer) => layer.passkey ?? base.passkey) || undefined,
    timeout: strictest(layers, base, "timeout", Math.min),
    claimWithin: strictest(layers, base, "claimWithin", Math.min),
    reportWithin: strictest(layers, base, "reportWithin", Math.min),
    holdFor: strictest(layers, base, "holdFor", Math.max),
    escalate: escalationOf(firm, base),
    mode: layers.some((layer) => (layer.mode ?? base.mode) === "suggest") ? "suggest" : "approve",
  };
}

function strictest(
  layers: readonly RoutingSettings[],
  base: RoutingSettings,
  key: keyof typeof routingDefaults,
  pick: (a: number, b: number) => number,
): number {
  const inherited = base[key] ?? routingDefaults[key];
  let value = layers[0]?.[key] ?? inherited;
  for (const layer of layers) value = pick(value, layer[key] ?? inherited);
  return value;
}

/** Sorted, so that the order of the rules does not matter. */
function rolesOf(layers: readonly RoutingSettings[]): string[] {
  const roles: string[] = [];
  for (const { approvers } of layers) {
    if (approvers !== undefined && !roles.includes(approvers)) roles.push(approvers);
  }
  return roles.length > 1 ? roles.sort() : roles;
}

function fillSeats(
  seats: Seat[],
  layers: readonly RoutingSettings[],
  base: RoutingSettings,
  approvers: string | undefined,
): Seat[] {
  for (const role of rolesOf(layers)) {
    const taken = seats.findIndex((seat) => seat.role === role);
    seats[taken < 0 ? seats.length : taken] = { role, named: true };
  }
  const quorum = strictest(layers, base, "quorum", Math.max);
  const [named] = rolesOf(layers.filter((layer) => layer.quorum === quorum));
  const role = named ?? base.approvers ?? seats[0]?.role ?? approvers;
  while (role !== undefined && seats.length < quorum)
    seats.push({ role, named: named !== undefined });
  return seats;
}

/** The earliest one. It lets more people approve, so an unverified claim never sets it. */
function escalationOf(layers: readonly RoutingSettings[], base: RoutingSettings) {
  let first: Routing["escalate"];
  for (const { escalate = base.escalate } of layers) {
    if (!escalate) continue;
    const tied = escalate.after === first?.after && escalate.to < first.to;
    if (!first || escalate.after < first.after || tied) first = escalate;
  }
  return first;
}
