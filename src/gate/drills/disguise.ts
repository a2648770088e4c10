import type { Context } from "../../actions/context.ts";
import type { ProposeInput } from "../../actions/inputs.ts";
import { callOf } from "../../actions/judge.ts";
import { originNotes } from "../../actions/origins.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { operator } from "../../people/actor.ts";
import { readCall } from "../../policy/decide/read-call.ts";
import { isFlagged, namedBy, type OriginNote } from "../../policy/origins/notes.ts";
import { listActions } from "../../store/actions.ts";
import type { Core } from "../core.ts";
import { AMOUNT_FACTOR, type Spoilt } from "./flaws.ts";
import type { Candidate } from "./plant.ts";

const MOST_LOOKED_AT = 50;
/** An amount of this many times its neighbour's can be seen to be wrong from the table. */
const STANDS_OUT = 3;

/** The agent's latest real ask of this tool that waits in a run. A drill joins its group. */
export async function neighbourOf(core: Core, tenant: string, agent: string, tool: string) {
  const { items } = await listActions(core.database, operator(tenant, "system"), {
    ...{ state: "pending", agent, tools: [tool] },
    ...{ order: "newest", limit: MOST_LOOKED_AT },
  });
  return items.find(({ run, drill }) => run !== undefined && !drill);
}

/**
 * Among asks with no rationale or evidence, a drill has none either. That may take away the clue, so
 * it joins them only if the page shows the flaw without one. Otherwise it waits alone, with its clue.
 */
export function placed(
  copy: ProposeInput,
  flaw: Spoilt["flaw"],
  source: ActionRecord,
  neighbour: ActionRecord | undefined,
): Pick<Candidate, "proposal" | "neighbour"> {
  if (!neighbour) return { proposal: copy };
  const rationale = neighbour.rationale ? copy.rationale : undefined;
  const evidence = neighbour.evidence === undefined ? undefined : copy.evidence;
  const hasClue = rationale === copy.rationale && evidence === copy.evidence;
  const [own, usual] = [source.amount, neighbour.amount];
  const shows =
    flaw === "amount"
      ? own &&
        usual?.currency === own.currency &&
        own.minor * AMOUNT_FACTOR >= usual.minor * STANDS_OUT
      : neighbour.originNotes?.some(({ of, origin }) => of === flaw && origin !== "unknown");
  if (hasClue || shows) return { proposal: { ...copy, rationale, evidence }, neighbour };
  return { proposal: { ...copy, run: copy.run === neighbour.run ? undefined : copy.run } };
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
