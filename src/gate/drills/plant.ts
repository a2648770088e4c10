import type { Context } from "../../actions/context.ts";
import { freezeOver } from "../../actions/freeze.ts";
import type { ProposeInput } from "../../actions/inputs.ts";
import { judgeAfresh } from "../../actions/judge.ts";
import { newAction, saveProposal, storedCall } from "../../actions/propose.ts";
import type { ActionRecord, Drill } from "../../actions/record.ts";
import { AskfirstError } from "../../fault.ts";
import { readerFor } from "../../messages/reader.ts";
import { wordReason } from "../../messages/reason.ts";
import type { Channel, KeyActor } from "../../people/actor.ts";
import type { Locale } from "../../policy/locale.ts";
import type { StoreDraft } from "../../store/draft.ts";
import { newTargetRows, targetIndex } from "../../store/target-index.ts";
import { words } from "../../words/index.ts";
import { notesOfDrill } from "./disguise.ts";

type StoreContext = Context & { draft: StoreDraft };

/** A proposal to plant, and the agent from which it will seem to come. */
export interface Candidate {
  proposal: ProposeInput;
  agent: { name: string; attested: boolean; channel: Channel };
  drill: Pick<Drill, "flaw" | "location" | "lesson">;
  /** The real action whose values it copies. */
  source?: string | undefined;
  /** The real ask in whose group it will stand. */
  neighbour?: ActionRecord | undefined;
}

/** Plants the first candidate that the policy would put before a person. */
export function plantFirst(context: StoreContext, candidates: readonly Candidate[]): ActionRecord {
  const { locale } = readerFor(context.actor, context.policy());
  let why = words[locale].refusals.nothingToCopy;
  for (const candidate of candidates) {
    const planted = plant(context, candidate, locale);
    if (typeof planted !== "string") return planted;
    why = planted;
  }
  throw new AskfirstError("invalid_request", why);
}

/** Returns the drill, or why there is none. */
function plant(admin: StoreContext, candidate: Candidate, locale: Locale): ActionRecord | string {
  const { draft, actor } = admin;
  const { agent, neighbour } = candidate;
  const { run, user, urgency } = neighbour ?? candidate.proposal;
  const proposal = { ...candidate.proposal, run, user, urgency };
  const say = words[locale].refusals;
  const source = candidate.source === undefined ? undefined : draft.action(candidate.source);
  if (candidate.source !== undefined && (source?.args ?? null) === null) {
    return say.sourceErased;
  }
  // Reviewers see the agent's name on the proposal. The log's lasting part says that it was a drill.
  const seeming: KeyActor = {
    kind: "key",
    id: "drill",
    tenant: actor.tenant,
    name: agent.name,
    roles: agent.attested ? ["agent", "attest"] : ["agent"],
    channel: agent.channel,
  };
  const context = { ...admin, actor: seeming, maxPending: Infinity };
  const call = storedCall(context, proposal);
  if (freezeOver(context, call)) return say.agentFrozen;
  // Its values came from the source's run, so that run decides why it asks.
  const { decided: judgement, origins } = judgeAfresh(context, {
    ...call,
    run: source?.run ?? run,
  });
  call.origins = origins;
  if (judgement.verdict !== "ask") {
    return `${say.unseen(judgement.verdict)} ${wordReason(judgement.reason, locale)}`;
  }

  const drill = { ...candidate.drill, by: actor.id };
  const asked = newAction(context, call, proposal, judgement);
  const originNotes = notesOfDrill(context, asked, source, neighbour);
  const action = saveProposal(context, { ...asked, originNotes, drill });
  if (source) {
    // Whoever erases the source's subject must find the copy too.
    const copy = { ...source, id: action.id, seq: action.seq };
    const subjectHashOf = (subject: string) => admin.keyedHash("subject", subject);
    for (const row of newTargetRows(undefined, copy, subjectHashOf)) draft.putRow(targetIndex, row);
  }
  // Filed under no action, since a reviewer can read an action's own entries.
  const details = { drill: action.id, flaw: drill.flaw, source: candidate.source };
  draft.note({ event: "drill.planted", actor, details });
  return action;
}
