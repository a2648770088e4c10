import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import type { CallLabel, Details } from "./draft.ts";
import { underDrill } from "./drill.ts";
import type { Change } from "./event.ts";
import { observedOf } from "./observe.ts";
import { type ActionRecord, isDisputed } from "./record.ts";
import { isOpen, mayFollow, type State, shownState } from "./state.ts";

/** In these states the effect may happen, or may have happened, so its budget stays taken. */
const charged: ReadonlySet<State> = new Set([
  "approved",
  "running",
  "succeeded",
  "unknown",
  "handled",
]);

/**
 * The only way in which an action changes. A new state is audited as `action.<state>`; a change
 * within a state is audited as `action.<event>`. An observed call is never audited as approved.
 */
export function save(
  context: Context,
  changed: ActionRecord,
  details: Details,
  event: Change = "updated",
): ActionRecord {
  const before = context.draft.action(changed.id);
  const next = underDrill(context, before, changed, details.command);
  // Only a restore can leave in doubt what was never seen to start.
  const restored = details.command === "restore" && next.state === "unknown";
  // An outcome changes only when a late report disputes it, or a person settles that dispute.
  const corrected = isDisputed(next) || (before && isDisputed(before) && next.state === "failed");
  if (before && !restored && !corrected && !mayFollow(before.state, next.state)) {
    throw new Error(`An action cannot go from ${before.state} to ${next.state}.`);
  }
  const action = amended(next, { updatedAt: context.now });
  if (action.state === "blocked") action.decision = "block";
  if (!charged.has(action.state)) action.charges = [];
  if (!isOpen(action.state)) {
    action.expiresAt = undefined;
    if (action.claim) action.claim = { attempt: action.claim.attempt, by: action.claim.by };
  }
  const entered = shownState(action.state, action.decision === "observe");
  context.draft.putAction(action, {
    event: `action.${before?.state === action.state ? event : entered}`,
    actor: context.actor,
    action: action.id,
    details: {
      revision: action.revision,
      ...details,
      observed: observedOf(action),
      drill: action.drill?.result,
    },
    label: before ? undefined : labelOf(context, action),
  });
  return action;
}

function labelOf(context: Context, { decision, tool }: ActionRecord): CallLabel {
  return { decision, tool: context.policy().tools.has(tool) ? tool : undefined };
}
