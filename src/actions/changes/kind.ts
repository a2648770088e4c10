import type { JsonObject } from "../../json/value.ts";
import type { Actor } from "../../people/actor.ts";
import type { Context } from "../context.ts";

/** The agent's name on every change to the gate. Its `tool` is this, a dot and its kind. */
export const GATE = "askfirst";

/** What makes an action a change to the gate itself, which the gate carries out. */
export interface StoredChange {
  kind: string;
  /** Absent once the action has been erased. */
  request?: { data: unknown; author: Actor; basis: string } | undefined;
}

/** How a change that would otherwise wait came to be made. */
export type Warrant = { action: string; approvedBy: string[] } | { override: string };

/** One kind of change that can loosen the gate. `Data` is stored as JSON while it waits. */
export interface ChangeKind<Data = unknown, Result = unknown> {
  name: string;
  /** The state that the approvers judge it against. If that differs later, it is never applied. */
  basis(context: Context, data: Data): unknown;
  /** Makes the change, with its author as the actor. */
  apply(context: Context, data: Data, warrant?: Warrant): Result;
}

export interface ChangeRequest<Data> {
  data: Data;
  /** What the approvers see. It becomes the action's arguments, and must say all that `data` does. */
  shown: JsonObject;
  /** The address of the person whom it is about. */
  about?: string | undefined;
  /** Any approver may be behind it, so it needs one more of them. */
  anonymous?: boolean | undefined;
}
