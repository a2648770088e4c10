import { AskfirstError } from "../fault.ts";
import { isAdmin } from "../people/actor.ts";
import { normalName } from "../people/person.ts";
import { appealsOf } from "../policy/read/appeals.ts";
import { findVisible, isProposer, requirePerson } from "./access.ts";
import type { AnswerAppealInput, FileAppealInput } from "./appeal-inputs.ts";
import { type AppealRecord, hearsAppeal, overdueAt } from "./appeal-record.ts";
import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import type { ActionRecord } from "./record.ts";
import { save } from "./save.ts";
import { notePersonal, scrubbedReason, scrubber, toolOf } from "./secrets.ts";

export function requireAppeal({ appeal }: ActionRecord): AppealRecord {
  if (appeal) return appeal;
  throw new AskfirstError("not_found", "Nobody has appealed this action.");
}

/** Undefined for a decision that the gate took alone: it allowed, blocked or let a deadline pass. */
function whyNotAppealable({
  state,
  askedAt,
  drill,
  change,
  erasedAt,
}: ActionRecord): string | undefined {
  if (change) return "It is a change to the gate, which can be requested again.";
  if (drill) return "It is a drill, which affects nobody.";
  if (erasedAt !== undefined) return "Its contents were erased, so there is nothing to look at.";
  if (state === "blocked" || state === "expired") return undefined;
  if (state === "pending") return "It is still waiting for a person to decide.";
  if (state === "cancelled") return "It was withdrawn, so no decision stands.";
  return askedAt === undefined ? undefined : "A person decided it.";
}

/** The people whose decision blocked this call. */
function decidersOf({ draft }: Context, action: ActionRecord): string[] {
  const reason = action.ending ?? action.basis;
  if (reason.code === "frozen") return reason.by === undefined ? [] : [reason.by];
  if (reason.code !== "held" && reason.code !== "replaced_by_edit") return [];
  // For a stored block that does not name its cause, every rejection of its like counts.
  const marks = action.marks.length > 0 ? action.marks : [action.fingerprint];
  const sources =
    reason.after ??
    draft
      .rejectedOnTargets(action.agent, marks)
      .filter((rejected) => rejected.class === action.class)
      .map(({ id }) => id);
  return [...new Set(sources.flatMap((id) => draft.holdersOf(id)))];
}

/** Filing the same words for the same requester again changes nothing, so a product may retry. */
export function fileAppeal(context: Context, id: string, input: FileAppealInput): ActionRecord {
  const { actor, draft, now } = context;
  const action = findVisible(context, id);
  if (!isProposer(actor, action) && !isAdmin(actor)) {
    const message = "Filing an appeal needs the key of the agent that proposed it, or an admin.";
    throw new AskfirstError("forbidden", message);
  }
  const requester = normalName(input.requester);
  const reason = scrubbedReason(context, action, input.reason);
  if (action.appeal) {
    if (action.appeal.requester !== requester || action.appeal.reason !== reason) {
      throw new AskfirstError("wrong_state", "The action has an appeal already, and takes one.");
    }
    draft.note({ event: "action.replayed", actor, action: id, details: { command: "appeal" } });
    return action;
  }
  const refusal = whyNotAppealable(action);
  if (refusal) throw new AskfirstError("wrong_state", `The action cannot be appealed. ${refusal}`);
  const settings = appealsOf(context.policy(), action.tenant);
  if (!settings) {
    const fix = 'Add "appeals: { approvers: ROLE, within: 15d }" to it.';
    throw new AskfirstError("wrong_state", `The policy names nobody to answer appeals. ${fix}`);
  }

  const role = settings.approvers;
  const answerBy = now + settings.within;
  const names = action.user === undefined ? [requester] : [requester, action.user];
  const parties = names.map((name) => context.keyedHash("subject", name));
  const deciders = decidersOf(context, action);
  const appeal = { role, filedAt: now, answerBy, requester, reason, parties, deciders };
  const details = { command: "appeal", role, answerBy: new Date(answerBy).toISOString() };
  const saved = save(context, amended(action, { appeal }), details, "appealed");
  notePersonal(context, saved, { command: "appeal", requester, reason });
  return saved;
}

/** Whether the subject with this keyed hash has a stake in the appeal. */
export function isParty(appeal: AppealRecord, mark: string): boolean {
  return appeal.parties.includes(mark);
}

/** Records the outcome. It changes no state, lifts no hold and runs nothing. */
export function answerAppeal(context: Context, id: string, input: AnswerAppealInput): ActionRecord {
  const person = requirePerson(context.actor);
  const action = findVisible(context, id);
  const appeal = requireAppeal(action);
  if (!hearsAppeal(person, action)) {
    throw new AskfirstError("not_eligible", `Answering this appeal needs the role ${appeal.role}.`);
  }
  if (isParty(appeal, context.keyedHash("subject", person.name))) {
    const message = "The appeal is yours, or the agent acted for you, so someone else must answer.";
    throw new AskfirstError("not_eligible", message);
  }
  if ((appeal.deciders ?? decidersOf(context, action)).includes(person.id)) {
    const message = "Your own decision blocked this call, so someone else must answer.";
    throw new AskfirstError("not_eligible", message);
  }
  if (appeal.answer) {
    const message = `The appeal was answered already: the decision was ${appeal.answer.outcome}.`;
    throw new AskfirstError("wrong_state", message);
  }

  const { outcome } = input;
  // The requester is owed these words even after an erasure, and retention waits for an open appeal.
  const reason = scrubber(toolOf(context, action), action).text(input.reason);
  const answer = { outcome, reason, by: person.name, at: context.now };
  const answered = amended(action, { appeal: { ...appeal, answer } });
  const details = { command: "answer-appeal", outcome, late: appeal.overdue };
  const saved = save(context, answered, details, "appeal_answered");
  notePersonal(context, saved, { command: "answer-appeal", reason });
  return saved;
}

/** A deadline that passes marks the appeal once, and leaves it open. */
export function passAppealDeadline(context: Context, action: ActionRecord): ActionRecord {
  const deadline = overdueAt(action);
  if (!action.appeal || deadline === undefined || deadline > context.now) return action;
  const marked = amended(action, { appeal: { ...action.appeal, overdue: true } });
  return save(context, marked, { deadline: new Date(deadline).toISOString() }, "appeal_overdue");
}
