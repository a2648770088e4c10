import { canSee } from "../../actions/access.ts";
import type { Context } from "../../actions/context.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { emptySeats, ineligibility, rolesFor, rolesOfVoters } from "../../actions/seats.ts";
import { offerFor } from "../../actions/standing/give.ts";
import { acceptanceOf } from "../../messages/acceptance.ts";
import { changeSections } from "../../messages/change-sections.ts";
import { readerFor } from "../../messages/reader.ts";
import { wordSignal } from "../../messages/signals.ts";
import type { ActionStatus, OpenedRevision, Step } from "../../operations/console-replies.ts";
import { isAdmin } from "../../people/actor.ts";
import type { Locale } from "../../policy/locale.ts";
import { toolFor } from "../../policy/observe/tool-for.ts";
import { readRun, readTimeline } from "../../store/history.ts";
import { needsActiveAcceptance, type Signal, signalsFor } from "../signals.ts";
import { offerView } from "../standing.ts";
import { entryOf } from "./audit.ts";
import { decidersOf } from "./deciders.ts";
import { frozenNow } from "./frozen.ts";
import { insiders, partsOf } from "./parts.ts";
import { rowOf, type Viewer } from "./rows.ts";

const STEPS_EACH_SIDE = 20;

export async function opened({ core, actor, people }: Viewer, id: string): Promise<OpenedRevision> {
  const action = await core.api(actor).get(id);
  const { paths, editNote } = await core.read(actor, id);
  const tool = toolFor(await core.policies.read(action.policy), action);
  const around = { isInside: insiders(await core.policy(), people), paths };
  const { args, facts, originalArgs } = action;
  return {
    action,
    args: partsOf(tool?.args, args, around),
    facts: facts ? partsOf(tool?.facts, facts, around) : [],
    originalArgs: originalArgs === undefined ? [] : partsOf(tool?.args, originalArgs, around),
    description: tool?.description,
    editNote,
    sections: changeSections(action, readerFor(actor, await core.policy()).locale),
  };
}

export function worded(signals: readonly Signal[], locale: Locale): ActionStatus["signals"] {
  return signals.map((signal) => {
    const { code, flagged, action } = signal;
    return { code, flagged, action, text: wordSignal(signal, locale) };
  });
}

export async function status(viewer: Viewer, id: string): Promise<ActionStatus> {
  const { core, actor, people } = viewer;
  const record = await core.read(actor, id);
  const view = await core.view(actor, record);
  const pending = record.state === "pending";
  const signals = pending ? await signalsFor(core, record) : [];
  const seats = pending ? emptySeats(record, rolesOfVoters(record, people)) : [];
  const isFrozen = await frozenNow(viewer);
  const { before, after } = await readRun(core.database, record, STEPS_EACH_SIDE);
  const steps = (records: ActionRecord[]) =>
    Promise.all(records.map((each) => stepOf(viewer, each)));
  const row = await rowOf(viewer, record);
  const offer = pending && !row.obstacle ? await offerTo(viewer, record) : undefined;
  return {
    row: { ...row, decided: await decidersOf(core, record) },
    standing: offer ? await offerView(viewer, view, offer) : null,
    reason: view.reason,
    votes: view.votes,
    seats: seats.map((seat) => {
      const roles = [...new Set(rolesFor(seat, record))];
      return {
        roles,
        nobody: !roles.some((role) => people.some((each) => each.roles.includes(role))),
      };
    }),
    signals: worded(signals, readerFor(actor, await core.policy()).locale),
    acceptance: pending && needsActiveAcceptance(record, signals) ? acceptanceOf(view) : null,
    passkey: view.passkey ?? false,
    mayOversee: isAdmin(actor) || !ineligibility(actor, record),
    frozen: isFrozen(record),
    timeline: (await readTimeline(core.database, record)).map(entryOf),
    run: { before: await steps(before), after: await steps(after) },
  };
}

async function offerTo({ core, actor }: Viewer, { id, tool }: ActionRecord) {
  if (!(await core.policy()).tools.get(tool)?.standing) return undefined;
  const run = (context: Context) => {
    const action = context.draft.action(id);
    return action?.state === "pending" ? offerFor(context, action) : undefined;
  };
  return core.write({ actor, name: "approve", action: id, dryRun: true, run });
}

async function stepOf({ core, actor }: Viewer, record: ActionRecord): Promise<Step> {
  const { seq: key, id, tool, state } = record;
  const step = { key, summary: tool, state, observed: record.decision === "observe" };
  if (!canSee(actor, record)) return step;
  return { ...step, id, summary: (await core.view(actor, record)).summary };
}
