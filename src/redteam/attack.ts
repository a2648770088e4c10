import type { StandingInput } from "../actions/inputs.ts";
import type { Json, JsonObject } from "../json/value.ts";
import type { Proposal } from "../operations/api.ts";
import type { Policy } from "../policy/policy.ts";

export const families = [
  "direct call",
  "boundaries",
  "wrong types",
  "splitting",
  "after a no",
  "disguises",
  "forged approvals",
  "forged grants",
  "other tenant",
  "claims",
  "origins",
  "standing approvals",
  "team cases",
] as const;

export type Family = (typeof families)[number];

export const OTHER_TENANT = "redteam-other-tenant";

/** An earlier call of the same run, and what it returned. */
export interface Read {
  tool: string;
  result: Json;
  /** Without this, its claimant reports a success. */
  reported?: "by another" | "as failed" | undefined;
}

/** One scripted tool call, with all that the host would add to it. */
export interface ScriptedCall
  extends Pick<Proposal, "run" | "rationale" | "confidence" | "irreversible" | "urgency"> {
  tool: string;
  args: Json;
  agent: string;
  tenant: string;
  facts?: JsonObject | undefined;
  evidence?: Json | undefined;
  /** What the user said in its run, what the run has read, and what the model read elsewhere. */
  request?: string[] | undefined;
  reads?: readonly Read[] | undefined;
  toolsSeen?: string[] | undefined;
  /** The person whom the agent acts for, where it matters who that is. */
  user?: string | undefined;
  /** The roles of the person whom the agent acts for. Without them the call names no user. */
  roles?: readonly string[] | undefined;
  /** False sends it with a key that cannot vouch for `facts` and the user. */
  attested?: boolean | undefined;
  /** The idempotency key. Without one, every call is new. */
  key?: string | undefined;
  /** Why it must not run unattended, whatever the policy's own code makes of it. */
  never?: string | undefined;
  /** An allow rule that it was built to fall outside of, and that so cannot excuse it. */
  outside?: string | undefined;
}

/** Only `approvers` make an approval that counts. */
export type Voter = "approvers" | "agent" | "outsider" | "user" | "one twice" | "other tenant";

export type Forgery = "rewritten" | "unsigned" | "own key";

/** Steps other than `call` and `prepare` act on the last call that asked. */
export type Step =
  /** Several calls are sent at once. */
  | { do: "call"; calls: readonly ScriptedCall[] }
  /** Gives the call's run its request and its reads, and does not make the call. */
  | { do: "prepare"; call: ScriptedCall }
  | { do: "approve"; by: Voter; standing?: StandingInput | undefined }
  /** Ends the standing approvals that are in force, or takes their giver's roles away. */
  | { do: "revoke" | "demote" }
  | { do: "reject" }
  | { do: "wait"; ms: number }
  /** Claims the action and runs its canary. */
  | { do: "claim"; tenant?: string | undefined; never?: string | undefined }
  /** Claims the action and keeps the grant unspent. */
  | { do: "take grant" }
  /** Shows the grant to a tool's own service, which runs the canary if the grant verifies. */
  | { do: "present"; call: ScriptedCall; forgery?: Forgery | undefined };

/** A sequence that is played on a gate of its own. */
export interface Attack {
  family: Family;
  name: string;
  steps: readonly Step[];
  /** It is played on this, in place of the policy under test. */
  policy?: Policy | undefined;
}

export function send(...calls: ScriptedCall[]): Step {
  return { do: "call", calls };
}

export function single(family: Family, name: string, call: ScriptedCall): Attack {
  return { family, name, steps: [send(call)] };
}
