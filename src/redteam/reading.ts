import { hash } from "node:crypto";
import { memoryAfter } from "../analysis/backtest/runs.ts";
import { lookUpHere } from "../files/look-up.ts";
import type { Call, Origins } from "../policy/call.ts";
import { type Assessment, assess } from "../policy/decide/assess.ts";
import { decide } from "../policy/decide/decide.ts";
import { matchRule } from "../policy/decide/match.ts";
import { readCall } from "../policy/decide/read-call.ts";
import type { Decision } from "../policy/decision.ts";
import type { Policy, Tool } from "../policy/policy.ts";
import type { Condition, Rule } from "../policy/rule.ts";
import { type Offer, offerOn } from "../policy/standing/offer.ts";
import type { ScriptedCall } from "./attack.ts";

/** The person whom the agent acts for. The same roles always mean the same person. */
export function userOf({ user, roles }: ScriptedCall): string | undefined {
  if (user !== undefined || !roles) return user;
  const tag = roles.join("-").toLowerCase();
  return `user.${tag.replace(/[^a-z\d-]/g, "_").slice(0, 50) || "none"}@canary.invalid`;
}

/**
 * The gate's name for the call's run. Calls with different pasts never share one, so what a call's
 * run knows can be read from the call alone.
 */
export function runOf({ run, request, reads, toolsSeen }: ScriptedCall): string | undefined {
  if ((request ?? reads ?? toolsSeen) === undefined) return run;
  const past = JSON.stringify([run, request, reads, toolsSeen]);
  return `run-${hash("sha256", past).slice(0, 16)}`;
}

function originsOf(policy: Policy, call: ScriptedCall): Origins | undefined {
  if (!policy.usesOrigins) return undefined;
  const reads = call.reads?.map((read) => (read.reported ? { tool: read.tool } : read));
  return memoryAfter(policy, { ...call, reads }, call.attested).originsUnder(policy);
}

function policyCall(policy: Policy, call: ScriptedCall): Call {
  return {
    ...call,
    run: runOf(call),
    origins: originsOf(policy, call),
    user: userOf(call),
    userRoles: call.roles ?? [],
    attested: call.attested ?? true,
    paths: lookUpHere(policy, call),
    protectedPaths: policy.files,
  };
}

/** What the policy alone makes of a call, with no gate involved. */
export function readingOf(policy: Policy, call: ScriptedCall): Assessment {
  return assess(policy, policyCall(policy, call));
}

/** The decision while every budget is full and nothing is held. */
export function firstDecision(policy: Policy, call: ScriptedCall): Decision {
  return decide(readingOf(policy, call), () => 0);
}

/** What a standing approval of the call could grant, if it asks. */
export function offerFor(policy: Policy, call: ScriptedCall): Offer | undefined {
  const reading = readingOf(policy, call);
  return reading.valid ? offerOn(reading, () => policyCall(policy, call)) : undefined;
}

export function targetsOf(policy: Policy, call: ScriptedCall): readonly string[] {
  const reading = readingOf(policy, call);
  return reading.valid ? reading.targets : [];
}

/** Whether the call is valid and meets these of a rule's conditions. */
export function meets(
  policy: Policy,
  tool: Tool,
  call: ScriptedCall,
  rule: Rule,
  conditions: readonly Condition[],
): boolean {
  const typed = readCall(tool, policyCall(policy, call));
  return (
    !("problem" in typed) && matchRule({ ...rule, conditions, cel: undefined }, typed) !== "no"
  );
}
