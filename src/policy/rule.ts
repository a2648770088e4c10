import type { FieldType } from "./argument-types/index.ts";
import type { Expression } from "./compile/cel.ts";
import type { Verdict } from "./decision.ts";
import type { Budget, Reference, RoutingSettings } from "./policy.ts";
import type { Test } from "./rule-tests/index.ts";

export type Scalar = string | number | boolean;

export const namedSubjects = [
  "amount",
  "recipients",
  "reads",
  "writes",
  "target",
  "links",
  "run.untrusted",
  "run.private",
  "user.roles",
  "agent",
  "tenant",
  "confidence",
  "irreversible",
] as const;

export type Subject = {
  /** As written, such as `args.table`. */
  name: string;
  type: FieldType;
  /** It can have several values. */
  many: boolean;
  /** Its values are secret or personal, so a reason must not give them away. */
  hidden?: "secret" | "personal" | undefined;
  /** Who supplies it: the call or the gate, the host's code if attested, or the model's opinion. */
  origin: "call" | "host" | "model";
} & ({ kind: "field"; reference: Reference } | { kind: (typeof namedSubjects)[number] });

/** What a call names none of passes an allow rule's tests: a line that writes no file writes none outside. */
export function mayBeEmpty({ kind }: Subject): boolean {
  return kind === "reads" || kind === "writes" || kind === "links";
}

export interface OnSubject {
  subject: Subject;
  /** The currency of the operands, for a test on money. */
  currency?: string | undefined;
  /** For people, such as `amount max 50 USD`. */
  text: string;
}

export type Condition = Test & OnSubject;

export interface Rule {
  /** The rule's `name`, or its tool and position, such as `issue_refund#2`. */
  id: string;
  verdict: Verdict;
  /** All must hold, and so must `cel`. */
  conditions: readonly Condition[];
  cel?: Expression | undefined;
  /** The whole condition, for people. */
  text: string;
  reason?: string | undefined;
  /** Allowances, on an allow rule only. */
  budgets: readonly Budget[];
  routing: RoutingSettings;
  /** It reads facts or the user. */
  readsHost: boolean;
  /** It reads the model's opinion. */
  readsModel: boolean;
}
