import { system } from "../people/actor.ts";
import { findVisible, isRoutedTo, isWatcher, requireAdmin } from "./access.ts";
import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import type { Details, Freeze } from "./draft.ts";
import { placeFreeze, runHashOf } from "./freeze.ts";
import { holdInDoubt } from "./holds.ts";
import type { ReasonInput } from "./inputs.ts";
import type { ActionRecord } from "./record.ts";
import { save } from "./save.ts";
import { scrubbedReason } from "./secrets.ts";
import { endStanding } from "./standing/end.ts";
import { isWaiting } from "./state.ts";

export interface Stop {
  action: ActionRecord;
  reason: string | undefined;
  /** Of the action's run. With no run to name, nothing is frozen. */
  freeze: Freeze | undefined;
  /** How many actions that had not started were cancelled. */
  withdrawn: number;
}

/** Cancels the action if it waits. A running one hears of the mark at its next heartbeat. */
function halt(context: Context, action: ActionRecord, details: Details, text?: string) {
  const marked = amended(action, { stoppedAt: context.now });
  const next = isWaiting(action.state)
    ? amended(marked, { state: "cancelled", ending: { code: "stopped", text } })
    : marked;
  return save(context, next, { command: "stop", reason: text, ...details }, "stopped");
}

/** Stops an action and all else that its run has open, and freezes the run. Nothing wider. */
export function stop(context: Context, id: string, input: ReasonInput): Stop {
  const stored = findVisible(context, id);
  const { actor } = context;
  if (!isRoutedTo(actor, stored) && !isWatcher(actor, stored)) requireAdmin(actor);
  const reason = scrubbedReason(context, stored, input.reason);
  const { agent } = stored;
  // The agent that a drill names did nothing, so only the drill is stopped.
  const run = stored.drill ? undefined : stored.run;
  const freeze = run === undefined ? undefined : placeFreeze(context, { agent, run, reason }, id);

  const isFirst = stored.stoppedAt === undefined;
  const action = isFirst ? halt(context, stored, {}, reason) : stored;
  // An ask that was withdrawn, or a call that no freeze covers, must not come back unasked.
  if (isFirst && (!freeze || wasOpenAsk(stored))) holdInDoubt(context, action);

  const gate = { ...context, actor: system(stored.tenant) };
  const open = run === undefined ? [] : context.draft.openInRun(agent, run);
  const others = open.filter(({ stoppedAt }) => stoppedAt === undefined);
  for (const other of others) {
    // The reason stays with the action that it was given for, and is erased with it.
    const halted = halt(gate, other, { after: id });
    if (wasOpenAsk(other)) holdInDoubt(gate, halted);
  }
  const ofRun = run === undefined ? undefined : runHashOf(context, run);
  endStanding(context, "stop", (each) => {
    const isBehind =
      each.action === id || (stored.basis.code === "standing" && stored.basis.approval === each.id);
    return isBehind || (each.agent === agent && each.run !== undefined && each.run === ofRun);
  });
  const withdrawn = [stored, ...others].filter(({ state }) => isWaiting(state)).length;
  return { action, reason, freeze, withdrawn };
}

function wasOpenAsk({ state, askedAt }: ActionRecord): boolean {
  return isWaiting(state) && askedAt !== undefined;
}
