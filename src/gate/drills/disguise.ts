import type { Context } from "../../actions/context.ts";
import { callOf } from "../../actions/judge.ts";
import { originNotes } from "../../actions/origins.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { operator } from "../../people/actor.ts";
import { readCall } from "../../policy/decide/read-call.ts";
import { isFlagged, namedBy, type OriginNote } from "../../policy/origins/notes.ts";
import { listActions } from "../../store/actions.ts";
import type { Core } from "../core.ts";

const MOST_LOOKED_AT = 50;

/** The agent's latest real ask of this tool that waits in a run. A drill joins its group. */
export async function neighbourOf(core: Core, tenant: string, agent: string, tool: string) {
  const { items } = await listActions(core.database, operator(tenant, "system"), {
    ...{ state: "pending", agent, tools: [tool] },
    ...{ order: "newest", limit: MOST_LOOKED_AT },
  });
  return items.find(({ run, drill }) => run !== undefined && !drill);
}

/**
 * A drill has origin notes wherever a real ask would, although its source's run may be forgotten.
 * A value that was copied keeps its origin. The spoilt one is, as in a real mistake, from nowhere.
 */
export function notesOfDrill(
  context: Context,
  drill: ActionRecord,
  source: ActionRecord | undefined,
  neighbour: ActionRecord | undefined,
): readonly OriginNote[] | undefined {
  const copied =
    source && (source.originNotes ?? originNotes(context, source, callOf(context, source)));
  const usual = neighbour ? neighbour.originNotes : (drill.originNotes ?? copied);
  if (!usual) return undefined;
  const sound = new Set(source && namedIn(context, source).map(({ value }) => value));
  const sameAs = (value: string) => (note: OriginNote) => note.value === value;

  return namedIn(context, drill).map(({ keys: _, ...named }) => {
    const ordinary = usual.find((note) => note.of === named.of && !isFlagged(note));
    const own = drill.originNotes?.find(sameAs(named.value));
    const like = sound.has(named.value) ? (copied?.find(sameAs(named.value)) ?? ordinary) : own;
    const unfound = usual.some(({ origin }) => origin === "unknown") ? "unknown" : "nowhere";
    return { ...named, origin: like?.origin ?? unfound, tool: like?.tool };
  });
}

function namedIn(context: Context, action: ActionRecord) {
  const tool = context.policyByHash(action.policy).tools.get(action.tool);
  const typed = tool && readCall(tool, callOf(context, action));
  return !typed || "problem" in typed ? [] : namedBy(typed);
}
