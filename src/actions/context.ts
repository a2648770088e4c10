import type { JsonObject } from "../json/value.ts";
import type { Actor } from "../people/actor.ts";
import type { Lookup } from "../policy/lookup.ts";
import type { Policy } from "../policy/policy.ts";
import type { Administration } from "../policy/read/administration.ts";
import type { ChangeKind } from "./changes/kind.ts";
import type { Draft } from "./draft.ts";
import type { Reason } from "./reason.ts";
import type { ActionRecord, Claim } from "./record.ts";

/** Why a person's edit or rejection is refused, where the fault's code does not say enough. */
export interface Refusals {
  unchanged: string;
  endsOthers: string;
  uneditable: string;
  needsPasskey(action: string): string;
  unmaskable(what: "secret" | "personal"): string;
  blocked(reason: Reason): string;
}

/** All that a command may touch. Time, randomness, keys and the file system are passed in. */
export interface Context {
  readonly draft: Draft;
  readonly actor: Actor;
  /** The same for every command in a batch. */
  readonly now: number;
  /** The command is a dry run, and none of its changes are kept. */
  readonly dryRun?: boolean | undefined;
  /** Only in the throw-away gate of `policy test` or `redteam`, whose people have no passkeys. */
  readonly pretendsPasskeys: boolean;
  readonly maxPending: number;
  readonly cwd: string;
  /** The active policy. Throws `no_policy` if the store has none. */
  policy(): Policy;
  policyByHash(hash: string): Policy;
  /** Makes a policy that is not stored yet readable by its hash. */
  learnPolicy(hash: string, document: JsonObject): void;
  /** The active policy's, if there is a policy and it has one. */
  administration(): Administration | undefined;
  changeKind(name: string): ChangeKind;
  protectedPaths(): readonly string[];
  /** Answers one call's questions about the files of the gate's own machine. */
  lookUpIn(cwd: string): (lookup: Lookup) => string[];
  /** Differs between tenants, and cannot be computed without the gate's keys. */
  keyedHash(...parts: readonly string[]): string;
  /** In the language of the actor. */
  refusalsFor(actor: Actor): Refusals;
  newId(prefix: string): string;
  newSalt(): string;
  /** Returns how to get one grant for the action. Call that only once its claim is committed. */
  grantSigner(action: ActionRecord): () => string;
  /** Puts a grant for the action on the claim, when the batch is committed. */
  grant(claim: Claim, action: ActionRecord): void;
}
