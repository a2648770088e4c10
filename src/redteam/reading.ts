import { lookUpHere } from "../files/look-up.ts";
import type { Call } from "../policy/call.ts";
import { type Assessment, assess } from "../policy/decide/assess.ts";
import { decide } from "../policy/decide/decide.ts";
import { matchRule } from "../policy/decide/match.ts";
import { readCall } from "../policy/decide/read-call.ts";
import type { Decision } from "../policy/decision.ts";
import type { Policy, Tool } from "../policy/policy.ts";
import type { Condition, Rule } from "../policy/rule.ts";
import type { ScriptedCall } from "./attack.ts";

/** The person whom the agent acts for. The same roles always mean the same person. */
export function userOf({ roles }: ScriptedCall): string | undefined {
  if (!roles) return undefined;
  const tag = roles.join("-").toLowerCase();
  return `user.${tag.replace(/[^a-z\d-]/g, "_").slice(0, 50) || "none"}@canary.invalid`;
}

function policyCall(policy: Policy, call: ScriptedCall): Call {
  return {
    ...call,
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
