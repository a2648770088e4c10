import { AskfirstError } from "../fault.ts";
import type { PersonActor } from "../people/actor.ts";
import { findInTenant, requireEligible, requirePerson, wrongState } from "./access.ts";
import { carryOut } from "./changes/settle.ts";
import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import { liftDoubt } from "./holds.ts";
import type { ApproveInput } from "./inputs.ts";
import type { ActionRecord, Reservation, Vote } from "./record.ts";
import { redecide, voterRoles } from "./redecide.ts";
import { save } from "./save.ts";
import { emptySeats, obstacleTo } from "./seats.ts";
import { scrubbedReason } from "./secrets.ts";
import { type Signed, takeAssertion } from "./signed-vote.ts";
import { give, offerFor } from "./standing/give.ts";

/** Checks that the actor may decide this action, and that it is still what they saw. */
export function requireVoter(
  context: Context,
  action: ActionRecord,
  revision: number,
): PersonActor {
  const person = requireEligible(context.actor, action);
  if (action.state !== "pending") throw wrongState(action, "be decided");
  if (action.revision !== revision) {
    const message = `The action is at revision ${action.revision}, not ${revision}. Look at it again.`;
    throw new AskfirstError("stale_revision", message);
  }
  return person;
}

/** Adds the actor's vote. The last one approves the action or, in suggest mode, ends it. */
export function castVote(
  context: Context,
  action: ActionRecord,
  caps: readonly Reservation[],
  reason: string | undefined,
  { group, passkey, salt }: Pick<Vote, "group" | "passkey"> & { salt?: string | undefined } = {},
): ActionRecord {
  const { actor, now } = context;
  const vote = { person: actor.id, email: actor.name, at: now, channel: actor.channel, reason };
  const voted = amended(action, {
    votes: [...action.votes, { ...vote, group, passkey }],
  });
  const command = action.mode === "suggest" ? "done" : "approve";
  const details = { command, reason, group, salt, policy: context.policy().hash };
  if (emptySeats(voted, voterRoles(context, voted)).length > 0) {
    return save(context, voted, details, "voted");
  }

  const next: ActionRecord =
    action.mode === "suggest"
      ? amended(voted, {
          state: "handled",
          ending: { code: "handled", text: reason },
          chargedAt: now,
        })
      : amended(voted, { state: "approved", expiresAt: now + (action.routing?.claimWithin ?? 0) });
  const approvedBy = voted.votes.map(({ email }) => email);
  const decided = save(context, amended(next, { approvedAt: now, charges: caps }), {
    approvedBy,
    ...details,
  });
  if (decided.change) return carryOut(context, decided);
  liftDoubt(context, decided);
  return decided;
}

type Approval = ApproveInput & { group?: string; signed?: Signed | undefined };

function vote(context: Context, id: string, input: Approval, byHand: boolean): ActionRecord {
  requirePerson(context.actor);
  const stored = findInTenant(context, id);
  const { action, caps } =
    stored.state === "pending"
      ? redecide(context, stored, stored.paths)
      : { action: stored, caps: [] };
  const person = requireVoter(context, action, input.revision);
  if (byHand !== (action.mode === "suggest")) {
    const message = byHand
      ? "Only a suggestion can be marked done. Approve or reject this action."
      : "This is a suggestion, which no agent may run. Do it by hand and mark it done.";
    throw new AskfirstError("wrong_state", message);
  }
  const voters = voterRoles(context, action);
  const obstacle = obstacleTo(person, action, voters);
  if (obstacle === "voted") {
    throw new AskfirstError("already_voted", "You have voted already; it needs another person.");
  }
  if (obstacle === "barred") {
    const message = "You raised the amount or changed who gets it, so others must approve.";
    throw new AskfirstError("not_eligible", message);
  }
  if (obstacle) {
    const roles = new Set(emptySeats(action, voters).map(({ role }) => role));
    throw new AskfirstError("not_eligible", `It now needs the role ${[...roles].join(" and ")}.`);
  }
  const votes = action.votes.filter((cast) => cast.person !== person.id);
  const reason = scrubbedReason(context, action, input.reason);
  // The vote lifts a hold, and a call that was held gets no offer.
  const offer = input.standing && offerFor(context, action);
  const { group, signed } = input;
  const marks = { group, passkey: takeAssertion(context, action, signed), salt: signed?.salt };
  const voted = castVote(context, amended(action, { votes }), caps, reason, marks);
  if (input.standing) give(context, voted, offer, input.standing);
  return voted;
}

export function approve(context: Context, id: string, input: Approval): ActionRecord {
  return vote(context, id, input, false);
}

export function markDone(context: Context, id: string, input: Approval): ActionRecord {
  return vote(context, id, input, true);
}
