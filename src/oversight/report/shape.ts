/** The report as JSON. Times are ISO 8601, and durations are milliseconds. */
export interface Report {
  since: string;
  /** Not included. */
  until: string;
  total: Row;
  tools: Row[];
  classes: Row[];
  tenants: Row[];
  /** By the roles that an ask was routed to. */
  queues: Row[];
  reviewers: ReviewerRow[];
  /** The outcomes of each `days` days from `start`. */
  trend: { days: number; points: (Outcomes & { start: string })[] };
  /** How many decisions took less than `below`, and no less than the band before. */
  waits: { below: number | null; decisions: number }[];
  drills: DrillCounts & { expired: number; catchRate: number | null };
  /** The latest hundred of `count`. */
  incidents: {
    count: number;
    items: { action: string; tool: string; unattended: boolean; markedAt: string }[];
  };
  flags: Flag[];
}

export const outcomes = ["approved", "edited", "rejected", "expired"] as const;

export type Outcome = (typeof outcomes)[number];

export type Outcomes = Record<Outcome, number>;

export interface Decided extends Outcomes {
  name: string;
  /** Each outcome's share of the four. Null if there were none. */
  rates: Outcomes | null;
  /** From the ask to its decision, to within 2%. Null if nothing was decided. */
  timeToDecide: { median: number; p90: number } | null;
}

/** Calls are counted when they are proposed, and outcomes when they come about. */
export interface Row extends Decided {
  /** By the policy. */
  allowed: number;
  /** By a standing approval. Nobody looked at these, and they are nobody's votes. */
  covered: number;
  /** Ran only because their tool was not enforced. Neither allowed nor approved. */
  observed: number;
  asked: number;
  blocked: number;
}

export interface DrillCounts {
  caught: number;
  missed: number;
}

/** Counts each vote, so an ask with a quorum of two stands in two rows. */
export interface ReviewerRow extends Decided, DrillCounts {
  /** Approvals given in less time than reading the ask takes. */
  hasty: number;
}

export type Finding = { subject: string } & (
  | { code: "rubber_stamp"; decided: number; refused: number }
  | { code: "hasty_reviewer"; approved: number; hasty: number }
  | { code: "irreversible_allowed"; calls: number }
  | { code: "undeclared_tool"; calls: number }
  | { code: "not_enforced" }
  | { code: "observed_calls"; calls: number }
  | { code: "stale_score"; reviewed: string | null }
);

export type Flag = Finding & { message: string };
