import type { z } from "zod";
import type { Action } from "../actions/action.ts";
import type {
  AnswerAppealInput,
  FileAppealInput,
  GetAppealInput,
  ListAppealsInput,
} from "../actions/appeal-inputs.ts";
import type { Appeal } from "../actions/appeal-view.ts";
import type { plantInput } from "../actions/drill-inputs.ts";
import type { GroupOutcome, GroupRow } from "../actions/group-view.ts";
import type {
  ApproveGroupInput,
  ApproveInput,
  ClaimInput,
  EditInput,
  FreezeInput,
  GroupInput,
  HeartbeatInput,
  HoldsInput,
  ListInput,
  MarkDoneInput,
  PageInput,
  PreviewInput,
  ProposeInput,
  ReasonInput,
  RejectInput,
  ReportInput,
  ResolveInput,
  TellInput,
  VoteInput,
} from "../actions/inputs.ts";
import type { DrillFlaw } from "../actions/reason.ts";
import type { State } from "../actions/state.ts";
import type { Json, JsonObject } from "../json/value.ts";
import type { KeyRole } from "../people/actor.ts";
import type { KeyInput, PersonChange, PersonInput, PreferencesInput } from "../people/inputs.ts";
import type { Person } from "../people/person.ts";
import type { Money } from "../policy/decision.ts";
import type { PolicyOutcome, PolicyVersion, StoredPolicy } from "./policies.ts";
import type { ToolView } from "./tool-view.ts";

/** Callers pass their own types for JSON fields; the gate copies and checks them. */
type Loose<Input, Field extends keyof Input> = Omit<Input, Field> & { [Name in Field]?: unknown };

export type Proposal = Loose<ProposeInput, "args" | "facts" | "evidence" | "schema">;
export type Edit = Loose<EditInput, "args">;
export type DrillInput = z.input<typeof plantInput>;
export type Report = Loose<ReportInput, "result" | "returned">;

export type Vote =
  Exclude<PreviewInput, { vote: "edit" }> | Loose<Extract<PreviewInput, { vote: "edit" }>, "args">;

export interface WaitOptions {
  /** How long to wait, in seconds or as text such as `30s`. */
  wait?: number | string | undefined;
  /** `decided` (the default) waits while it is pending; `ended` also while approved or running. */
  until?: "decided" | "ended" | undefined;
  signal?: AbortSignal | undefined;
}

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export interface List<Item, Query = PageInput> {
  /** One page. */
  (query: Query): Promise<Page<Item>>;
  /** Every item, read a page at a time. */
  (): Promise<Item[]>;
}

/** The other actions that a rejection or an edit ends. */
export interface Ends {
  count: number;
  /** Up to 200 of them, those that a person approved first. */
  items: {
    id: string;
    /** Only the tool's name, for an action outside the reader's roles. */
    summary: string;
    state: State;
    approvedBy: string[];
  }[];
  /** Send it with the vote, which is then refused if anything else would end. */
  seen: string;
}

/** What a vote would come to, for showing to the person before they cast it. */
export interface Preview {
  /** As the vote would leave it, without its personal values. */
  action: Action;
  /** What history says about the call that would be approved. */
  signals: { code: string; flagged: boolean; text: string }[];
  /** What the person must type, if the vote approves a flagged call or one that needs several. */
  acceptance: { kind: "amount" | "target" | "tool"; text: string } | null;
  ends: Ends;
  /** The most that an approval could also cover, if the policy permits any. */
  standing: StandingOffer | null;
}

export interface StandingOffer {
  /** Which later calls count as like this one, in the reader's language. */
  covers: string;
  for: ("run" | "agent")[];
  /** Seconds. */
  until: number;
  calls: number;
  /** Major units of `currency`. */
  amount?: number | undefined;
  currency?: string | undefined;
}

/** An approval that also covers later calls like the approved one. */
export interface StandingView {
  id: string;
  agent: string;
  tool: string;
  /** Who gave it. */
  by: string;
  for: "run" | "agent";
  /** Which calls it covers, in the reader's language. */
  covers: string;
  calls: number;
  amount?: Money | undefined;
  used: { calls: number; amount?: Money | undefined };
  /** The approved call, which is not counted. */
  action: Action;
  createdAt: string;
  expiresAt: string;
}

export interface Claimed {
  grant: string;
  action: Action;
}

export interface Pulse {
  /** A person stopped the run, or the action is no longer running: abort the handler. */
  stop: boolean;
  expiresAt: string | null;
}

export interface HoldView {
  id: string;
  /** `block` stops that agent and makes the others ask; `ask` makes every agent ask. */
  effect: "block" | "ask";
  /** Whether it covers the class and target of `action`, or only the identical call. */
  covers: "target" | "call";
  action: Action;
  expiresAt: string;
}

export interface FreezeView {
  id: string;
  agent?: string | undefined;
  run?: string | undefined;
  reason?: string | undefined;
  by: string;
  createdAt: string;
}

/** What Stop did. If it froze nothing, `id` is the action's, and `agent` and `run` are absent. */
export interface Stopped extends FreezeView {
  /** Whether the action's run is frozen. An action with no run, or an erased one, has none. */
  frozen: boolean;
  /** How many actions that had not started were cancelled. */
  withdrawn: number;
  action: Action;
}

/** Under `administration`, the action in which a change waits. Until then it has no effect. */
export interface MayWait {
  pending?: Action | undefined;
}

export interface KeyView {
  id: string;
  name: string;
  roles: KeyRole[];
  tools?: string[] | undefined;
  createdAt: string;
  revokedAt?: string | undefined;
}

export interface Identity {
  kind: "key" | "person";
  tenant: string;
  name: string;
  roles: readonly string[];
}

export interface IncidentView {
  action: string;
  tool: string;
  agent: string;
  /** It ran without anyone being asked. */
  unattended: boolean;
  markedAt: string;
  /** Both are absent once the action has been erased. */
  markedBy?: string | undefined;
  reason?: string | undefined;
}

export interface DrillView {
  /** The action's id. */
  id: string;
  tool: string;
  agent: string;
  approvers: string[];
  flaw: DrillFlaw;
  result: "pending" | "caught" | "missed" | "expired" | "withdrawn";
  decidedBy?: string | undefined;
  createdAt: string;
}

export interface DrillList extends Page<DrillView> {
  on: boolean;
}

/**
 * Everything that one credential can do, the same embedded and over HTTP. A decision comes back
 * as an action; a fault is thrown as an `AskfirstError`.
 */
export interface Api {
  whoami(): Promise<Identity>;
  /** The tools that the active policy declares. */
  tools(): Promise<ToolView[]>;

  /** `key` is the idempotency key. The reply has a `grant` only if `claim` took effect. */
  propose(proposal: Proposal, key: string): Promise<Action & { grant?: string }>;
  /** Adds to what a run knows, as `request` and `toolsSeen` on a proposal do. */
  tell(input: TellInput): Promise<void>;
  get(id: string, options?: WaitOptions): Promise<Action>;
  list(query?: ListInput): Promise<Page<Action>>;
  cancel(id: string, input?: ReasonInput): Promise<Action>;

  /** What a vote would come to. It changes nothing. */
  preview(id: string, input: Vote): Promise<Preview>;
  approve(id: string, input: ApproveInput): Promise<Action>;
  /** Asks as the rows of a table, each with what keeps it from being approved with others. */
  previewGroup(input: GroupInput): Promise<GroupRow[]>;
  /** Approves asks of one agent, run and tool. Those that it cannot are skipped and named. */
  approveGroup(input: ApproveGroupInput): Promise<GroupOutcome>;
  reject(id: string, input: RejectInput): Promise<Action>;
  requestChanges(id: string, input: VoteInput): Promise<Action>;
  edit(id: string, input: Edit): Promise<Action>;
  /** In suggest mode: the person did it by hand. */
  markDone(id: string, input: MarkDoneInput): Promise<Action>;
  /** Says what came of an `unknown` action, or of one whose late report disputes that. */
  resolve(id: string, input: ResolveInput): Promise<Action>;
  /** Cancels or aborts the action and all that its run has open, and freezes the run. */
  stop(id: string, input?: ReasonInput): Promise<Stopped>;
  /** The arguments and facts with their secrets, for an eligible approver. Audited. */
  reveal(id: string): Promise<{ args: Json; facts?: JsonObject | undefined }>;

  claim(id: string, input: ClaimInput): Promise<Claimed>;
  heartbeat(id: string, input: HeartbeatInput): Promise<Pulse>;
  report(id: string, input: Report): Promise<Action>;

  /** Asks that a person look at a decision which none took. It is safe to repeat. */
  fileAppeal(id: string, input: FileAppealInput): Promise<Appeal>;
  /** The action's appeal, with its words and the decision in plain language. */
  getAppeal(id: string, options?: GetAppealInput): Promise<Appeal>;
  /** Open appeals by deadline, or answered ones, without their personal values. */
  appeals(query?: ListAppealsInput): Promise<Page<Appeal>>;
  /** Records whether the decision is upheld or overturned. It runs and undoes nothing. */
  answerAppeal(id: string, input: AnswerAppealInput): Promise<Appeal>;

  /** The standing approvals in force, the newest first. */
  standing: List<StandingView>;
  revokeStanding(id: string): Promise<void>;

  holds: List<HoldView, HoldsInput>;
  liftHold(id: string, input?: ReasonInput): Promise<void>;
  freezes: List<FreezeView>;
  freeze(input: FreezeInput): Promise<FreezeView>;
  unfreeze(id: string): Promise<void>;

  people: List<Person>;
  /** Refuses with `person_exists` if someone has the address and other roles. */
  addPerson(input: PersonInput): Promise<Person & MayWait>;
  /** Changes only what is given. It never adds anyone, and never demotes the only admin. */
  changePerson(email: string, input: PersonChange): Promise<Person & MayWait>;
  removePerson(email: string): Promise<void>;
  /** Ends every token, link and console sign-in of that person. */
  revokeTokens(email: string): Promise<void>;
  /** A person's own language, time zone and absence. */
  setPreferences(input: PreferencesInput): Promise<Person>;
  keys: List<KeyView>;
  /** The only time that the key itself is shown. */
  createKey(input: KeyInput): Promise<KeyView & MayWait & { key: string }>;
  revokeKey(id: string): Promise<void>;

  /** The active policy, or the earlier one whose hash starts so. */
  getPolicy(query?: { hash?: string | undefined }): Promise<StoredPolicy>;
  /** Activates a self-contained document, such as the `document` of `loadPolicy`. */
  putPolicy(
    input: ReasonInput & { document: JsonObject; replaces?: string | undefined },
  ): Promise<PolicyOutcome>;
  /** The latest first. */
  policyHistory: List<PolicyVersion>;
  rollBackPolicy(input: ReasonInput & { hash: string }): Promise<PolicyOutcome>;

  /** Whether drills are on, and a page of them, the latest first. */
  drills(query?: PageInput): Promise<DrillList>;
  /** Turning drills off withdraws those that still wait. */
  switchDrills(input: { on: boolean }): Promise<void>;
  /** Puts a known-bad proposal, which can never run, before those who would decide a real one. */
  plantDrill(input?: DrillInput): Promise<DrillView>;
  /** The actions that should not have run, the latest first. */
  incidents: List<IncidentView>;
  /** The action's mark as an incident, if it has one. */
  incident(id: string): Promise<IncidentView | null>;
  /** Records that an action should not have run. It changes no decision. */
  markIncident(id: string, input?: ReasonInput): Promise<IncidentView>;
  clearIncident(id: string, input?: ReasonInput): Promise<void>;
}
