import type { Action } from "../actions/action.ts";
import type { JsonObject } from "../json/value.ts";
import type { Verdict } from "../policy/decision.ts";

/** What can run unattended in 24 hours: major units by currency, and calls. Null is unbounded. */
export type ExposureTotals = { money: Record<string, number | null>; writes: number | null };

/** One place in a policy's document that changed. The values are JSON. */
export type PolicyEdit = { at: string; was?: string; now?: string };

/** The arguments of a waiting change of policy. */
export type PolicyWeighing = {
  policy: string;
  replaces: string;
  /** What is looser, or not provably as strict. */
  looser: string[];
  diff: PolicyEdit[];
  /** Null if it could not be worked out in time. */
  exposure: { before: ExposureTotals | null; after: ExposureTotals | null };
  /** The latest calls, replayed through both policies. */
  backtest: Record<Verdict | "calls", number> & {
    differences: { tool: string; from: Verdict; to: Verdict; calls: number }[];
  };
};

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
}
