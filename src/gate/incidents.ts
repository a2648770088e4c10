import { clearIncident, markIncident } from "../actions/incident.ts";
import { check, numberedPageInput, reasonInput } from "../actions/inputs.ts";
import type { ActionRecord } from "../actions/record.ts";
import { AskfirstError } from "../fault.ts";
import { isoTime } from "../messages/view.ts";
import { listOver } from "../operations/pages.ts";
import { type Actor, seesTenant } from "../people/actor.ts";
import { listIncidents } from "../store/lists.ts";
import { commandsOf } from "./commands.ts";
import type { Core } from "./core.ts";

export interface IncidentView {
  action: string;
  tool: string;
  agent: string;
  /** It ran without anyone being asked. */
  unattended: boolean;
  markedAt: string;
  /** Both are absent once the action has been erased. */
  markedBy?: string | undefined;
  reason?: string | undefined;
}

/** What one actor can do about actions that should not have run. */
export function incidentsFor(core: Core, actor: Actor) {
  const { commandOn } = commandsOf(core, actor);
  const requireOverview = () => {
    if (actor.kind === "person" || seesTenant(actor)) return;
    throw new AskfirstError("forbidden", "Incidents are shown to people, admins and auditors.");
  };
  return {
    async mark(id: string, input: unknown): Promise<IncidentView> {
      return viewOf(core, await commandOn("incident", id, reasonInput, input, markIncident));
    },

    async clear(id: string, input: unknown): Promise<void> {
      await commandOn("clear-incident", id, reasonInput, input, clearIncident);
    },

    async get(id: string): Promise<IncidentView | null> {
      requireOverview();
      const action = await core.read(actor, id);
      return action.incidentAt === undefined ? null : viewOf(core, action);
    },

    /** Those that the actor may see, the latest first. */
    list: listOver(async (query) => {
      requireOverview();
      const checked = check(numberedPageInput, query);
      const { items, next } = await listIncidents(core.database, actor, checked);
      return { items: await Promise.all(items.map((action) => viewOf(core, action))), next };
    }),
  };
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
