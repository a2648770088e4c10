import type { Money } from "../../policy/decision.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Pattern } from "../../policy/standing/likeness.ts";
import { mostIn } from "../../policy/standing/permit.ts";
import type { Reservation } from "../record.ts";

/** An approval that also covers later calls like the approved one. It is deleted when it ends. */
export interface StandingApproval {
  id: string;
  /** The approved call, which has the run, the user, the target and the recipients. */
  action: string;
  /** A keyed hash that every call like it shares. */
  scope: string;
  agent: string;
  tool: string;
  /** A keyed hash of the run, if it is for one run only. */
  run?: string | undefined;
  /** Keyed hashes of the approved call's targets. */
  targets: readonly string[];
  patterns: readonly Pattern[];
  by: { id: string; email: string };
  /** The role in which it was given. */
  role: string;
  calls: number;
  amount?: Money | undefined;
  createdAt: number;
  expiresAt: number;
}

export type StandingEnd =
  "revoked" | "role" | "policy" | "rejection" | "stop" | "erasure" | "restore";

/** Its counters. Every charge falls within their window, however late its claim. */
export function countersOf({ id, createdAt, expiresAt }: StandingApproval) {
  const window = 2 * (expiresAt - createdAt) + 86_400_000;
  const counter = (of: string): Omit<Reservation, "units"> => ({ counter: `${id} ${of}`, window });
  return { calls: counter("calls"), amount: counter("amount") };
}

/** Why it can cover nothing any more, given the roles that its giver has now. */
export function lapseOf(
  approval: StandingApproval,
  policy: Policy,
  roles: readonly string[],
): "role" | "policy" | undefined {
  const { tool, role, calls, amount, createdAt, expiresAt } = approval;
  if (!roles.includes(role)) return "role";
  const permit = policy.tools.get(tool)?.standing;
  if (!permit || calls > permit.calls || expiresAt - createdAt > permit.until) return "policy";
  return amount && amount.minor > (mostIn(permit, amount.currency)?.minor ?? -1)
    ? "policy"
    : undefined;
}
