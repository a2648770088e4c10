import { AskfirstError } from "../../fault.ts";
import { canSee, findInTenant, requireOverseer } from "../access.ts";
import type { Context } from "../context.ts";
import type { ActionRecord } from "../record.ts";
import { lapseOf, type StandingApproval, type StandingEnd } from "./record.ts";

/** Calls that it covered and that have not been claimed are decided again at their claim, and ask. */
function end({ draft, actor }: Context, approval: StandingApproval, cause: StandingEnd): void {
  const details = { standing: approval.id, cause };
  draft.dropStanding(approval, {
    event: "standing.ended",
    actor,
    action: approval.action,
    details,
  });
}

export function endStanding(
  context: Context,
  cause: StandingEnd,
  matches: (approval: StandingApproval) => boolean = () => true,
): void {
  for (const approval of context.draft.standing().filter(matches)) end(context, approval, cause);
}

export function revokeStanding(context: Context, id: string): void {
  const approval = context.draft.standing().find((each) => each.id === id);
  const action = approval && findInTenant(context, approval.action);
  if (!approval || !action || !canSee(context.actor, action)) {
    throw new AskfirstError("not_found", "There is no such standing approval, or it has ended.");
  }
  requireOverseer(context.actor, action);
  end(context, approval, "revoked");
}

/** After a change of roles or of the policy. Changing them back revives nothing. */
export function endLapsed(context: Context): void {
  for (const approval of context.draft.standing()) {
    const roles = context.draft.person(approval.by.id)?.roles ?? [];
    const cause = lapseOf(approval, context.policy(), roles);
    if (cause) end(context, approval, cause);
  }
}

/** A no on a target outweighs an earlier yes. With no target, it is a no to that agent and tool. */
export function endOnRejection(context: Context, rejected: ActionRecord): void {
  if (rejected.drill || rejected.change) return;
  endStanding(context, "rejection", ({ targets, agent, tool }) =>
    targets.length > 0
      ? targets.some((target) => rejected.marks.includes(target))
      : agent === rejected.agent && tool === rejected.tool,
  );
}
