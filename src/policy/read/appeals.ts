import type { Policy } from "../policy.ts";
import type { Entry } from "./entry.ts";
import { readRole } from "./role.ts";

/** Who answers an appeal, and how many milliseconds after it is filed the answer is due. */
export interface AppealSettings {
  approvers: string;
  within: number;
}

/** A tenant may set one key and inherit the other, but no appeal goes without both. */
export function readAppeals(entry: Entry, inherited?: AppealSettings): AppealSettings | undefined {
  if (!entry.given || !entry.only(["approvers", "within"])) return inherited;
  if (!inherited && !(entry.get("approvers").given && entry.get("within").given)) {
    const fix = "Write { approvers: ROLE, within: 15d }.";
    return entry.failKey('"appeals" needs "approvers" and "within".', fix);
  }
  return {
    approvers: readRole(entry.get("approvers")) ?? inherited?.approvers ?? "",
    within: entry.get("within").duration() ?? inherited?.within ?? 0,
  };
}

export function appealsOf(policy: Policy, tenant: string): AppealSettings | undefined {
  return policy.tenants.get(tenant)?.appeals ?? policy.appeals;
}
