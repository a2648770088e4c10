import type { Json } from "../json/value.ts";
import type { Actor } from "../people/actor.ts";
import type { Credential } from "../people/credential.ts";
import type { PersonRecord } from "../people/person.ts";
import type { Verdict } from "../policy/decision.ts";
import type { AuditEvent } from "./event.ts";
import type { RunPart } from "./origins.ts";
import type { Pulse } from "./pulse.ts";
import type { ActionRecord } from "./record.ts";
import type { StandingApproval } from "./standing/record.ts";

/** An idempotency key, as a keyed hash, with the call that first used it. */
export interface IdempotencyKey {
  key: string;
  request: string;
  action: string;
}

/** One scope of a hold. A hold on several targets has a row for each, under one id. */
export interface Hold {
  id: string;
  /** Built from keyed hashes, so that erasing a person's data lifts nothing. */
  scope: string;
  effect: "block" | "ask";
  cause: "rejection" | "edit" | "doubt";
  covers: "target" | "call";
  agent: string;
  /** The action that led to it, which has the reviewer's reason. */
  action: string;
  expiresAt: number;
}

export interface Freeze {
  id: string;
  agent?: string | undefined;
  run?: string | undefined;
  /** The keyed hash of a run whose name was erased. `run` is then only a mask. */
  runMark?: string | undefined;
  reason?: string | undefined;
  /** The action on which someone pressed Stop. The reason and the name of the run are erased with it. */
  action?: string | undefined;
  by: { id: string; name: string };
  createdAt: number;
}

export type Details = Record<string, Json | readonly Json[] | object | undefined>;

/** `tool` is left out if the policy does not declare it, since its name is then a model's text. */
export interface CallLabel {
  decision: Verdict | "observe";
  tool: string | undefined;
}

/** What becomes one audit entry. */
export interface NewEntry {
  event: AuditEvent;
  actor: Actor;
  action?: string | undefined;
  details: Details;
  /** On a call's first entry. */
  label?: CallLabel | undefined;
}

/**
 * One tenant's state as a command sees it: what is stored, plus the changes of the commands before
 * it in the same batch. Every write takes a note, so nothing changes without its audit entry.
 */
export interface Draft {
  /** The number that the next audit entry gets. */
  readonly nextSeq: number;

  action(id: string): ActionRecord | undefined;
  /** Only if it is known without reading the action. */
  cachedPulse(id: string): Pulse | undefined;
  idempotencyKey(key: string): IdempotencyKey | undefined;
  openWithIdentity(identity: string): ActionRecord | undefined;
  /** The agent's pending and approved actions that carry one of these marks or fingerprints. */
  waitingOnTargets(agent: string, marks: readonly string[]): ActionRecord[];
  /** The pending, approved and running actions of one of the agent's runs. */
  openInRun(agent: string, run: string): ActionRecord[];
  /** The agent's rejected actions that carry one of these marks or fingerprints. */
  rejectedOnTargets(agent: string, marks: readonly string[]): ActionRecord[];
  /** The ids of those whose decision on this action left a hold. An erasure keeps them. */
  holdersOf(action: string): string[];
  runPart(run: string, name: string): RunPart | undefined;
  /** The tools of the calls in one of the agent's runs that were claimed. */
  toolsStartedIn(agent: string, run: string): string[];
  pendingCount(agent: string): number;
  /** Units on a counter: open reservations, and charges dated within the window. */
  usage(counter: string, window: number): number;
  /** Holds that have not expired. */
  holdsOn(scope: string): Hold[];
  holdsWithId(id: string): Hold[];
  freezes(): Freeze[];
  /** The standing approvals that have not expired: all, or those of one scope. */
  standing(): StandingApproval[];
  standingIn(scope: string): StandingApproval[];
  /** Those who have not been removed. */
  people(): PersonRecord[];
  person(id: string): PersonRecord | undefined;
  personByEmail(email: string): PersonRecord | undefined;
  credential(id: string): Credential | undefined;
  credentialsOf(person: string): Credential[];

  note(note: NewEntry): void;
  putAction(action: ActionRecord, note: NewEntry): void;
  /** The same, and erases the payloads of all its earlier entries. */
  putErased(action: ActionRecord, note: NewEntry): void;
  /** Goes with the note of the proposal that brought the key. */
  putIdempotencyKey(entry: IdempotencyKey): void;
  /** These two go with the note of the command that taught the run, or erased it. */
  putRunPart(part: RunPart): void;
  dropRunParts(run: string): void;
  putHolds(holds: readonly Hold[], note: NewEntry): void;
  dropHolds(holds: readonly Hold[], note: NewEntry): void;
  putStanding(approval: StandingApproval, note: NewEntry): void;
  dropStanding(approval: StandingApproval, note: NewEntry): void;
  putFreeze(freeze: Freeze, note: NewEntry): void;
  dropFreeze(freeze: Freeze, note: NewEntry): void;
  putPerson(person: PersonRecord, note: NewEntry): void;
  putCredential(credential: Credential, note: NewEntry): void;

  /** A command that throws loses its changes, except those made before it called this. */
  keep(): void;
}
