import { canSee } from "../actions/access.ts";
import type { Context } from "../actions/context.ts";
import { edit } from "../actions/edit.ts";
import * as inputs from "../actions/inputs.ts";
import type { ActionRecord } from "../actions/record.ts";
import { type Decided, reject, seenOf } from "../actions/reject.ts";
import { toolOf } from "../actions/secrets.ts";
import { approve, markDone } from "../actions/vote.ts";
import { AskfirstError } from "../fault.ts";
import { snapshot } from "../json/snapshot.ts";
import { type Acceptance, acceptanceOf, accepts } from "../messages/acceptance.ts";
import { formatMoney } from "../messages/format.ts";
import { readerFor } from "../messages/reader.ts";
import { wordSignal } from "../messages/signals.ts";
import { viewOf } from "../messages/view.ts";
import type { Api } from "../operations/api.ts";
import type { Ends, Preview } from "../operations/preview.ts";
import type { Actor, Channel } from "../people/actor.ts";
import { words } from "../words/index.ts";
import { commandsOf } from "./commands.ts";
import type { Core } from "./core.ts";
import { needsActiveAcceptance, type Signal, signalsFor } from "./signals.ts";

/** Where a person is certainly the one who votes. Elsewhere a program opts in by sending `accept`. */
const forPeople: readonly Channel[] = ["console", "slack", "cli"];

const MOST_SHOWN = 200;

const commandNames = { approve: "approve", markDone: "done", reject: "reject", edit: "edit" };

type Cast = inputs.PreviewInput & Pick<inputs.EditInput, "reason" | "accept" | "seen">;

export interface DryRun extends Decided {
  signals: Signal[];
  seen: string;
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
export async function dryRunVote(
  core: Core,
  actor: Actor,
  id: string,
  input: Cast,
): Promise<DryRun> {
  const name = commandNames[input.vote];
  const run = (context: Context) => {
    const decided = cast(context, id, input);
    return { ...decided, seen: seenOf(context, decided.ended) };
  };
  const tried = await core
    .write({ actor, name, action: id, dryRun: true, run })
    // "The edit changes nothing" confirms a guess at a secret, so the log must hear of a refusal.
    .catch((error: unknown) => refuse(core, actor, name, id, error));
  // The dry run reserved nothing, so the budgets still have this call to come.
  const asked = { ...tried.action, state: "pending" } as const;
  return { ...tried, signals: input.vote === "reject" ? [] : await signalsFor(core, asked) };
}

function refuse(core: Core, actor: Actor, name: string, id: string, error: unknown) {
  return commandsOf(core, actor).commandOn(name, id, inputs.noInput, {}, (): never => {
    throw error;
  });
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
  core: Core,
  actor: Actor,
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

type VotesApi = Pick<Api, "preview" | "approve" | "markDone" | "edit" | "reject">;

export function votesApi(core: Core, actor: Actor): VotesApi {
  const { commandOn } = commandsOf(core, actor);

  /** Input is copied at once, and a malformed attempt goes to the log, as for any command. */
  async function checked<Input>(name: string, id: string, read: () => Input): Promise<Input> {
    try {
      inputs.check(inputs.identifier, id, "id");
      return read();
    } catch (error) {
      return refuse(core, actor, name, id, error);
    }
  }

  /** Signals come from reads that no command can make, so the vote has a dry run first. */
  async function accepted(vote: "approve" | "markDone" | "edit", id: string, given: unknown) {
    const name = commandNames[vote];
    const input = await checked(name, id, (): Cast => {
      const copy = snapshot(given ?? {});
      if (vote === "edit") return { vote, ...inputs.check(inputs.editInput, copy) };
      return { vote, ...inputs.check(inputs.approveInput, copy) };
    });
    const { signals } = await dryRunVote(core, actor, id, input);
    return commandOn(name, id, inputs.noInput, {}, (context) => {
      const { action } = cast(context, id, input);
      requireAcceptance(context, action, signals, input.accept);
      return action;
    });
  }

  const approving =
    (vote: "approve" | "markDone" | "edit") => (id: string, given: inputs.ApproveInput) => {
      const isTyped = forPeople.includes(actor.channel) || typeof given?.accept === "string";
      const voting = isTyped ? accepted(vote, id, given) : unchecked[vote](id, given);
      return voting.then((action) => core.view(actor, action));
    };

  const unchecked = {
    approve: (id: string, given: unknown) =>
      commandOn("approve", id, inputs.approveInput, given, approve),
    markDone: (id: string, given: unknown) =>
      commandOn("done", id, inputs.approveInput, given, markDone),
    edit: (id: string, given: unknown) =>
      commandOn("edit", id, inputs.editInput, given, edit).then(({ action }) => action),
  };

  return {
    approve: approving("approve"),
    markDone: approving("markDone"),
    edit: approving("edit"),

    async reject(id, given) {
      const { action } = await commandOn("reject", id, inputs.rejectInput, given, reject);
      return core.view(actor, action);
    },

    async preview(id, given): Promise<Preview> {
      const read = () => inputs.check(inputs.previewInput, snapshot(given ?? {}));
      const input = await checked("preview", id, read);
      const tried = await dryRunVote(core, actor, id, input);
      const { locale } = readerFor(actor, await core.policies.active());
      const action = await core.view(actor, tried.action, "plain");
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
        ends: await endsOf(core, actor, tried),
      };
    },
  };
}
