import { canSee } from "../actions/access.ts";
import type { Context } from "../actions/context.ts";
import { edit } from "../actions/edit.ts";
import type { ApproveInput, EditInput, PreviewInput } from "../actions/inputs.ts";
import type { ActionRecord } from "../actions/record.ts";
import { type Decided, reject, seenOf } from "../actions/reject.ts";
import { toolOf } from "../actions/secrets.ts";
import type { Signed } from "../actions/signed-vote.ts";
import type { Coverable } from "../actions/standing/cover.ts";
import { offerFor } from "../actions/standing/give.ts";
import { approve, markDone } from "../actions/vote.ts";
import { AskfirstError } from "../fault.ts";
import { type Acceptance, acceptanceOf, accepts } from "../messages/acceptance.ts";
import { formatMoney } from "../messages/format.ts";
import { readerFor } from "../messages/reader.ts";
import { wordSignal } from "../messages/signals.ts";
import { viewOf } from "../messages/view.ts";
import type { Ends } from "../operations/api.ts";
import { rows } from "../operations/table.ts";
import type { Actor, Channel } from "../people/actor.ts";
import { words } from "../words/index.ts";
import type { Call, Handlers } from "./call.ts";
import { needsActiveAcceptance, type Signal, signalsFor } from "./signals.ts";
import { endUnpermitted, offerView } from "./standing.ts";

/** Where a person is certainly the one who votes. Elsewhere a program opts in by sending `accept`. */
const forPeople: readonly Channel[] = ["console", "slack", "cli"];

const MOST_SHOWN = 200;

type Cast = PreviewInput &
  Pick<EditInput, "reason" | "accept" | "seen"> &
  Pick<ApproveInput, "standing"> & { signed?: Signed };

export interface DryRun extends Decided {
  signals: Signal[];
  seen: string;
  offer: Coverable | undefined;
}

function cast(context: Context, id: string, input: Cast): Decided {
  switch (input.vote) {
    case "approve":
      return { action: approve(context, id, input), ended: [] };
    case "markDone":
      return { action: markDone(context, id, input), ended: [] };
    case "reject":
      return reject(context, id, input);
    case "edit":
      return edit(context, id, input);
  }
}

/** Casts a vote and keeps nothing of it. */
export async function dryRunVote(call: Call, input: Cast): Promise<DryRun> {
  const { core, actor } = call;
  const [id, name] = [call.id(), rows[input.vote].logged];
  const run = (context: Context) => {
    const before = input.vote === "approve" ? context.draft.action(id) : undefined;
    const offer = before?.state === "pending" ? offerFor(context, before) : undefined;
    const decided = cast(context, id, input);
    return { ...decided, offer, seen: seenOf(context, decided.ended) };
  };
  const tried = await core
    .write({ actor, name, action: id, dryRun: true, run })
    // "The edit changes nothing" confirms a guess at a secret, so the log must hear of a refusal.
    .catch((error: unknown) => call.refuse(error, id, name));
  // The dry run reserved nothing, so the budgets still have this call to come.
  const asked = { ...tried.action, state: "pending" } as const;
  return { ...tried, signals: input.vote === "reject" ? [] : await signalsFor(core, asked) };
}

/** Whether the actor's vote counts towards a call that takes more than a click. */
export function mustAccept(actor: Actor, voted: ActionRecord, signals: readonly Signal[]): boolean {
  const counted = voted.votes.some(({ person }) => person === actor.id);
  return counted && needsActiveAcceptance(voted, signals);
}

/** Runs inside the vote's own command, on its result, and undoes it by throwing. */
function requireAcceptance(context: Context, voted: ActionRecord, signals: Signal[], typed = "") {
  if (!mustAccept(context.actor, voted, signals)) return;
  const reader = readerFor(context.actor, context.policy());
  const view = viewOf(voted, toolOf(context, voted), { reader, shown: "plain" });
  const acceptance = acceptanceOf(view);
  if (accepts(acceptance, typed, reader.locale)) return;
  throw new AskfirstError(
    "invalid_request",
    words[reader.locale].refusals.unaccepted(acceptance.kind),
  );
}

export async function endsOf(
  { core, actor }: Call,
  { ended, seen }: Pick<DryRun, "ended" | "seen">,
): Promise<Ends> {
  const shown = ended.toSorted((a, b) => b.votes.length - a.votes.length || a.seq - b.seq);
  const items = shown.slice(0, MOST_SHOWN).map(async (other) => {
    const { id, tool, state, votes } = other;
    if (!canSee(actor, other)) return { id, summary: tool, state, approvedBy: [] };
    const { summary } = await core.view(actor, other, "plain");
    return { id, summary, state, approvedBy: votes.map(({ email }) => email) };
  });
  return { count: ended.length, items: await Promise.all(items), seen };
}

/** Signals come from reads that no command can make, so a vote that may be typed has a dry run. */
export async function approving<Input>(call: Call<Input>, castOf: (input: Input) => Cast) {
  const { actor, given } = call;
  if (!forPeople.includes(actor.channel) && typeof Object(given.input).accept !== "string") {
    const { action } = await call.commandOn((context, id, input) =>
      cast(context, id, castOf(input)),
    );
    return viewAfter(call, action);
  }
  const input = await call.attempt(async (_, input) => castOf(input));
  const { signals } = await dryRunVote(call, input);
  const voted = await call.write((context, id) => {
    const { action } = cast(context, id, input);
    requireAcceptance(context, action, signals, input.accept);
    return action;
  });
  return viewAfter(call, voted);
}

/** A vote that activated a policy has ended the standing approvals of its own tenant only. */
async function viewAfter(call: Call, voted: ActionRecord) {
  if (voted.change?.kind === "policy") await endUnpermitted(call.core, "system");
  return call.view(voted);
}

export const voteHandlers = {
  approve: (call) => approving(call, (input) => ({ vote: "approve", ...input })),
  markDone: (call) => approving(call, (input) => ({ vote: "markDone", ...input })),
  edit: (call) => approving(call, (input) => ({ vote: "edit", ...input })),
  reject: async (call) => call.view((await call.commandOn(reject)).action),

  async preview(call) {
    const { core, actor } = call;
    const input = await call.attempt(async (_, input) => input);
    const tried = await dryRunVote(call, input);
    const { locale } = readerFor(actor, await core.policy());
    const action = await call.view(tried.action, "plain");
    const toType = (acceptance: Acceptance) =>
      acceptance.kind === "amount"
        ? { kind: acceptance.kind, text: formatMoney(acceptance.amount, locale) }
        : acceptance;
    const types = input.vote !== "reject" && mustAccept(actor, tried.action, tried.signals);
    return {
      action,
      signals: tried.signals.map((signal) => {
        const { code, flagged } = signal;
        return { code, flagged, text: wordSignal(signal, locale) };
      }),
      acceptance: types ? toType(acceptanceOf(action)) : null,
      ends: await endsOf(call, tried),
      standing: tried.offer ? await offerView(call, action, tried.offer) : null,
    };
  },
} satisfies Partial<Handlers>;
