import { canSee } from "../../actions/access.ts";
import { clearIncident, markIncident } from "../../actions/incident.ts";
import { reasonInput } from "../../actions/inputs.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { AskfirstError } from "../../fault.ts";
import { commandsOf } from "../../gate/commands.ts";
import type { Core } from "../../gate/core.ts";
import { isoTime } from "../../messages/view.ts";
import { type Actor, seesTenant } from "../../people/actor.ts";
import { readEntriesOf } from "../../store/audit-log.ts";
import { readIncidents } from "../../store/oversight.ts";

const MOST_LISTED = 200;
const ALL_TIME = { since: 0, until: Number.MAX_SAFE_INTEGER };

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

    /** The latest that the actor may see. */
    async list(): Promise<IncidentView[]> {
      requireOverview();
      const items: IncidentView[] = [];
      for await (const action of readIncidents(core.database, actor.tenant, ALL_TIME)) {
        if (canSee(actor, action) && items.push(await viewOf(core, action)) === MOST_LISTED) break;
      }
      return items;
    },
  };
}

async function viewOf(core: Core, action: ActionRecord): Promise<IncidentView> {
  const entries = await readEntriesOf(core.database, action.tenant, action.id);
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
