import { findVisible } from "../../actions/access.ts";
import type { Context } from "../../actions/context.ts";
import type { EditInput } from "../../actions/inputs.ts";
import { rejectEach, seenOf } from "../../actions/reject.ts";
import { acceptanceOf } from "../../messages/acceptance.ts";
import { readerFor } from "../../messages/reader.ts";
import type { EditPreview, Rejected, Rejection } from "../../operations/console-replies.ts";
import type { InputOf } from "../../operations/table.ts";
import type { Call } from "../call.ts";
import { dryRunVote, endsOf, mustAccept } from "../votes.ts";
import { worded } from "./action.ts";

type RejectionInput = InputOf<"rejectMany">;

export async function previewEdit(call: Call<EditInput>): Promise<EditPreview> {
  const { core, actor } = call;
  const tried = await dryRunVote(call, { vote: "edit", ...call.input() });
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
    ends: await endsOf(call, tried),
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
export async function previewRejection(call: Call<RejectionInput>): Promise<Rejection> {
  const { core, actor } = call;
  const { picked } = call.input();
  const under = async (scope: "target" | "call") => {
    const run = (context: Context) => {
      const { ended } = rejectPicked(context, { picked, scope });
      return { ended, seen: seenOf(context, ended) };
    };
    return endsOf(call, await core.write({ actor, name: "reject", dryRun: true, run }));
  };
  const [target, same] = await Promise.all([under("target"), under("call")]);
  return { target, call: same };
}

export function rejectMany(call: Call<RejectionInput>): Promise<Rejected> {
  return call.command((context, input) => {
    const { rejected } = rejectPicked(context, input);
    const drill = rejected.find((action) => action.drill)?.id;
    return { skipped: input.picked.length - rejected.length, drill };
  });
}
