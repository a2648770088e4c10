import { clearIncident, markIncident } from "../actions/incident.ts";
import type { ActionRecord } from "../actions/record.ts";
import { AskfirstError } from "../fault.ts";
import { isoTime } from "../messages/view.ts";
import type { IncidentView } from "../operations/api.ts";
import { type Actor, seesTenant } from "../people/actor.ts";
import { listIncidents } from "../store/lists.ts";
import type { Handlers } from "./call.ts";
import type { Core } from "./core.ts";

export const incidentHandlers = {
  markIncident: async (call) => viewOf(call.core, await call.commandOn(markIncident)),

  async clearIncident(call) {
    await call.commandOn(clearIncident);
  },

  async incident(call) {
    requireOverview(call.actor);
    const action = await call.core.read(call.actor, call.id());
    return { incident: action.incidentAt === undefined ? null : await viewOf(call.core, action) };
  },

  async incidents(call) {
    const { core, actor } = call;
    requireOverview(actor);
    const { items, next } = await listIncidents(core.database, actor, call.input());
    return { items: await Promise.all(items.map((action) => viewOf(core, action))), next };
  },
} satisfies Partial<Handlers>;

function requireOverview(actor: Actor): void {
  if (actor.kind === "person" || seesTenant(actor)) return;
  throw new AskfirstError("forbidden", "Incidents are shown to people, admins and auditors.");
}

async function viewOf(core: Core, action: ActionRecord): Promise<IncidentView> {
  const entries = await core.records.entriesOf(action);
  const mark = entries.findLast(({ event }) => event === "action.incident");
  const { by, reason } = JSON.parse(mark?.payload ?? "{}");
  return {
    action: action.id,
    tool: action.tool,
    agent: action.agent,
    unattended: action.askedAt === undefined,
    markedAt: isoTime(action.incidentAt ?? 0),
    markedBy: by,
    reason,
  };
}
