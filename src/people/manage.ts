import type { z } from "zod";
import { requireAdmin, requirePerson } from "../actions/access.ts";
import type { Context } from "../actions/context.ts";
import { AskfirstError } from "../fault.ts";
import type { personInput, preferencesInput } from "./inputs.ts";
import { revokeAllOf } from "./issue.ts";
import { findPerson, normalName, type Person } from "./person.ts";

export function addPerson(context: Context, input: z.output<typeof personInput>): Person {
  const { draft, actor } = context;
  requireAdmin(actor);
  const email = normalName(input.email);
  const known = draft.personByEmail(email);
  const person: Person = {
    ...known,
    ...input,
    id: known?.id ?? context.newId("per"),
    tenant: actor.tenant,
    email,
    roles: [...new Set(input.roles)],
    removed: undefined,
  };
  const event = known && !known.removed ? "person.changed" : "person.added";
  draft.putPerson(person, { event, actor, details: { person: person.id, ...input, email } });
  return person;
}

/** Takes effect at once: their credentials end, and their votes stop counting. */
export function removePerson(context: Context, email: string): void {
  const { draft, actor } = context;
  requireAdmin(actor);
  const person = findPerson(draft, email);
  const details = { person: person.id, email: person.email };
  draft.putPerson(
    { ...person, roles: [], removed: true },
    { event: "person.removed", actor, details },
  );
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
