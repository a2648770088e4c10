import type { PolicyReason } from "../policy/decision.ts";

/**
 * Causes that come from people, holds and deadlines. `text` is a person's own words. `after` names
 * the actions whose holds block the call, and `by` is the id of whoever placed the freeze.
 */
export type LifecycleReason =
  | { code: "rejected"; text?: string | undefined }
  | { code: "changes_requested"; text?: string | undefined }
  | { code: "held"; text?: string | undefined; after?: readonly string[] | undefined }
  | { code: "replaced_by_edit"; after?: readonly string[] | undefined }
  | { code: "hold_needs_approval" }
  | { code: "standing"; approval: string; by: string }
  | { code: "edited" }
  | { code: "administration" | "change_applied" | "change_outdated" | "author_gone" }
  | { code: "local_prompt"; cause: Reason }
  | { code: "observed"; decision: "ask" | "block"; cause: Reason }
  | { code: "paths_changed" }
  | { code: "votes_lapsed" }
  | { code: "no_approvers" }
  | { code: "frozen"; text?: string | undefined; by?: string | undefined }
  | { code: "stopped"; text?: string | undefined }
  | { code: "not_decided" }
  | { code: "not_claimed" }
  | { code: "not_reported" }
  | { code: "reported_unknown" }
  | { code: "restored" }
  | { code: "cancelled"; text?: string | undefined }
  | { code: "handled"; text?: string | undefined }
  | { code: "effect_reported" }
  | { code: "no_effect_reported" }
  | { code: "resolved"; text?: string | undefined };

/** What is wrong with a drill. A `written` one is the admin's own. */
export type DrillFlaw = "amount" | "recipient" | "target" | "written";

/** How a drill ended. Until then nothing says that it is one. `text` is the admin's lesson. */
export interface DrillReason {
  code: "drill_caught" | "drill_missed" | "drill_expired" | "drill_withdrawn";
  flaw: DrillFlaw;
  argument?: string | undefined;
  text?: string | undefined;
}

export type Reason = PolicyReason | LifecycleReason | DrillReason;
