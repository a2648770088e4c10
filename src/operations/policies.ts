import type { Action } from "../actions/action.ts";
import type { PolicyEdit } from "../actions/changes/weighing.ts";
import type { JsonObject } from "../json/value.ts";

export interface StoredPolicy {
  hash: string;
  active: boolean;
  document: JsonObject;
  /** Set if the document is only what applies to the caller's tenant. */
  excerpt?: true | undefined;
}

export interface PolicyOutcome {
  hash: string;
  /** False while it waits for approval. */
  active: boolean;
  pending?: Action | undefined;
}

/** One activation of a policy. */
export interface PolicyVersion {
  hash: string;
  previous?: string | undefined;
  at: string;
  /** Absent once that person has been erased. */
  by?: string | undefined;
  reason?: string | undefined;
  rollback: boolean;
  /** The action in which it waited, and who approved that. */
  action?: string | undefined;
  approvedBy: string[];
  /** Why the owner of the data folder applied it without approval. */
  override?: string | undefined;
  /** Against the previous one, as in `policy diff`. */
  looser: string[];
  diff: PolicyEdit[];
  /** Each of `diff` in the reader's words. */
  changes: string[];
}
