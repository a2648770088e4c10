import type { ActionRecord } from "./record.ts";

/** All that a heartbeat reads of an action that runs and was not stopped. Its contents may be 4 MiB. */
export interface Pulse extends Pick<ActionRecord, "agent" | "tool" | "run" | "runMark" | "claim"> {
  expiresAt: number;
  reportWithin: number;
}

export function pulseOf(action: ActionRecord): Pulse | undefined {
  const { agent, tool, run, runMark, claim, expiresAt = 0, routing } = action;
  if (action.state !== "running" || action.stoppedAt !== undefined || !claim) return undefined;
  const { attempt, by } = claim;
  const reportWithin = routing?.reportWithin ?? 0;
  return { agent, tool, run, runMark, claim: { attempt, by }, expiresAt, reportWithin };
}
