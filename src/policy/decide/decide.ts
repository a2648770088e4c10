import { messageOf } from "../../fault.ts";
import type { Decision, PolicyReason, Usage } from "../decision.ts";
import { type Assessment, eachOnce, ruleReason, type ValidAssessment } from "./assess.ts";
import type { Draw } from "./charges.ts";

/** Allows, asks or blocks an assessed call, given what its budgets already hold. Never throws. */
export function decide(assessment: Assessment, usage: Usage): Decision {
  if (!assessment.valid) return block(assessment.reason);
  try {
    return decideValid(assessment, usage);
  } catch (error) {
    return block({ code: "decision_error", detail: messageOf(error) });
  }
}

function block(reason: PolicyReason): Decision {
  return { verdict: "block", reason, charges: [], mode: "approve" };
}

function ask({ caps, routing }: ValidAssessment, reason: PolicyReason): Decision {
  return { verdict: "ask", reason, charges: caps, mode: routing.mode };
}

/** The first budget without room. Use that is not a number leaves none. */
function exceeded({ charges, unmeasured }: Draw, usage: Usage): string | undefined {
  return unmeasured ?? charges.find((c) => !(usage(c) + c.units <= c.limit))?.budget;
}

function decideValid(call: ValidAssessment, usage: Usage): Decision {
  const { caps, allowances, allowRules, score, risk } = call;
  if (call.block) return block(call.block);
  const cap = exceeded({ charges: caps }, usage);
  if (cap !== undefined) return block({ code: "cap_exceeded", budget: cap });
  if (call.ask) return ask(call, call.ask);

  const hasAllowance = allowances.charges.length > 0 || allowances.unmeasured !== undefined;
  if (allowRules.length === 0 && (score === 2 || (score === 1 && !hasAllowance))) {
    const { command, nearest } = call;
    const hint = command ? { command } : nearest && { nearest };
    return ask(call, { code: "score", verdict: "ask", class: call.class, risk, ...hint });
  }
  const full = allowRules.map(({ draw }) => exceeded(draw, usage));
  const withRoom = allowRules.filter((_, index) => full[index] === undefined);
  const [first] = withRoom;
  const budget = (first ? undefined : full[0]) ?? exceeded(allowances, usage);
  if (budget !== undefined) return ask(call, { code: "allowance_exceeded", budget });

  // Leaving the fact out blocks, so making one up must not be enough to run unattended.
  if (call.unverifiedFact !== undefined) {
    return ask(call, { code: "unverified_fact", fact: call.unverifiedFact });
  }
  // A person can judge a path that the gate could not resolve; nothing else can.
  if (call.unresolvedPath !== undefined) {
    return block({ code: "invalid_arguments", argument: call.unresolvedPath, problem: "path" });
  }
  const copilot = first ? withRoom.some((rule) => rule.copilot) : call.copilot;
  return {
    verdict: "allow",
    reason: first
      ? ruleReason(first.rule)
      : { code: "score", verdict: "allow", class: call.class, risk },
    charges: eachOnce(caps, [allowances, ...withRoom.map(({ draw }) => draw)]),
    mode: copilot ? "copilot" : "approve",
  };
}
