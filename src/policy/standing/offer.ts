import type { Call } from "../call.ts";
import type { ValidAssessment } from "../decide/assess.ts";
import { readCall } from "../decide/read-call.ts";
import { route } from "../decide/routing.ts";
import type { Money, Routing } from "../decision.ts";
import type { Tool } from "../policy.ts";
import { likenessOf, type Pattern } from "./likeness.ts";
import { mostIn, type Permit } from "./permit.ts";

/** For one tenant. */
export const MOST_IN_FORCE = 1000;

/** What a standing approval of a call would be for, and the most that it could grant. */
export interface Offer extends Pick<Permit, "until" | "calls"> {
  /** Within a tenant, every call like it has the same. */
  like: [caller: string, likeness: string];
  patterns: Pattern[];
  role: string;
  amount?: Money | undefined;
}

const isOnePersons = ({ seats, mode, passkey }: Routing) =>
  seats.length === 1 && mode !== "suggest" && !passkey;

/** For a call that asks. Only an ask from the score or a spent allowance, that one person decides. */
export function offerOn(reading: ValidAssessment, callOf: () => Call): Offer | undefined {
  const { tool, ask, unverifiedFact, unresolvedPath, routing, amount } = reading;
  const [permit, seat] = [tool.standing, routing.seats[0]];
  if (!permit || !seat || !isOnePersons(routing)) return undefined;
  if (ask || unverifiedFact !== undefined || unresolvedPath !== undefined) return undefined;

  const call = callOf();
  const most = amount && mostIn(permit, amount.currency);
  const isMeasured = most && (call.attested || tool.amount[0]?.source !== "facts");
  if (tool.amount.length > 0 && !isMeasured) return undefined;
  const typed = readCall(tool, call);
  const likeness = "problem" in typed ? undefined : likenessOf(typed);
  if (!likeness) return undefined;
  const { agent, user = null, attested } = call;
  const caller = JSON.stringify([agent, user, attested, tool.name, amount?.currency]);
  const { key, patterns } = likeness;
  const { until, calls } = permit;
  return { like: [caller, key], patterns, role: seat.role, until, calls, amount: most };
}

/** Why no call of the tool gets an offer, whatever its permit grants. */
export function obstacleToStanding(tool: Tool): string | undefined {
  if (tool.decision) return `it has decision: ${tool.decision}`;
  const stop = tool.rules.find((rule) => rule.verdict !== "allow" && rule.text === "always");
  if (stop) return `the rule ${stop.id} takes every call`;
  const tenants = ["", ...tool.tenantRouting.keys()];
  if (!tenants.some((tenant) => isOnePersons(route(tool, tenant, [], [])))) {
    return "its calls do not run on one person's approval";
  }
  return undefined;
}

/** The tool's permit, unless it is sure never to be used. */
export function usablePermit(tool: Tool): Permit | undefined {
  const { standing, amount } = tool;
  if (amount.length > 0 && standing?.amount === undefined) return undefined;
  return standing && obstacleToStanding(tool) === undefined ? standing : undefined;
}
