import { copyOf } from "../json/data.ts";
import { findInTenant, findVisible, requireEligible, requirePerson } from "./access.ts";
import type { Context } from "./context.ts";
import type { ActionRecord } from "./record.ts";
import type { Contents } from "./secrets.ts";

function noteReveal(context: Context, action: ActionRecord, what: "secret" | "personal"): void {
  const { draft, actor } = context;
  const details = { revision: action.revision, what };
  draft.note({ event: "action.revealed", actor, action: action.id, details });
}

export function revealSecrets(context: Context, id: string): Contents {
  requirePerson(context.actor);
  const action = findInTenant(context, id);
  requireEligible(context.actor, action);
  noteReveal(context, action, "secret");
  return copyOf({ args: action.args, facts: action.facts });
}

/** Opening an action shows its personal values, so the log says who did. */
export function revealPersonal(context: Context, id: string): ActionRecord {
  const action = findVisible(context, id);
  noteReveal(context, action, "personal");
  return action;
}
