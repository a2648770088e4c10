import type { z } from "zod";
import { AskfirstError } from "../../fault.ts";
import { isOperator } from "../../people/actor.ts";
import type { personChange, personInput, preferencesInput } from "../../people/inputs.ts";
import { normalName, type Person, type PersonRecord } from "../../people/person.ts";
import { findPerson, requireAdmin, requirePerson } from "../access.ts";
import type { Context } from "../context.ts";
import { endLapsed } from "../standing/end.ts";
import { revokeAllOf } from "./issue.ts";
import { dropPasskeys } from "./passkeys.ts";

export function isSameRoles(one: readonly string[], other: readonly string[]): boolean {
  return one.every((role) => other.includes(role)) && other.every((role) => one.includes(role));
}

export function isLastAdmin({ draft }: Context, person: Person): boolean {
  const isAdmin = ({ roles }: Person) => roles.includes("admin");
  return isAdmin(person) && !draft.people().some((each) => each.id !== person.id && isAdmin(each));
}

export function lastAdmin({ email }: Pick<Person, "email">): AskfirstError {
  const message = `${email} is the only admin. Make someone else an admin first.`;
  return new AskfirstError("last_admin", message);
}

/** Adding someone again with the roles that they have is no fault, so a retry is safe. */
export function addPerson(context: Context, input: z.output<typeof personInput>): PersonRecord {
  const { draft, actor } = context;
  requireAdmin(actor);
  const email = normalName(input.email);
  const known = draft.personByEmail(email);
  const isPresent = known !== undefined && !known.removed;
  if (isPresent && !isSameRoles(known.roles, input.roles)) {
    const has = `${email} is already here, with the roles: ${known.roles.join(", ") || "none"}.`;
    const how = 'To change them, use "askfirst people roles" or changePerson.';
    throw new AskfirstError("person_exists", `${has} ${how}`);
  }
  const person: PersonRecord = {
    ...(known ?? { id: context.newId("per"), signIn: "never" }),
    ...input,
    tenant: actor.tenant,
    email,
    roles: [...new Set(input.roles)],
    removed: undefined,
  };
  const event = isPresent ? "person.changed" : "person.added";
  draft.putPerson(person, { event, actor, details: { person: person.id, ...input, email } });
  return person;
}

export function changePerson(
  context: Context,
  email: string,
  { ifRoles, ...change }: z.output<typeof personChange>,
): PersonRecord {
  const { draft, actor } = context;
  requireAdmin(actor);
  if (draft.personByEmail(normalName(email))?.removed) {
    throw new AskfirstError("person_changed", "This person was removed, so nothing was changed.");
  }
  const known = findPerson(draft, email);
  if (ifRoles && !isSameRoles(known.roles, ifRoles)) {
    const now = known.roles.join(", ") || "none";
    throw new AskfirstError("person_changed", `Their roles have changed meanwhile, to: ${now}.`);
  }
  const roles = [...new Set(change.roles ?? known.roles)];
  if (!roles.includes("admin") && isLastAdmin(context, known)) throw lastAdmin(known);
  const person = { ...known, ...change, roles };
  const details = { person: person.id, ...change, email: person.email };
  draft.putPerson(person, { event: "person.changed", actor, details });
  endLapsed(context);
  return person;
}

/** Takes effect at once: their credentials end, and their votes stop counting. */
export function removePerson(context: Context, email: string): void {
  const { draft, actor } = context;
  requireAdmin(actor);
  const person = findPerson(draft, email);
  // The owner of the data folder must be able to shut anyone out, and can name another admin.
  if (!isOperator(actor) && isLastAdmin(context, person)) throw lastAdmin(person);
  const details = { person: person.id, email: person.email };
  draft.putPerson(
    { ...dropPasskeys(context, person), roles: [], removed: true, confirmedAt: undefined },
    { event: "person.removed", actor, details },
  );
  endLapsed(context);
  revokeAllOf(context, person);
}

export function setPreferences(context: Context, input: z.output<typeof preferencesInput>): Person {
  const { draft, actor } = context;
  const known = draft.person(requirePerson(actor).id);
  if (!known) throw new AskfirstError("not_found", "You are not in the directory.");
  const person = { ...known, ...input };
  draft.putPerson(person, {
    event: "person.changed",
    actor,
    details: { person: person.id, ...input },
  });
  return person;
}
