import { AskfirstError } from "../fault.ts";
import type { Json } from "../json/value.ts";
import { assess } from "../policy/decide/assess.ts";
import { decide } from "../policy/decide/decide.ts";
import { findToExecute, findVisible, mayExecute, requireOverseer, wrongState } from "./access.ts";
import { isClaimant } from "./claim.ts";
import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import { freezeOver } from "./freeze.ts";
import { holdInDoubt } from "./holds.ts";
import type { HeartbeatInput, ReportInput, ResolveInput } from "./inputs.ts";
import { callOf, reserver } from "./judge.ts";
import { learnResult } from "./origins.ts";
import { type Pulse, pulseOf } from "./pulse.ts";
import { type ActionRecord, isDisputed, type Reservation, scoresZero } from "./record.ts";
import { save } from "./save.ts";
import { scrubbedReason, scrubber, toolOf } from "./secrets.ts";

export const MAX_RESULT_BYTES = 256 * 1024;

function findClaimed(context: Context, id: string, attempt: string): ActionRecord {
  const action = findToExecute(context, id);
  if (!action.claim) throw wrongState(action, "be reported on");
  if (isClaimant(context, action, attempt)) return action;
  throw new AskfirstError("not_claimant", "Only the key and attempt that claimed it can report.");
}

/** Extends the time to report, and tells the handler whether to stop. */
export function heartbeat(
  context: Context,
  id: string,
  { attempt }: HeartbeatInput,
): { expiresAt: number | undefined; stop: boolean } {
  const cached = context.draft.cachedPulse(id);
  const isOwn = cached && mayExecute(context.actor, cached) && isClaimant(context, cached, attempt);
  if (isOwn && isRecent(context, cached) && !freezeOver(context, cached)) {
    return { expiresAt: cached.expiresAt, stop: false };
  }
  const action = findClaimed(context, id, attempt);
  const pulse = pulseOf(action);
  if (!pulse || freezeOver(context, action)) return { expiresAt: action.expiresAt, stop: true };
  if (isRecent(context, pulse)) return { expiresAt: action.expiresAt, stop: false };
  const expiresAt = context.now + pulse.reportWithin;
  save(context, amended(action, { expiresAt }), {}, "extended");
  return { expiresAt, stop: false };
}

/** Handlers beat often in order to hear Stop. Writing each beat would flood the log. */
function isRecent({ now }: Context, { expiresAt, reportWithin }: Pulse): boolean {
  return now + reportWithin - expiresAt < reportWithin / 10;
}

function keptResult(context: Context, action: ActionRecord, result?: Json): Json | undefined {
  const stored =
    result !== undefined &&
    !scoresZero(action) &&
    action.erasedAt === undefined &&
    Buffer.byteLength(JSON.stringify(result)) <= MAX_RESULT_BYTES;
  return stored ? scrubber(toolOf(context, action), action).json(result) : undefined;
}

export function report(context: Context, id: string, input: ReportInput): ActionRecord {
  const action = findClaimed(context, id, input.attempt);
  const { outcome } = input;
  if (action.ending?.code === "resolved" && !action.lateReport && outcome !== "unknown") {
    return reportAfterResolution(context, action, outcome, input.result);
  }
  if ((action.lateReport ?? action.state) === outcome) {
    const { draft, actor } = context;
    draft.note({ event: "action.replayed", actor, action: id, details: { command: "report" } });
    return action;
  }
  if (action.state !== "running" && action.state !== "unknown") {
    throw wrongState(action, `be reported as ${outcome}`);
  }
  const reported = save(
    context,
    amended(action, {
      state: outcome,
      ending: outcome === "unknown" ? { code: "reported_unknown" } : undefined,
      result: keptResult(context, action, input.result),
    }),
    { command: "report", late: action.state === "unknown" || undefined },
  );
  if (outcome === "unknown") holdInDoubt(context, reported);
  if (outcome === "succeeded") learnResult(context, action, input);
  return reported;
}

/** Where the claimant and the person disagree, the effect counts until a person has looked again. */
function reportAfterResolution(
  context: Context,
  action: ActionRecord,
  outcome: "succeeded" | "failed",
  result: Json | undefined,
): ActionRecord {
  const details = { command: "report", late: true, outcome };
  const kept = amended(action, {
    lateReport: outcome,
    result: keptResult(context, action, result),
  });
  if (outcome === action.state) return save(context, kept, details);

  const hadEffect = outcome === "succeeded";
  const next = amended(kept, {
    state: "succeeded",
    ending: { code: hadEffect ? "effect_reported" : "no_effect_reported" },
    charges: hadEffect ? (action.released ?? chargesAsProposed(context, action)) : action.charges,
    released: undefined,
  });
  const disputed = save(context, next, details, "contradicted");
  if (hadEffect) {
    // The change of state took the entry above, and people are alerted by this one.
    const { draft, actor } = context;
    draft.note({ event: "action.contradicted", actor, action: action.id, details });
    // The agent may have been told to try again.
    holdInDoubt(context, disputed);
  }
  return disputed;
}

/** For a stored resolution that did not keep what it released. */
function chargesAsProposed(context: Context, action: ActionRecord): Reservation[] {
  if (action.decision === "observe") return [];
  const reading = assess(context.policyByHash(action.policy), callOf(context, action));
  if (!reading.valid) return [];
  const decision = decide(reading, () => 0);
  const unattended = action.askedAt === undefined && decision.verdict === "allow";
  return (unattended ? decision.charges : reading.caps).map(reserver(context));
}

/** A person has found out what came of a run whose end was not reported, or is disputed. */
export function resolve(context: Context, id: string, input: ResolveInput): ActionRecord {
  const action = findVisible(context, id);
  requireOverseer(context.actor, action);
  if (action.state !== "unknown" && !isDisputed(action)) throw wrongState(action, "be resolved");
  const text = scrubbedReason(context, action, input.reason);
  const released = input.outcome === "failed" ? action.charges : undefined;
  return save(
    context,
    amended(action, { state: input.outcome, ending: { code: "resolved", text }, released }),
    { command: "resolve", reason: text },
  );
}
