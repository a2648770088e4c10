import { canSee, noSuchAction } from "../../actions/access.ts";
import type { Context } from "../../actions/context.ts";
import type { EditInput } from "../../actions/inputs.ts";
import { rejectEach, seenOf } from "../../actions/reject.ts";
import { approverRoles } from "../../actions/seats.ts";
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
  const before = await core.read(actor, call.id());
  const { action: record, signals } = tried;
  const view = await core.view(actor, record);
  const counted = record.votes.length > 0;
  return {
    summary: view.summary,
    basis: view.basis.message,
    effect: record.state === "approved" ? "approves" : counted ? "counts" : "others",
    needed: view.quorum - record.votes.length,
    factsDropped: record.factsDropped ?? false,
    quorum: { before: before.routing?.seats.length ?? 0, after: view.quorum },
    rolesDropped: approverRoles(before).filter((role) => !approverRoles(record).includes(role)),
    votesDropped: before.votes
      .filter(({ person }) => person !== actor.id)
      .map(({ email }) => email),
    signals: worded(signals, readerFor(actor, await core.policy()).locale),
    acceptance: mustAccept(actor, record, signals) ? acceptanceOf(view) : null,
    ends: await endsOf(call, tried),
  };
}

/** Those that were picked, as they are now. An edit may have routed one out of this person's sight. */
function stillVisible({ draft, actor }: Context, picked: RejectionInput["picked"]) {
  const actions = picked.flatMap(({ id }) => draft.action(id) ?? []);
  return actions.filter((action) => canSee(actor, action));
}

/** Passes over those that were changed or settled since they were picked. */
function rejectPicked(context: Context, { picked, ...input }: RejectionInput) {
  const visible = stillVisible(context, picked);
  if (visible.length === 0) throw noSuchAction();
  const seen = new Map(picked.map(({ id, revision }) => [id, revision]));
  const unchanged = visible.filter(
    ({ id, state, revision }) => state === "pending" && revision === seen.get(id),
  );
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
    // The first reply may have been lost, and what is rejected must not be called "not rejected".
    const earlier = stillVisible(context, input.picked).filter(({ state }) => state === "rejected");
    const { rejected } = rejectPicked(context, input);
    const drill = rejected.find((action) => action.drill)?.id;
    return { skipped: input.picked.length - rejected.length - earlier.length, drill };
  });
}
