import type { Actor } from "../people/actor.ts";

export const appealOutcomes = ["upheld", "overturned"] as const;

/** What becomes of the decision: `upheld` says that it was right, `overturned` that it was not. */
export type AppealOutcome = (typeof appealOutcomes)[number];

export const APPEALED = "action.appealed";
export const APPEAL_OVERDUE = "action.appeal_overdue";
export const APPEAL_ANSWERED = "action.appeal_answered";

export const appealEvents: readonly string[] = [APPEALED, APPEAL_OVERDUE, APPEAL_ANSWERED];

/** A person's request that a human look at a decision which none took. An action has at most one. */
export interface AppealRecord {
  /** From the policy that was active at the filing. */
  role: string;
  filedAt: number;
  answerBy: number;
  /** The deadline passed with no answer. It stays set after a late one. */
  overdue?: boolean | undefined;
  /** In normal form. Gone, like both reasons, once the action is erased. */
  requester?: string | undefined;
  reason?: string | undefined;
  /** Keyed hashes of the requester and the user, so that erasing lets neither of them answer. */
  parties: readonly string[];
  /** The ids of those whose rejection, edit or freeze blocked the call. They may not answer. */
  deciders?: readonly string[] | undefined;
  answer?:
    | { outcome: AppealOutcome; by: string; at: number; reason?: string | undefined }
    | undefined;
}

/** The part of an action that its appeal depends on. */
interface Appealed {
  appeal?: AppealRecord | undefined;
  erasedAt?: number | undefined;
}

export function hasOpenAppeal({ appeal }: Appealed): boolean {
  return appeal !== undefined && appeal.answer === undefined;
}

/** When time alone will make the appeal overdue. */
export function overdueAt(action: Appealed): number | undefined {
  return hasOpenAppeal(action) && !action.appeal?.overdue ? action.appeal?.answerBy : undefined;
}

export function hearsAppeal(actor: Actor, { appeal }: Appealed): boolean {
  return actor.kind === "person" && appeal !== undefined && actor.roles.includes(appeal.role);
}

export function erasedAppeal({ answer, ...appeal }: AppealRecord): AppealRecord {
  const words = { requester: undefined, reason: undefined };
  return { ...appeal, ...words, answer: answer && { ...answer, reason: undefined } };
}

/** An appeal outlives an erasure, so its answer may bring words to an action that was emptied. */
export function isEmptied(action: Appealed): boolean {
  return action.erasedAt !== undefined && action.appeal?.answer?.reason === undefined;
}
