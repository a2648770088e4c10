import type { z } from "zod";
import type { Action, WordedReason } from "../actions/action.ts";
import type { ChannelName } from "../actions/notice.ts";
import type { Obstacle } from "../actions/seats.ts";
import type { State, Urgency } from "../actions/state.ts";
import type { ChainHead } from "../audit/entry.ts";
import type { ChainReport } from "../audit/verify.ts";
import type { Acceptance } from "../messages/acceptance.ts";
import type { Section } from "../messages/change-sections.ts";
import type { Signal } from "../messages/signals.ts";
import type { FieldType } from "../policy/argument-types/index.ts";
import type { Mode, Money, Risk, Verdict } from "../policy/decision.ts";
import type { Location } from "../policy/field.ts";
import type { Locale, Reader } from "../policy/locale.ts";
import type { TestName } from "../policy/rule-tests/index.ts";
import type { StatementKind } from "../policy/sql/read-sql.ts";
import type { Permit } from "../policy/standing/permit.ts";
import type { Ends, Page, StandingOffer } from "./api.ts";
import type { deadLetterPage } from "./replies.ts";

// What the console's own routes answer. The page imports these, so the two cannot drift apart.
// None of it is public: page and server ship together. Times are epoch milliseconds.

export interface Me extends Reader {
  email: string;
  tenant: string;
  roles: readonly string[];
  away: boolean;
  /** What neither the person nor the policy has chosen, and so the browser may suggest. */
  unchosen: (keyof Reader)[];
  /** The gate's clock, by which deadlines pass. */
  now: number;
}

export interface Row {
  id: string;
  summary: string;
  tool: string;
  agent: string;
  run?: string | undefined;
  class?: string | undefined;
  state: State;
  mode: Mode;
  urgency: Urgency;
  revision: number;
  amount?: Money | undefined;
  votes: number;
  quorum: number;
  createdAt: number;
  expiresAt?: number | undefined;
  obstacle?: Obstacle | undefined;
  mayStop: boolean;
  stopped: boolean;
  /** It may run only because its tool is not enforced. */
  observed: boolean;
  /** A late report contradicts the outcome that a person recorded. */
  disputed: boolean;
  hasTarget: boolean;
  /** Only in lists and on its page. `covered`: by a standing approval, whose giver never saw this call. */
  decided?: { how: "approved" | "rejected" | "sentBack" | "covered"; by: string[] } | undefined;
}

export interface Overview {
  /** What the policy only observes, in the reader's words. */
  unenforced?: string | undefined;
  waiting: number;
  unclaimed: Row[];
  unknown: Row[];
  disputed: Row[];
  emptyRoles: { role: string; waiting: number }[];
  freezes: number;
}

/** One value in the arguments or facts, with what its declared type makes of it. */
export interface Part {
  location: Location;
  type: FieldType | "json";
  optional?: boolean | undefined;
  secret?: boolean | undefined;
  money?: { currency: string; unit: "major" | "minor"; minor?: number | undefined } | undefined;
  /** Null if mail software could disagree about who it goes to. */
  mailboxes?: { address: string; outside: boolean }[] | null | undefined;
  host?: string | undefined;
  realPaths?: readonly string[] | undefined;
  /** With no kinds, it could not be read. `all` says that it changes rows with no condition. */
  sql?: { formatted: string; kinds: StatementKind[]; all: boolean } | undefined;
}

/** One revision, as the person saw it. Reading it may be audited, so the page reads it once. */
export interface OpenedRevision {
  action: Action;
  args: Part[];
  facts: Part[];
  originalArgs: Part[];
  description?: string | undefined;
  editNote?: string | undefined;
  /** Of a change to the gate, in place of its arguments. */
  sections: Section[];
}

export interface Entry {
  seq: number;
  /** Negative if what is stored is no time. */
  at: number;
  event: string;
  action: string | null;
  /** The action, person, key or agent to which it happened. `by` did it. */
  about?: string | undefined;
  /** `about` tells of a later revision of the action than this entry does. */
  revisedSince?: boolean | undefined;
  by?: string | undefined;
  channel?: string | undefined;
  /** Shared by the votes that were cast together, from one table. */
  group?: string | undefined;
  /** A person's own words. */
  text?: string | undefined;
  /** The fault that a refused command met. */
  code?: string | undefined;
}

/** A step of the same run. Without `id` it is outside the reader's scope, and only named. */
export interface Step {
  key: number;
  id?: string | undefined;
  summary: string;
  state: State;
  observed: boolean;
}

/** What may change while an action is open. It holds no personal value. */
export interface ActionStatus {
  row: Row;
  reason: WordedReason;
  votes: Action["votes"];
  seats: { roles: string[]; nobody: boolean }[];
  signals: (Pick<Signal, "code" | "flagged" | "action"> & { text: string })[];
  acceptance: Acceptance | null;
  /** The most that this person's approval could also cover. */
  standing: StandingOffer | null;
  /** Approving it needs one. */
  passkey: boolean;
  mayOversee: boolean;
  frozen: boolean;
  timeline: Entry[];
  run: { before: Step[]; after: Step[] };
}

/** What an edit would come to. */
export interface EditPreview {
  summary: string;
  basis: string;
  /** `approves`: it is cleared to run. `counts`: as one vote of several. `others`: as none. */
  effect: "approves" | "counts" | "others";
  needed: number;
  factsDropped: boolean;
  /** How many people the call needed, and needs as edited. */
  quorum: { before: number; after: number };
  /** Roles that had to approve it, and no longer do. */
  rolesDropped: string[];
  /** Whose approvals of the earlier revision no longer count. */
  votesDropped: string[];
  signals: ActionStatus["signals"];
  acceptance: Acceptance | null;
  ends: Ends;
}

/** What else a rejection would end, under each of its scopes. */
export type Rejection = Record<"target" | "call", Ends>;

export interface Rejected {
  /** How many had been changed or settled since they were picked. */
  skipped: number;
  /** One of them that was a drill. */
  drill?: string | undefined;
}

/** Who is asked, and on what terms. */
export interface Asking {
  seats: { role: string; people: number }[];
  timeout: number;
  escalate?: { after: number; to: string } | undefined;
  suggests: boolean;
}

export interface PolicyTable {
  hash: string;
  administration?: { approvers: string; quorum: number } | undefined;
  roles: string[];
  tools: {
    name: string;
    class: string;
    risk: Risk;
    otherwise: Verdict | "allowance";
    observe: boolean;
    /** For a call that no ask rule matches. */
    asking: Asking;
    /** Whether what no rule allows, and yet runs, runs as a co-pilot. */
    copilot: boolean;
    standing?: Permit | undefined;
    budgets: string[];
    rules: {
      id: string;
      verdict: Verdict;
      conditions: { subject: string; test: TestName | "cel"; operand: string }[];
      budgets: string[];
      /** Of an ask rule, with what it inherits. */
      asking?: Asking | undefined;
      copilot: boolean;
      reason?: string | undefined;
    }[];
  }[];
}

/** What `askfirst recalibrate` would add for one tool, in the reader's words. */
export interface ProposalView {
  kind: "loosen" | "tighten";
  tool: string;
  additions: string[];
  evidence: string[];
  exposure: Section;
  incidents: string[];
}

export interface BudgetUse {
  name: string;
  limit: number;
  currency?: string | undefined;
  per: "agent" | "user" | "run" | "target" | "tenant";
  window: number;
  cap: boolean;
  /** It adds up personal or secret amounts, so it has no counters to show. */
  hidden: boolean;
  /** None of its tools is routed to the reader's roles, so they are shown no counters. */
  foreign: boolean;
  /** Some counters could not be traced to a budget: there are too many, or their calls were erased. */
  partial: boolean;
  /** The fullest. */
  counters: { holder: string; used: number }[];
}

export type NamedLetter = z.output<typeof deadLetterPage>["items"][number] & {
  summary?: string | undefined;
};

/** What the browser needs in order to ask an authenticator. */
export interface Challenge {
  at: number;
  challenge: string;
  host: string;
  passkeys: string[];
}

export interface OwnPasskeys {
  items: { id: string; createdAt: number }[];
  /** What the next enrolment takes. */
  next: "first" | "proof" | "approval";
  /** The origin at which passkeys work, if there is one. */
  site: string | null;
}

/** The reply of each route that only the console's page calls. */
export interface ConsoleReplies {
  signInMethods: { oidc: boolean; passkeySite: string | null };
  lookAtLink: { email: string; tenant: string; locale?: Locale | undefined };
  signIn: unknown;
  signInChallenge: Challenge;
  signInByPasskey: unknown;
  passkeys: OwnPasskeys;
  enrolmentChallenge: Challenge & { user: string };
  enrolPasskey: { waits?: string | undefined };
  removePasskey: unknown;
  approvalChallenge: Challenge;
  approveSigned: Action;
  signOut: unknown;
  invite: { link: string };
  changes: unknown;
  me: Me;
  overview: Overview;
  inbox: Page<Row>;
  history: Page<Row>;
  revision: OpenedRevision;
  status: ActionStatus;
  previewEdit: EditPreview;
  previewRejection: Rejection;
  rejectMany: Rejected;
  policy: PolicyTable;
  proposals: ProposalView[];
  budgets: BudgetUse[];
  /** The names of those that have made a call or have a key. */
  agents: string[];
  deadLetters: Page<NamedLetter>;
  failingDeliveries: { channel: ChannelName; count: number; since: number; error: string | null }[];
  searchLog: Page<Entry>;
  logHead: ChainHead;
  verifyLog: ChainReport;
  logEntry: { hash: string; payload?: string; absent?: "erased" | "withheld" };
}
