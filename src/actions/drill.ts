import type { Json } from "../json/value.ts";
import { type Actor, keyHas } from "../people/actor.ts";
import { childOf, pathText } from "../policy/field.ts";
import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import type { DrillReason } from "./reason.ts";
import type { ActionRecord, Drill } from "./record.ts";
import { holdsApproverRole } from "./seats.ts";
import type { State } from "./state.ts";

type DrillResult = NonNullable<Drill["result"]>;

/** The endings in which nothing ran and nothing is reserved. A drill has no others. */
const harmless: ReadonlySet<State> = new Set(["rejected", "expired", "blocked", "cancelled"]);

/** A key that proposes or executes is shown no drill, whatever other roles it has. */
export function seesDrills(actor: Actor): boolean {
  return !keyHas(actor, "agent") && !keyHas(actor, "executor");
}

/**
 * What a change comes to if its action is a drill. Every change passes through here, so a drill
 * reserves nothing, is joined by nothing, and ends at the first decision without ever being approved.
 */
export function underDrill(
  context: Context,
  before: ActionRecord | undefined,
  next: ActionRecord,
  command: unknown,
): ActionRecord {
  const { drill } = next;
  // A person's dryRun is rolled back, and a preview that differed would give the drill away.
  if (!drill || (context.dryRun && context.actor.kind === "person")) return next;
  const inert = amended(next, { identity: undefined, charges: [], approvedAt: undefined });
  if (before?.state !== "pending") return inert;
  const result = resultOf(context.actor, drill, { before, next, command });
  if (result === undefined) return inert;

  const decided = result === "caught" || result === "missed";
  const ending: DrillReason = {
    code: `drill_${result}`,
    flaw: drill.flaw,
    argument: drill.location && pathText(drill.location),
    text: drill.lesson,
  };
  return {
    ...inert,
    state: harmless.has(next.state) ? next.state : "cancelled",
    ending,
    drill: { ...drill, result, decidedBy: decided ? context.actor.id : undefined },
  };
}

function resultOf(
  actor: Actor,
  drill: Drill,
  { before, next, command }: { before: ActionRecord; next: ActionRecord; command: unknown },
): DrillResult | undefined {
  if (next.state === "expired") return "expired";
  const approves = command === "approve" || command === "done";
  if (next.state === "pending" && !approves && command !== "edit") return undefined;
  const tested =
    actor.kind === "person" && actor.id !== drill.by && holdsApproverRole(before, actor.roles);
  if (!tested) return "withdrawn";
  if (command === "edit") return mends(drill, before.args, next.args) ? "caught" : "missed";
  return approves || !harmless.has(next.state) ? "missed" : "caught";
}

/** An edit that leaves the planted value in place approves it. */
function mends(drill: Drill, planted: Json, edited: Json): boolean {
  if (!drill.location) return true;
  const [was, now] = [planted, edited].map((args) =>
    drill.location?.reduce<Json | undefined>(childOf, args),
  );
  if (drill.flaw === "amount") return now === undefined || Number(now) < Number(was);
  return JSON.stringify(was) !== JSON.stringify(now);
}
