import { AskfirstError } from "../../fault.ts";
import type { Money } from "../../policy/decision.ts";
import { toMajor, toMinor } from "../../policy/money.ts";
import { parseDuration } from "../../policy/read/duration.ts";
import { MOST_IN_FORCE } from "../../policy/standing/offer.ts";
import type { Context } from "../context.ts";
import { runHashOf } from "../freeze.ts";
import type { StandingInput } from "../inputs.ts";
import { judge } from "../judge.ts";
import type { ActionRecord } from "../record.ts";
import { type Coverable, coverable } from "./cover.ts";
import type { StandingApproval } from "./record.ts";

/** What the actor's approval of this action could also cover. A drill gets the same offer. */
export function offerFor(context: Context, action: ActionRecord): Coverable | undefined {
  if (action.change || action.routing?.seats.length !== 1 || action.mode === "suggest")
    return undefined;
  const offer = coverable(context, action, judge(context, action));
  // A role that only an escalation lets in decides this one call.
  return offer && context.actor.roles.includes(offer.role) ? offer : undefined;
}

function refuse(message: string): never {
  throw new AskfirstError("invalid_request", `standing${message} Nothing was approved.`);
}

function amountOf({ amount }: StandingInput, most: Money): Money {
  const { currency } = most;
  const minor = amount === undefined ? "missing" : toMinor(amount, currency);
  if (typeof minor === "number" && minor <= most.minor) return { minor, currency };
  return refuse(`.amount: must be an amount of ${currency}, ${toMajor(most)} at most.`);
}

/** Checks the terms against the offer, which was made before the vote. Throws to undo that vote. */
export function give(
  context: Context,
  action: ActionRecord,
  offer: Coverable | undefined,
  terms: StandingInput,
): void {
  const { draft, actor, now } = context;
  if (!offer) refuse(": the policy permits no standing approval of this call.");
  const lasts = typeof terms.until === "number" ? terms.until * 1000 : parseDuration(terms.until);
  if (!lasts || lasts > offer.until) {
    refuse(`.until: must be a duration such as 30m, of ${offer.until / 60_000} minutes at most.`);
  }
  if (terms.calls > offer.calls) refuse(`.calls: must be ${offer.calls} at most.`);
  if (terms.for === "run" && action.run === undefined) refuse(".for: this call is in no run.");
  const amount = offer.amount && amountOf(terms, offer.amount);
  if (draft.standing().length >= MOST_IN_FORCE) {
    refuse(`: ${MOST_IN_FORCE} are in force, the limit. Revoke some first.`);
  }
  if (action.drill) return;

  const approval: StandingApproval = {
    id: context.newId("sta"),
    action: action.id,
    scope: offer.scope,
    agent: action.agent,
    tool: action.tool,
    run: terms.for === "run" ? runHashOf(context, action.run ?? "") : undefined,
    targets: action.marks,
    patterns: offer.patterns,
    by: { id: actor.id, email: actor.name },
    role: offer.role,
    calls: terms.calls,
    amount,
    createdAt: now,
    expiresAt: now + Math.ceil(lasts),
  };
  const { id, calls, patterns, expiresAt } = approval;
  const until = new Date(expiresAt).toISOString();
  const details = { standing: id, for: terms.for, until, calls, amount, patterns };
  draft.putStanding(approval, { event: "standing.given", actor, action: action.id, details });
}
