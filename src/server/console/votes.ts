import { z } from "zod";
import type { Context } from "../../actions/context.ts";
import { edit } from "../../actions/edit.ts";
import { check, editInput, voteInput } from "../../actions/inputs.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { toolOf } from "../../actions/secrets.ts";
import { approve, markDone } from "../../actions/vote.ts";
import { AskfirstError } from "../../fault.ts";
import { commandsOf } from "../../gate/commands.ts";
import type { Core } from "../../gate/core.ts";
import { needsActiveAcceptance, type Signal, signalsFor } from "../../insight/signals.ts";
import { readerFor } from "../../messages/reader.ts";
import { refusals } from "../../messages/refusals.ts";
import { viewOf } from "../../messages/view.ts";
import type { Actor } from "../../people/actor.ts";
import { readAction } from "../../store/actions.ts";
import { acceptanceOf, accepts } from "./acceptance.ts";
import { worded } from "./action.ts";
import type { Rehearsed } from "./replies.ts";

const typed = { accept: z.string().max(600).default("") };
const acceptedVote = voteInput.extend(typed);
const acceptedEdit = editInput.extend(typed);

/** Runs inside the vote's own command, on its result, and undoes it by throwing. */
function requireAcceptance(context: Context, voted: ActionRecord, signals: Signal[], text: string) {
  const counted = voted.votes.some(({ person }) => person === context.actor.id);
  if (!counted || !needsActiveAcceptance(voted, signals)) return;
  const reader = readerFor(context.actor, context.policy());
  const acceptance = acceptanceOf(
    viewOf(voted, toolOf(context, voted), { reader, shown: "plain" }),
  );
  if (accepts(acceptance, text, reader.locale)) return;
  throw new AskfirstError("invalid_request", refusals[reader.locale].unaccepted(acceptance.kind));
}

export async function vote(
  core: Core,
  actor: Actor,
  name: "approve" | "done",
  id: string,
  given: unknown,
): Promise<void> {
  const record = await readAction(core.database, actor.tenant, id);
  const signals = record ? await signalsFor(core, record) : [];
  const cast = name === "approve" ? approve : markDone;
  await commandsOf(core, actor).commandOn(name, id, acceptedVote, given, (context, _, input) =>
    requireAcceptance(context, cast(context, id, input), signals, input.accept),
  );
}

async function rehearse(core: Core, actor: Actor, id: string, given: unknown) {
  const input = check(acceptedEdit, given);
  const run = (context: Context) => edit(context, id, input);
  const record = await core.write({ actor, name: "edit", action: id, rehearsal: true, run });
  // The rehearsal reserved nothing, so the budgets still have this call to come.
  return { record, signals: await signalsFor(core, { ...record, state: "pending" }) };
}

export async function previewEdit(
  core: Core,
  actor: Actor,
  id: string,
  given: unknown,
): Promise<Rehearsed> {
  const { record, signals } = await rehearse(core, actor, id, given).catch((error: unknown) =>
    // "The edit changes nothing" confirms a guess at a secret, so the log must hear of a refusal.
    commandsOf(core, actor).commandOn("edit", id, acceptedEdit, given, (): never => {
      throw error;
    }),
  );
  const view = await core.view(actor, record);
  const counted = record.votes.length > 0;
  return {
    summary: view.summary,
    basis: view.basis.message,
    effect: record.state === "approved" ? "approves" : counted ? "counts" : "others",
    needed: view.quorum - record.votes.length,
    factsDropped: record.factsDropped ?? false,
    signals: worded(signals, readerFor(actor, await core.policy()).locale),
    acceptance: counted && needsActiveAcceptance(record, signals) ? acceptanceOf(view) : null,
  };
}

/** An editor's vote counts, so an edit needs the same acceptance as an approval of its result. */
export async function sendEdit(
  core: Core,
  actor: Actor,
  id: string,
  given: unknown,
): Promise<void> {
  // A refused rehearsal is refused again inside the command, where the log hears of it.
  const rehearsed = await rehearse(core, actor, id, given).catch((error: unknown) => ({ error }));
  await commandsOf(core, actor).commandOn("edit", id, acceptedEdit, given, (context, _, input) => {
    if ("error" in rehearsed) throw rehearsed.error;
    requireAcceptance(context, edit(context, id, input), rehearsed.signals, input.accept);
  });
}
