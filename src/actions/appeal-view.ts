import type { Action } from "./action.ts";
import type { AppealOutcome } from "./appeal-record.ts";

/** A decision in plain language. It is built from the policy and the call, never a model's prose. */
export interface Explanation {
  /** What the gate did. */
  decision: string;
  /** The rule, score, budget or deadline that caused it. */
  why: string;
  /** The tool's rules and budgets when the call was proposed. `decided` marks the cause. */
  rules: { text: string; decided: boolean }[];
  /** What the policy could read. Secrets are masked. */
  inputs: { name: string; value: string }[];
}

/** An appeal, as the library and the HTTP API show it. It is found by its action's id. */
export interface Appeal {
  action: Action;
  /** `upheld` and `overturned` speak of the decision. Neither runs or undoes anything. */
  state: "open" | AppealOutcome;
  /** The role that answers it. */
  role: string;
  filedAt: string;
  answerBy: string;
  /** The deadline passed with no answer. It stays true after a late one. */
  overdue: boolean;
  /** Personal, like both reasons: left out of lists, and gone after an erasure. */
  requester?: string | undefined;
  reason?: string | undefined;
  answer?: { by: string; at: string; reason?: string | undefined } | undefined;
  /** The reader's own rejection, edit or freeze blocked the call, so someone else must answer. */
  causedByYou?: boolean | undefined;
  /** Left out of lists. */
  explanation?: Explanation | undefined;
  /** Where a person answers it, if the gate knows its public address. */
  url?: string | undefined;
}
