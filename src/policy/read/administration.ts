import type { JsonObject } from "../../json/value.ts";
import type { Entry } from "./entry.ts";
import { readRole } from "./role.ts";

/** Who must approve a change that loosens the gate itself. */
export interface Administration {
  approvers: string;
  quorum: number;
  /** Milliseconds. */
  timeout: number;
}

const DEFAULT_TIMEOUT_MS = 3 * 86_400_000;

export function readAdministration(entry: Entry): Administration | undefined {
  if (!entry.given || !entry.only(["approvers", "quorum", "timeout"])) return undefined;
  if (!entry.get("approvers").given) {
    const fix = "Write { approvers: admin, quorum: 1 }.";
    return entry.failKey('"administration" needs "approvers".', fix);
  }
  return {
    approvers: readRole(entry.get("approvers")) ?? "",
    quorum: entry.get("quorum").integer(1, 100) ?? 1,
    timeout: entry.get("timeout").duration() ?? DEFAULT_TIMEOUT_MS,
  };
}

/** Whether any part of the policy may give the role a meaning: a seat, an escalation or a rule. */
export function mentionsRole({ document }: { document: JsonObject }, role: string): boolean {
  const { schemas: _, ...written } = document;
  return new RegExp(`["']${role}\\\\?["']`, "i").test(JSON.stringify(written));
}
