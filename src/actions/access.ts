import { AskfirstError } from "../fault.ts";
import { type Actor, isAdmin, keyHas, type PersonActor, seesTenant } from "../people/actor.ts";
import { normalName, type PersonRecord } from "../people/person.ts";
import { hearsAppeal } from "./appeal-record.ts";
import type { Context } from "./context.ts";
import type { Draft } from "./draft.ts";
import { seesDrills } from "./drill.ts";
import type { ActionRecord } from "./record.ts";
import { approverRoles, holdsApproverRole, ineligibility } from "./seats.ts";
import { shownState } from "./state.ts";

export function isProposer(actor: Actor, action: ActionRecord): boolean {
  return keyHas(actor, "agent") && actor.name === action.agent && !action.change;
}

export function mayExecute(
  actor: Actor,
  action: Pick<ActionRecord, "agent" | "tool" | "change">,
): boolean {
  if (action.change || actor.kind !== "key" || !keyHas(actor, "executor")) return false;
  if (actor.ownOnly && actor.name !== action.agent) return false;
  return actor.tools?.includes(action.tool) ?? true;
}

export function isRoutedTo(actor: Actor, action: ActionRecord): boolean {
  return actor.kind === "person" && holdsApproverRole(action, actor.roles);
}

/**
 * The person for whom a co-pilot acts watches it, and may stop it, whatever their roles. A name that
 * nobody attested may be the model's choice, so it opens nothing.
 */
export function isWatcher(actor: Actor, action: ActionRecord): boolean {
  const { mode, attested, user } = action;
  return actor.kind === "person" && mode === "copilot" && attested && user === actor.name;
}

export function canSee(actor: Actor, action: ActionRecord): boolean {
  return (
    actor.tenant === action.tenant &&
    (!action.drill || seesDrills(actor)) &&
    (seesTenant(actor) ||
      isProposer(actor, action) ||
      mayExecute(actor, action) ||
      isRoutedTo(actor, action) ||
      isWatcher(actor, action) ||
      hearsAppeal(actor, action))
  );
}

/** The same answer whether the action is missing, another tenant's or out of the caller's scope. */
export function noSuchAction(): AskfirstError {
  return new AskfirstError("not_found", "There is no such action, or it is not yours to see.");
}

export function findInTenant(context: Context, id: string): ActionRecord {
  const action = context.draft.action(id);
  if (!action) throw noSuchAction();
  return action;
}

export function findVisible(context: Context, id: string): ActionRecord {
  const action = findInTenant(context, id);
  if (!canSee(context.actor, action)) throw noSuchAction();
  return action;
}

export function findToExecute(context: Context, id: string): ActionRecord {
  const action = findVisible(context, id);
  if (mayExecute(context.actor, action)) return action;
  throw new AskfirstError("forbidden", "This needs a key with the executor role for that tool.");
}

export function requirePerson(actor: Actor): PersonActor {
  if (actor.kind === "person") return actor;
  throw new AskfirstError("forbidden", "Only a person, with their own credential, can do this.");
}

export function requireAdmin(actor: Actor): void {
  if (!isAdmin(actor)) throw new AskfirstError("forbidden", "This needs the admin role.");
}

/** Someone who holds one of the action's roles, and for whom the agent was not acting. */
export function requireEligible(actor: Actor, action: ActionRecord): PersonActor {
  const person = requirePerson(actor);
  const obstacle = ineligibility(person, action);
  if (obstacle === "no_role") {
    const roles = approverRoles(action).join(" or ");
    const message = roles ? `This needs the role ${roles}.` : "This action has no approvers.";
    throw new AskfirstError("not_eligible", message);
  }
  if (obstacle === "author") {
    const message =
      "This change is your own, or came from a key that you made. Someone else must decide.";
    throw new AskfirstError("not_eligible", message);
  }
  if (obstacle) {
    throw new AskfirstError(
      "not_eligible",
      "The agent acted for you, so someone else must decide.",
    );
  }
  return person;
}

/** An eligible person, or an admin: for upkeep that approves nothing. */
export function requireOverseer(actor: Actor, action: ActionRecord): void {
  if (!isAdmin(actor)) requireEligible(actor, action);
}

export function wrongState(action: ActionRecord, wanted: string): AskfirstError {
  if (action.ending?.code === "change_outdated") {
    const message =
      "What this change was compared with has since changed. It must be requested again.";
    return new AskfirstError("wrong_state", message);
  }
  const state = shownState(action.state, action.decision === "observe");
  return new AskfirstError("wrong_state", `The action is ${state}, so it cannot ${wanted}.`);
}

export function findPerson(draft: Draft, email: string): PersonRecord {
  const person = draft.personByEmail(normalName(email));
  if (person && !person.removed) return person;
  throw new AskfirstError("not_found", "Nobody in this tenant's directory has that address.");
}
