import { route } from "../policy/decide/routing.ts";
import type { Observed, Routing } from "../policy/decision.ts";
import { ownFileIn } from "../policy/observe/own-files.ts";
import { observes } from "../policy/observe/scope.ts";
import { toolFor } from "../policy/observe/tool-for.ts";
import { toolNamed } from "../policy/resources/tool.ts";
import type { Context } from "./context.ts";
import { callOf, type Judgement } from "./judge.ts";
import type { Reason } from "./reason.ts";
import type { ActionRecord, StoredCall, StoredReading } from "./record.ts";

/** The call runs although the policy would not let it. It is no allow, and reserves no budget. */
export interface Observation {
  verdict: "observe";
  reason: Reason;
  read: StoredReading;
  reading: { routing: Routing };
}

/** Lets an ask or a block of an observed tool through, unless it may reach the gate's own files. */
export function underObservation(
  context: Context,
  call: StoredCall,
  judgement: Judgement,
): Judgement | Observation {
  const policy = context.policy();
  const { verdict, reason: cause, read } = judgement;
  if (verdict === "allow" || cause.code === "protected_path") return judgement;
  const tool = observes(policy, call.tool) ? toolFor(policy, call) : undefined;
  if (!tool) return judgement;

  const told = typeof call.facts?.cwd === "string" ? call.facts.cwd : undefined;
  const cwd = (call.attested ? told : undefined) ?? context.cwd;
  const files = { cwd: call.protect && !told ? undefined : cwd, lookUp: context.lookUpIn(cwd) };
  const argument = ownFileIn(toolNamed(policy, call.tool), callOf(context, call), files);
  if (argument !== undefined) {
    const reason = { code: "protected_path", argument } as const;
    return { verdict: "block", reason, read, reading: judgement.reading };
  }
  return {
    verdict: "observe",
    reason: { code: "observed", decision: verdict, cause },
    read,
    reading: { routing: judgement.reading?.routing ?? route(tool, call.tenant, [], []) },
  };
}

export function observedOf({ basis }: Pick<ActionRecord, "basis">): Observed | undefined {
  if (basis.code !== "observed") return undefined;
  return { decision: basis.decision, code: basis.cause.code };
}
