import type { Json, JsonObject } from "../json/value.ts";
import type { Channel } from "../people/actor.ts";
import type { Origins } from "../policy/call.ts";
import type { Mode, Money, Risk, Routing, Verdict } from "../policy/decision.ts";
import type { OriginNote } from "../policy/origins/notes.ts";
import { type AppealRecord, overdueAt } from "./appeal-record.ts";
import type { StoredChange } from "./changes/kind.ts";
import type { ResolvedPath } from "./inputs.ts";
import type { DrillFlaw, Reason } from "./reason.ts";
import type { State, Urgency } from "./state.ts";

export interface Vote {
  person: string;
  email: string;
  at: number;
  channel: Channel;
  reason?: string | undefined;
  /** Shared by the votes that were cast together, from one table. */
  group?: string | undefined;
  /** The id of the passkey that signed it. */
  passkey?: string | undefined;
}

export interface Claim {
  /** A keyed hash of the claimant and its attempt id. */
  attempt: string;
  by: string;
  /** Signed as the claim is committed, and kept until the action ends or is erased. */
  grant?: string | undefined;
}

/** What an action takes from one budget's counter. The counter is named by a keyed hash. */
export interface Reservation {
  counter: string;
  units: number;
  window: number;
}

/** What a call's run knew at the proposal, as far as its decision used it. */
export interface StoredOrigins extends Omit<Origins, "sourcesOf"> {
  /** By a keyed hash of the value. */
  sources: Record<string, readonly string[] | undefined>;
}

/** The call itself: everything that is needed to decide it again. */
export interface StoredCall {
  id: string;
  tenant: string;
  agent: string;
  tool: string;
  args: Json;
  run?: string | undefined;
  /** A keyed hash that names where its origins are kept, if not with its run. */
  conversation?: string | undefined;
  user?: string | undefined;
  facts?: JsonObject | undefined;
  factsDropped?: boolean | undefined;
  attested: boolean;
  confidence?: number | undefined;
  irreversible?: boolean | undefined;
  schema?: JsonObject | undefined;
  paths?: ResolvedPath[] | undefined;
  /** Where the gate resolved `paths` from. Absent if the side that has the files did. */
  cwd?: string | undefined;
  protect?: string[] | undefined;
  origins?: StoredOrigins | undefined;
  /** A keyed hash of the tool and arguments. */
  fingerprint: string;
  charges: readonly Reservation[];
  /** When the charges were dated. Until then they are an open reservation and always count. */
  chargedAt?: number | undefined;
}

/** What the policy read from the call. A call that it could not read has only the empty lists. */
export interface StoredReading {
  class?: string | undefined;
  risk?: Risk | undefined;
  amount?: Money | undefined;
  targets: readonly string[];
  recipients: readonly string[];
  /** Keyed hashes of `targets`, in the same order. */
  marks: readonly string[];
}

/** Marks a known-bad proposal that an admin planted. People are named by their ids. */
export interface Drill {
  flaw: DrillFlaw;
  /** Where in the arguments the flaw is. */
  location?: readonly (string | number)[] | undefined;
  lesson?: string | undefined;
  by: string;
  result?: "caught" | "missed" | "expired" | "withdrawn" | undefined;
  decidedBy?: string | undefined;
}

/** Enough to recognise an ended action's secrets in what someone writes about it later. */
export interface SecretPrints {
  salt: string;
  /** The length and salted hash of each. */
  prints: readonly (readonly [number, string])[];
}

/** An action as the store keeps it. Never changed in place. Times are epoch milliseconds. */
export interface ActionRecord extends StoredCall, StoredReading {
  /** Its first audit entry's number, which orders lists. */
  seq: number;
  /** Keeps the audit log's seal from confirming a guess at erased contents. */
  salt: string;
  policy: string;
  state: State;
  decision: Verdict | "observe";
  basis: Reason;
  /** Set when something other than `basis` explains the state. */
  ending?: Reason | undefined;
  revision: number;
  originalArgs?: Json | undefined;
  /** What the last editor said about the change. */
  editNote?: string | undefined;
  /** Set when it asks, if the gate follows its run. */
  originNotes?: readonly OriginNote[] | undefined;
  rationale?: string | undefined;
  evidence?: Json | undefined;
  urgency: Urgency;
  mode: Mode;
  routing?: Routing | undefined;
  votes: readonly Vote[];
  /** Who may not approve: editors who raised an amount or redirected money, or a change's authors. */
  barred?: readonly string[] | undefined;
  /** A keyed hash that an identical call would share. Set once it has asked. */
  identity?: string | undefined;
  askedAt?: number | undefined;
  remindAt?: number | undefined;
  escalateAt?: number | undefined;
  escalated?: boolean | undefined;
  approvedAt?: number | undefined;
  expiresAt?: number | undefined;
  claim?: Claim | undefined;
  result?: Json | undefined;
  drill?: Drill | undefined;
  change?: StoredChange | undefined;
  /** When a person marked it as something that should not have run. */
  incidentAt?: number | undefined;
  appeal?: AppealRecord | undefined;
  /** When Stop was pressed on it, or on its run while it ran. No unfreeze takes that back. */
  stoppedAt?: number | undefined;
  /** What a person's "no effect" gave back to the budgets, in case a late report says otherwise. */
  released?: readonly Reservation[] | undefined;
  /** What the claimant reported after a person had recorded the outcome. */
  lateReport?: "succeeded" | "failed" | undefined;
  /** Its contents are gone: `args` is null, and it has no targets. */
  erasedAt?: number | undefined;
  /** A keyed hash of the run, if it was erased while running, so that a freeze still reaches it. */
  runMark?: string | undefined;
  /** Its secret values, encrypted. Outside a command, the other fields have masks in their place. */
  sealed?: string | undefined;
  secretPrints?: SecretPrints | undefined;
  createdAt: number;
  updatedAt: number;
}

/** The next moment at which time alone changes the action. */
export function dueAt(action: ActionRecord): number | undefined {
  const overdue = overdueAt(action);
  const own = stateDueAt(action);
  return overdue === undefined ? own : Math.min(overdue, own ?? Infinity);
}

function stateDueAt(action: ActionRecord): number | undefined {
  if (action.state !== "pending") return action.expiresAt;
  const { expiresAt = Infinity, remindAt = Infinity, escalateAt = Infinity } = action;
  return Math.min(expiresAt, remindAt, escalateAt);
}

/** The claimant's report contradicts what a person recorded, and nobody has looked again. */
export function isDisputed({ ending }: Pick<ActionRecord, "ending">): boolean {
  return ending?.code === "effect_reported" || ending?.code === "no_effect_reported";
}

export function scoresZero({ risk }: { risk?: Risk | undefined }): boolean {
  return risk !== undefined && risk.irreversibility + risk.blastRadius + risk.cost === 0;
}
