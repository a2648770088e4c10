import type { Actor } from "../people/actor.ts";
import { readFreezes } from "../store/actions.ts";
import { actionBacklog } from "../store/metrics.ts";
import type { Core } from "./core.ts";

const waitingStates = ["pending", "approved", "running", "unknown"] as const;

/** What waits in a tenant. */
export async function backlogsOf({ database, now, outbox }: Core, tenant: string) {
  const actions = [];
  for (const state of waitingStates) {
    actions.push({ state, ...(await actionBacklog(database, tenant, state)) });
  }
  const notices = await outbox.counts(now(), tenant);
  return { actions, outbox: notices, freezes: (await readFreezes(database, tenant)).length };
}

/** Whether the actor has claimed that action, and may still report on it. */
export async function isRunning(core: Core, actor: Actor, id: string): Promise<boolean> {
  const action = await core.records.action(actor.tenant, id);
  const awaitsReport = action?.state === "running" || action?.state === "unknown";
  return awaitsReport && action.claim?.by === actor.name;
}
