import type { Doubt } from "./shell/shell-line.ts";

export type Verdict = "allow" | "ask" | "block";

/** What the policy would have done to a call that ran only because its tool is observed. */
export interface Observed {
  decision: "ask" | "block";
  /** The code of the reason for that decision. */
  code: string;
}

export type Mode = "approve" | "suggest" | "copilot";

export interface Money {
  /** An exact count of the currency's minor units. */
  minor: number;
  currency: string;
}

export interface Risk {
  irreversibility: 0 | 1 | 2;
  blastRadius: 0 | 1 | 2;
  cost: 0 | 1 | 2;
}

/** One approval that an ask needs. No person fills two seats. */
export interface Seat {
  role: string;
  /** A rule named this role. Escalation fills only the other seats, the class's own. */
  named: boolean;
}

/** Who decides an ask and how long each step may take. Times are in milliseconds. */
export interface Routing {
  /** Empty only for a tool that can never ask. */
  seats: readonly Seat[];
  /** The role of the class, after tenant and tool overrides. */
  approvers?: string | undefined;
  /** A vote counts only if its person signed it with a passkey. */
  passkey?: true | undefined;
  timeout: number;
  claimWithin: number;
  reportWithin: number;
  /** How long a hold lasts. */
  holdFor: number;
  escalate?: { after: number; to: string } | undefined;
  /** The mode if the call asks; an allowed call takes its mode from the decision. */
  mode: Mode;
}

/** What one call would take from one budget. */
export interface Charge {
  budget: string;
  /** Names the counter within the tenant: budget, measure, `per` and its value. Personal data. */
  counter: string;
  /** Calls, or minor units of `currency`. */
  units: number;
  limit: number;
  currency?: string | undefined;
  window: number;
  cap: boolean;
}

/** Units already on a charge's counter, within its window. */
export type Usage = (charge: Charge) => number;

/** What kept a command line off the list. `word` is the program or the flag. */
export interface CommandHint {
  kind: Doubt | "program" | "word" | "writes" | "elsewhere";
  word?: string;
}

export interface NearestRule {
  rule: string;
  /** The `text` of each condition that the call failed. None if it lacked only attestation. */
  unmet: readonly string[];
}

export type FileProblem =
  "secret" | "searched_secret" | "wide_search" | "may_be_own" | "unresolved";

/** Why the policy decided as it did. Stored with the action, and worded for each reader. */
export type PolicyReason =
  | { code: "undeclared_tool"; tool: string }
  | { code: "invalid_arguments"; argument: string; problem: string; expected?: string }
  | { code: "protected_path"; argument: string }
  | { code: "decision_error"; detail: string }
  | { code: "tool_decision"; verdict: "ask" | "block"; text?: string }
  | { code: "rule"; verdict: Verdict; rule: string; condition: string; text?: string }
  | {
      code: "score";
      verdict: "allow" | "ask";
      class: string;
      risk: Risk;
      command?: CommandHint;
      nearest?: NearestRule;
    }
  | { code: "unseen"; tool: string; pattern: string; changed: boolean }
  | { code: "unlisted"; tool: string; argument?: string }
  /** A resource may hold what the policy limits on `tool`. `read` is the entry that can settle it. */
  | { code: "resource"; tool: string; read: string }
  | { code: "file"; problem: FileProblem; name?: string }
  | { code: "unverified_fact"; fact: string }
  | { code: "allowance_exceeded"; budget: string }
  | { code: "cap_exceeded"; budget: string }
  | { code: "currency_not_capped"; currency: string };

export interface Decision {
  verdict: Verdict;
  reason: PolicyReason;
  /** For an allow, everything to reserve now. For an ask, the caps to reserve on approval. */
  charges: readonly Charge[];
  mode: Mode;
}

/** What the policy reads from a valid call before it looks at any budget. */
export interface Reading {
  class: string;
  risk: Risk;
  /** The highest of the three scores. */
  score: 0 | 1 | 2;
  amount?: Money | undefined;
  /** Each money argument by its concrete path, such as `items[0].price`. */
  amounts: ReadonlyMap<string, Money>;
  /** In normal form, without repeats. */
  targets: readonly string[];
  recipients: readonly string[];
  /** Given for every valid call, since a hold or an edit can make an allowed call ask. */
  routing: Routing;
  /** The caps that count this call whether it is allowed or approved. */
  caps: readonly Charge[];
}
