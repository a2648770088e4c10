import { findInTenant, requirePerson } from "../../actions/access.ts";
import type { Context } from "../../actions/context.ts";
import { groupKey, totalsOf } from "../../actions/group.ts";
import type { Exclusion, GroupOutcome, GroupRow } from "../../actions/group-view.ts";
import type { ApproveGroupInput, GroupInput } from "../../actions/inputs.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { redecide, voterRoles } from "../../actions/redecide.ts";
import { obstacleTo } from "../../actions/seats.ts";
import { approve } from "../../actions/vote.ts";
import { AskfirstError } from "../../fault.ts";
import { readAmount } from "../../messages/amount.ts";
import { readerFor } from "../../messages/reader.ts";
import { seesTenant } from "../../people/actor.ts";
import type { Locale } from "../../policy/locale.ts";
import { toMinor } from "../../policy/money.ts";
import { words } from "../../words/index.ts";
import type { Call } from "../call.ts";
import { viewerOf } from "../console/rows.ts";
import { exclusion, exclusionByState, outcomeOf, rowsOf } from "./rows.ts";

export async function previewGroup(
  call: Call,
  { items }: GroupInput,
): Promise<{ items: GroupRow[] }> {
  const { actor } = call;
  if (actor.kind !== "person" && !seesTenant(actor)) {
    throw new AskfirstError("forbidden", "Groups are shown to people, admins and auditors only.");
  }
  return { items: await rowsOf(await viewerOf(call), items) };
}

/** Signals come from reads that no command can make, so the rows are read first. */
export async function approveGroup(call: Call, input: ApproveGroupInput): Promise<GroupOutcome> {
  const { core, actor } = call;
  const { locale } = readerFor(actor, await core.policy());
  const read = async () => {
    requirePerson(actor);
    return rowsOf(await viewerOf(call), input.items);
  };
  const rows = await read().catch((error: unknown) => call.refuse(error, undefined));
  const run = (context: Context) => voteOnEach(context, rows, input, locale);
  const results = await core.write({ actor, name: "approve-group", run });

  const outcome: GroupOutcome = { decided: [], skipped: [] };
  for (const { row, action, refused } of results) {
    const view = action && (await call.view(action));
    const why = refused ? exclusion(refused, locale, view && outcomeOf(view)) : row.leftOut;
    if (why) outcome.skipped.push({ id: row.id, summary: view?.summary ?? row.summary, ...why });
    else if (view) outcome.decided.push(view);
  }
  return outcome;
}

interface Result {
  row: GroupRow;
  action?: ActionRecord;
  /** What stood in the way only once the tenant's lock was held. */
  refused?: Exclusion["code"];
}

/** Nothing may throw after the first vote: a later row's new decision would keep the earlier votes. */
function voteOnEach(
  context: Context,
  rows: readonly GroupRow[],
  input: ApproveGroupInput,
  locale: Locale,
): Result[] {
  const person = requirePerson(context.actor);
  // An erasure takes an action's run and amount with it.
  const intact = rows
    .filter(({ leftOut }) => leftOut?.code !== "not_found")
    .map(({ id }) => findInTenant(context, id))
    .filter(({ erasedAt }) => erasedAt === undefined);
  const keys = intact.map(groupKey);
  if (keys.some((key) => key === undefined || key !== keys[0])) {
    throw new AskfirstError("invalid_request", words[locale].groups.notOneGroup);
  }
  const unknown =
    intact.length < rows.length || rows.some((row) => row.leftOut?.code === "changed");
  requireTotals(rows, unknown, input, locale);

  const group = context.newId("grp");
  return rows.map((row): Result => {
    if (row.leftOut && row.leftOut.code !== "settled") return { row };
    const { id, revision } = row;
    const stored = findInTenant(context, id);
    // The first reply may have been lost, and a vote that counted must not be called skipped.
    const isRepeat = stored.votes.some((vote) => vote.person === person.id && vote.group);
    if (isRepeat && stored.revision === revision && stored.state !== "pending") {
      return { row: { ...row, leftOut: null }, action: stored };
    }
    if (row.leftOut) return { row };
    const { action } =
      stored.state === "pending" ? redecide(context, stored, stored.paths) : { action: stored };
    const refused = exclusionByState(action, revision);
    if (refused) return { row, action, refused };
    if (obstacleTo(person, action, voterRoles(context, action))) {
      return { row, action, refused: "not_eligible" };
    }
    return { row, action: approve(context, id, { revision, reason: input.reason, group }) };
  });
}

/**
 * A total must be that of all the rows named, or of those that can be approved. What a row came to
 * before it changed or was erased is `unknown`, so then it must only cover what is approved.
 */
function requireTotals(
  rows: readonly GroupRow[],
  unknown: boolean,
  input: ApproveGroupInput,
  locale: Locale,
): void {
  const say = words[locale].groups;
  const approvable = rows.filter(({ leftOut }) => !leftOut);
  const named = totalsOf(rows);
  for (const { currency, minor } of totalsOf(approvable)) {
    const given = input.totals?.[currency] ?? "";
    const typed =
      typeof given === "number" ? toMinor(given, currency) : readAmount(given, locale, currency);
    const whole = named.find((total) => total.currency === currency)?.minor;
    const matches = typed === minor || typed === whole || (unknown && Number(typed) > minor);
    if (!matches) throw new AskfirstError("invalid_request", say.wrongTotal(currency));
  }
  const counted = input.count === rows.length || input.count === approvable.length;
  if (!counted && approvable.some(({ amount }) => !amount)) {
    throw new AskfirstError("invalid_request", say.wrongCount);
  }
}
