import { z } from "zod";
import { findVisible } from "../../actions/access.ts";
import type { Context } from "../../actions/context.ts";
import { check, editInput, identifier, rejectInput } from "../../actions/inputs.ts";
import { rejectEach, seenOf } from "../../actions/reject.ts";
import { acceptanceOf } from "../../messages/acceptance.ts";
import { readerFor } from "../../messages/reader.ts";
import type { EditPreview, Rejected, Rejection } from "../../operations/console-replies.ts";
import type { Actor } from "../../people/actor.ts";
import { commandsOf } from "../commands.ts";
import type { Core } from "../core.ts";
import { dryRunVote, endsOf, mustAccept } from "../votes.ts";
import { worded } from "./action.ts";

const MOST_PICKED = 1000;

const rejectionInput = rejectInput.omit({ revision: true }).extend({
  picked: z
    .array(z.strictObject({ id: identifier, revision: rejectInput.shape.revision }))
    .min(1)
    .max(MOST_PICKED),
});

type RejectionInput = z.output<typeof rejectionInput>;

export async function previewEdit(
  core: Core,
  actor: Actor,
  id: string,
  given: unknown,
): Promise<EditPreview> {
  const tried = await dryRunVote(core, actor, id, { vote: "edit", ...check(editInput, given) });
  const { action: record, signals } = tried;
  const view = await core.view(actor, record);
  const counted = record.votes.length > 0;
  return {
    summary: view.summary,
    basis: view.basis.message,
    effect: record.state === "approved" ? "approves" : counted ? "counts" : "others",
    needed: view.quorum - record.votes.length,
    factsDropped: record.factsDropped ?? false,
    signals: worded(signals, readerFor(actor, await core.policy()).locale),
    acceptance: mustAccept(actor, record, signals) ? acceptanceOf(view) : null,
    ends: await endsOf(core, actor, tried),
  };
}

/** Passes over those that were changed or settled since they were picked. */
function rejectPicked(context: Context, { picked, ...input }: RejectionInput) {
  const unchanged = picked.filter(({ id, revision }) => {
    const action = findVisible(context, id);
    return action.state === "pending" && action.revision === revision;
  });
  return rejectEach(context, unchanged, input);
}

/** What else would end with the picked actions, under each scope. */
export async function previewRejection(
  core: Core,
  actor: Actor,
  given: unknown,
): Promise<Rejection> {
  const { picked } = check(rejectionInput, given);
  const under = async (scope: "target" | "call") => {
    const run = (context: Context) => {
      const { ended } = rejectPicked(context, { picked, scope });
      return { ended, seen: seenOf(context, ended) };
    };
    return endsOf(core, actor, await core.write({ actor, name: "reject", dryRun: true, run }));
  };
  const [target, call] = await Promise.all([under("target"), under("call")]);
  return { target, call };
}

export function rejectMany(core: Core, actor: Actor, given: unknown): Promise<Rejected> {
  return commandsOf(core, actor).command("reject", rejectionInput, given, (context, input) => {
    const { rejected } = rejectPicked(context, input);
    const drill = rejected.find((action) => action.drill)?.id;
    return { skipped: input.picked.length - rejected.length, drill };
  });
}
