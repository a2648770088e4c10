import { AskfirstError } from "../fault.ts";
import { findToExecute, findVisible, requireOverseer, wrongState } from "./access.ts";
import { isClaimant } from "./claim.ts";
import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import { freezeOver } from "./freeze.ts";
import { holdInDoubt } from "./holds.ts";
import type { HeartbeatInput, ReportInput, ResolveInput } from "./inputs.ts";
import { type ActionRecord, scoresZero } from "./record.ts";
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
): { action: ActionRecord; stop: boolean } {
  const action = findClaimed(context, id, attempt);
  if (action.state !== "running" || freezeOver(context, action)) return { action, stop: true };
  const within = action.routing?.reportWithin ?? 0;
  const expiresAt = context.now + within;
  // Handlers beat often in order to hear Stop. Writing each beat would flood the log.
  if (expiresAt - (action.expiresAt ?? 0) < within / 10) return { action, stop: false };
  return { action: save(context, amended(action, { expiresAt }), {}, "extended"), stop: false };
}

export function report(context: Context, id: string, input: ReportInput): ActionRecord {
  const action = findClaimed(context, id, input.attempt);
  const { outcome } = input;
  if (action.state === outcome) {
    const { draft, actor } = context;
    draft.note({ event: "action.replayed", actor, action: id, details: { command: "report" } });
    return action;
  }
  if (action.state !== "running" && action.state !== "unknown") {
    throw wrongState(action, `be reported as ${outcome}`);
  }
  const stored =
    input.result !== undefined &&
    !scoresZero(action) &&
    action.erasedAt === undefined &&
    Buffer.byteLength(JSON.stringify(input.result)) <= MAX_RESULT_BYTES;
  const reported = save(
    context,
    amended(action, {
      state: outcome,
      ending: outcome === "unknown" ? { code: "reported_unknown" } : undefined,
      result: stored ? scrubber(toolOf(context, action), action).json(input.result) : undefined,
    }),
    { command: "report", late: action.state === "unknown" || undefined },
  );
  if (outcome === "unknown") holdInDoubt(context, reported);
  return reported;
}

/** A person has found out what came of a run whose end was never reported. */
export function resolve(context: Context, id: string, input: ResolveInput): ActionRecord {
  const action = findVisible(context, id);
  requireOverseer(context.actor, action);
  if (action.state !== "unknown") throw wrongState(action, "be resolved");
  const text = scrubbedReason(context, action, input.reason);
  return save(
    context,
    amended(action, { state: input.outcome, ending: { code: "resolved", text } }),
    { command: "resolve", reason: text },
  );
}
