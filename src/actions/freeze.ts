import { AskfirstError } from "../fault.ts";
import { quote } from "../json/quote.ts";
import { isAdmin } from "../people/actor.ts";
import { requireAdmin } from "./access.ts";
import { meantAgent } from "./agent-name.ts";
import type { Context } from "./context.ts";
import type { Freeze } from "./draft.ts";
import type { FreezeInput } from "./inputs.ts";
import type { ActionRecord } from "./record.ts";

export function runHashOf(context: Context, run: string): string {
  return context.keyedHash("run", run);
}

export function freezeOver(
  context: Context,
  call: Pick<ActionRecord, "agent" | "run" | "runMark">,
): Freeze | undefined {
  const isInRun = ({ run, runMark }: Freeze) => {
    if (run === undefined) return true;
    if (runMark === undefined && call.runMark === undefined) return run === call.run;
    const own = call.runMark ?? (call.run === undefined ? undefined : runHashOf(context, call.run));
    return own === (runMark ?? runHashOf(context, run));
  };
  return context.draft
    .freezes()
    .find((freeze) => (freeze.agent ?? call.agent) === call.agent && isInRun(freeze));
}

export function placeFreeze(context: Context, input: FreezeInput, action?: string): Freeze {
  const { draft, actor } = context;
  // Each person's freeze stands alone, so that nobody's unfreeze undoes someone else's.
  const same = draft
    .freezes()
    .filter(({ runMark }) => runMark === undefined)
    .find(({ agent, run, by }) => agent === input.agent && run === input.run && by.id === actor.id);
  if (same) return same;
  const by = { id: actor.id, name: actor.name };
  const placed = { ...input, id: context.newId("frz"), action, by, createdAt: context.now };
  const details = { ...input, freeze: placed.id };
  draft.putFreeze(placed, { event: "freeze.placed", actor, action, details });
  return placed;
}

/** A reviewer may freeze a run or an agent; only an admin may freeze the tenant. */
export function freeze(context: Context, input: FreezeInput, known: readonly string[]): Freeze {
  const { actor } = context;
  const isReviewer = actor.kind === "person" && actor.roles.some((role) => role !== "auditor");
  if (!isReviewer || (input.agent === undefined && input.run === undefined)) requireAdmin(actor);
  // Any name is taken, so that a freeze can come before its agent does. A slip would stop nobody.
  const meant = input.agent === undefined ? undefined : meantAgent(input.agent, known);
  if (meant !== undefined) {
    const message = `Nothing was frozen: no agent has that name. Did you mean ${quote(meant)}?`;
    throw new AskfirstError("invalid_request", message);
  }
  return placeFreeze(context, input);
}

export function unfreeze(context: Context, id: string): void {
  const { draft, actor } = context;
  const found = draft.freezes().find((candidate) => candidate.id === id);
  if (!found) throw new AskfirstError("not_found", "There is no such freeze.");
  if (!isAdmin(actor) && found.by.id !== actor.id) {
    throw new AskfirstError("forbidden", "Only an admin, or whoever froze it, can unfreeze it.");
  }
  const details = { freeze: id, agent: found.agent };
  draft.dropFreeze(found, { event: "freeze.lifted", actor, details });
}
