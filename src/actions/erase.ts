import { MASK } from "../policy/masking.ts";
import { requireAdmin } from "./access.ts";
import { erasedAppeal } from "./appeal-record.ts";
import { cancel } from "./cancel.ts";
import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import type { Freeze, NewEntry } from "./draft.ts";
import { runHashOf } from "./freeze.ts";
import { forgetRunOf } from "./origins.ts";
import type { Reason } from "./reason.ts";
import type { ActionRecord } from "./record.ts";
import { endStanding } from "./standing/end.ts";
import { isOpen, isWaiting } from "./state.ts";

export type ErasureCause = "request" | "retention";

/** Keeps the code, and the words that came from the policy; drops those from a person or a model. */
function withoutWords(reason: Reason): Reason {
  if (reason.code === "rule" || reason.code === "tool_decision") return reason;
  if ("cause" in reason) return { ...reason, cause: withoutWords(reason.cause) };
  if (reason.code === "file") return { code: "file", problem: reason.problem };
  if (reason.code === "score" && reason.command) {
    return { ...reason, command: { kind: reason.command.kind } };
  }
  if ("text" in reason) return { ...reason, text: undefined };
  if ("argument" in reason) return { ...reason, argument: "" };
  return "detail" in reason ? { ...reason, detail: "" } : reason;
}

/**
 * What is left says that a tool was called, when, and who decided what. Its keyed hashes and its
 * charges stay too, so that erasing lifts no hold and resets no budget.
 */
function emptied(context: Context, action: ActionRecord): ActionRecord {
  const { basis, ending, votes, claim, drill, run } = action;
  const isInRun = action.state === "running" && run !== undefined;
  return amended(action, {
    // With the old salt gone, the seals in the log cannot confirm a guess at what was here.
    salt: context.newSalt(),
    erasedAt: context.now,
    args: null,
    originalArgs: undefined,
    facts: undefined,
    schema: undefined,
    paths: undefined,
    protect: undefined,
    origins: undefined,
    originNotes: undefined,
    cwd: undefined,
    run: undefined,
    conversation: undefined,
    runMark: isInRun ? runHashOf(context, run) : action.runMark,
    user: undefined,
    amount: undefined,
    targets: [],
    recipients: [],
    rationale: undefined,
    evidence: undefined,
    editNote: undefined,
    result: undefined,
    basis: withoutWords(basis),
    ending: ending && withoutWords(ending),
    votes: votes.map((vote) => ({ ...vote, reason: undefined })),
    claim: claim && { attempt: claim.attempt, by: claim.by },
    appeal: action.appeal && erasedAppeal(action.appeal),
    change: action.change && { kind: action.change.kind },
    drill: drill && { ...drill, lesson: undefined, location: undefined },
  });
}

/** Empties an action and its entries in the log. One that has not run yet is cancelled first. */
export function erase(context: Context, stored: ActionRecord, cause: ErasureCause): void {
  const { draft, actor } = context;
  requireAdmin(actor);
  const action = isWaiting(stored.state) ? cancel(context, stored.id, {}) : stored;
  const note: NewEntry = { event: "action.erased", actor, action: action.id, details: { cause } };
  endStanding(context, "erasure", (each) => each.action === action.id);
  forgetRunOf(context, action, cause === "retention");
  draft.putErased(emptied(context, action), note);
  for (const freeze of draft.freezes()) {
    if (freeze.action === action.id) eraseFreeze(context, freeze);
  }
}

/** Takes its reason and the name of its run. It stays in force. */
export function eraseFreeze(context: Context, freeze: Freeze): void {
  const { draft, actor } = context;
  const { run, runMark, reason } = freeze;
  const isNamed = run !== undefined && runMark === undefined;
  if (!isNamed && reason === undefined) return;
  const unnamed = isNamed && { run: MASK, runMark: runHashOf(context, run) };
  const note: NewEntry = { event: "freeze.erased", actor, details: { freeze: freeze.id } };
  draft.putFreeze({ ...freeze, ...unnamed, reason: undefined }, note);
}

/** Takes what a call repeats from elsewhere, a freeze's words and its run's name, and no more. */
export function eraseRepeatedWords(context: Context, action: ActionRecord): void {
  const { draft, actor } = context;
  const bare = (reason: Reason) => (reason.code === "frozen" ? withoutWords(reason) : reason);
  const { basis, ending } = action;
  const changes = {
    basis: bare(basis),
    ending: ending && bare(ending),
    run: isOpen(action.state) ? action.run : undefined,
    salt: context.newSalt(),
  };
  const note: NewEntry = { event: "action.reason_erased", actor, action: action.id, details: {} };
  draft.putAction(amended(action, changes), note);
}

/** Results are never in the log, so only the row changes. */
export function dropResult(context: Context, action: ActionRecord): void {
  const { draft, actor } = context;
  requireAdmin(actor);
  const note: NewEntry = { event: "action.result_dropped", actor, action: action.id, details: {} };
  draft.putAction(amended(action, { result: undefined, salt: context.newSalt() }), note);
}
