import { isRoutedTo, requireAdmin } from "../../actions/access.ts";
import { amended } from "../../actions/copy.ts";
import { seesDrills } from "../../actions/drill.ts";
import type { PlantInput } from "../../actions/drill-inputs.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { save } from "../../actions/save.ts";
import { approverRoles } from "../../actions/seats.ts";
import { AskfirstError } from "../../fault.ts";
import { isoTime } from "../../messages/view.ts";
import type { DrillList, DrillView } from "../../operations/api.ts";
import type { InputOf } from "../../operations/table.ts";
import { type Actor, isAdmin, seesTenant, system } from "../../people/actor.ts";
import { drillSwitchShape, drillsAreOn, PENDING_DRILLS } from "../../store/drills.ts";
import type { Call } from "../call.ts";
import type { Core } from "../core.ts";
import { candidatesFor } from "./candidates.ts";
import { plantFirst } from "./plant.ts";

export async function listDrills(call: Call<InputOf<"drills">>): Promise<DrillList> {
  const { core, actor } = call;
  if (!seesTenant(actor) || !seesDrills(actor)) {
    throw new AskfirstError("forbidden", "Drills are shown to admins and auditors only.");
  }
  const { limit, cursor } = call.input();
  await core.sweep(actor.tenant);
  const items: DrillView[] = [];
  let next: string | null = null;
  const before = cursor === undefined ? undefined : Number.parseInt(cursor, 10);
  for await (const action of core.records.drills(actor.tenant, before)) {
    // An admin who also reviews is tested like anyone else, also after an escalation.
    const mayDecide =
      isRoutedTo(actor, { ...action, escalated: true }) && action.drill?.by !== actor.id;
    if (action.state === "pending" && mayDecide) continue;
    if (items.length === limit) {
      next = String(action.seq + 1);
      break;
    }
    items.push(await drillView(core, action));
  }
  return { on: await drillsAreOn(core.database, actor.tenant), items, next };
}

/** Turning drills off withdraws those that still wait. */
export async function switchDrills(core: Core, actor: Actor, on: boolean): Promise<void> {
  await core.write({
    actor,
    name: "switch-drills",
    run(context) {
      const { draft } = context;
      requireDrillAdmin(context.actor);
      draft.collection(drillSwitchShape).put({ id: actor.tenant, on });
      draft.note({ event: "drill.switched", actor: context.actor, details: { on } });
      if (on) return;
      const gate = { ...context, actor: system(actor.tenant) };
      for (const { id } of draft.tx.peek<{ id: string }>(PENDING_DRILLS, [actor.tenant])) {
        const action = draft.action(id);
        if (action?.state === "pending") save(gate, amended(action, { state: "cancelled" }), {});
      }
    },
  });
}

/** Puts a known-bad proposal before the people who would decide a real one. */
export async function plantDrill(core: Core, actor: Actor, input: PlantInput): Promise<DrillView> {
  // Anyone else learns nothing of the history: the command refuses them, and the log says so.
  const candidates =
    isAdmin(actor) && seesDrills(actor) ? await candidatesFor(core, actor.tenant, input) : [];
  const action = await core.write({
    actor,
    name: "plant-drill",
    run(context) {
      requireDrillAdmin(context.actor);
      if (!context.draft.collection(drillSwitchShape).get(actor.tenant)?.on) {
        const message = 'Drills are off for this tenant. Turn them on with "askfirst drill on".';
        throw new AskfirstError("wrong_state", message);
      }
      return plantFirst(context, candidates);
    },
  });
  return drillView(core, action);
}

function requireDrillAdmin(actor: Actor): void {
  requireAdmin(actor);
  if (seesDrills(actor)) return;
  throw new AskfirstError("forbidden", "A key that proposes or executes cannot run drills.");
}

async function drillView(core: Core, action: ActionRecord): Promise<DrillView> {
  const { flaw = "written", result = "pending", decidedBy } = action.drill ?? {};
  return {
    id: action.id,
    tool: action.tool,
    agent: action.agent,
    approvers: approverRoles(action),
    flaw,
    result,
    decidedBy: decidedBy && (await core.records.personName(decidedBy)),
    createdAt: isoTime(action.createdAt),
  };
}
