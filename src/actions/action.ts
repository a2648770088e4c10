import type { Json, JsonObject } from "../json/value.ts";
import type { Channel } from "../people/actor.ts";
import type { Mode, Money, Observed, Risk, Verdict } from "../policy/decision.ts";
import type { Reason } from "./reason.ts";
import type { State, Urgency } from "./state.ts";

/** A reason in the reader's language. The code is stable; the words are not. */
export interface WordedReason {
  code: Reason["code"];
  message: string;
}

/** Where the agent got one recipient, target or link. */
export interface Origin {
  of: "recipient" | "target" | "link";
  value: string;
  /** `seen`: in a part of a result that nobody vouches for. `unknown`: the gate cannot tell. */
  origin: "user" | "vouched" | "seen" | "nowhere" | "unknown" | "edit";
  /** Whose result had it. */
  tool?: string | undefined;
  flagged: boolean;
  /** In the reader's language. */
  text: string;
}

/** One proposed tool call, as the library and the HTTP API show it. Times are ISO 8601. */
export interface Action {
  id: string;
  tenant: string;
  agent: string;
  tool: string;
  /** The current revision's arguments. Secrets are masked, except in the reply to a claim. */
  args: Json;
  /** What the agent proposed, if a reviewer has edited it since. */
  originalArgs?: Json | undefined;
  state: State;
  /** `observe`: it may run only because its tool is not enforced. Nothing allowed or approved it. */
  decision: Verdict | "observe";
  /** Set with `observe`: what would have happened. */
  observed?: Observed | undefined;
  revision: number;
  mode: Mode;
  /** Why the action is in its state. */
  reason: WordedReason;
  /** Why it was allowed, asked or blocked; the same as `reason` until something else ends it. */
  basis: WordedReason;
  /** One plain sentence, built from the arguments and never from the model's prose. */
  summary: string;
  /** Tells the model what to do next. */
  message: string;
  /** Tells the end user what is pending, with whom and until when. */
  userMessage: string;
  /** The deadline to decide, claim or report; null once the action has ended. */
  expiresAt: string | null;
  result?: Json | undefined;
  /** Where a person reviews it, if the gate knows its public address. */
  url?: string | undefined;
  class?: string | undefined;
  risk?: Risk | undefined;
  amount?: Money | undefined;
  targets: readonly string[];
  recipients: readonly string[];
  /** On a call that asked, if the gate follows its run. An agent is not shown them. */
  origins?: readonly Origin[] | undefined;
  /** The roles that may decide it. */
  approvers: readonly string[];
  /** How many people must approve; 0 for a call that did not ask. */
  quorum: number;
  /** It can be approved only in the console, with a passkey. */
  passkey?: true | undefined;
  votes: readonly { by: string; at: string; channel: Channel; reason?: string | undefined }[];
  run?: string | undefined;
  user?: string | undefined;
  facts?: JsonObject | undefined;
  /** Whether `user` and `facts` came from the host's code. If not, show them as unverified. */
  attested: boolean;
  rationale?: string | undefined;
  evidence?: Json | undefined;
  confidence?: number | undefined;
  irreversible?: boolean | undefined;
  urgency: Urgency;
  /** Set on a change to the gate itself, which no agent proposed: `policy`, `person` or `key`. */
  change?: string | undefined;
  /** The hash of the policy under which it was proposed. */
  policy: string;
  /** When its contents were erased. From then on `args` is null. */
  erasedAt?: string | undefined;
  createdAt: string;
  updatedAt: string;
}
