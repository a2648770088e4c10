import type { z } from "zod";
import { requireAdmin } from "../../actions/access.ts";
import type { ChangeKind } from "../../actions/changes/kind.ts";
import { requestChange } from "../../actions/changes/request.ts";
import type { Context } from "../../actions/context.ts";
import { addPerson, changePerson } from "../../actions/directory/manage.ts";
import type { ActionRecord } from "../../actions/record.ts";
import type { personChange, personInput } from "../../people/inputs.ts";
import { normalName, type PersonRecord } from "../../people/person.ts";
import { PROVIDER_ID } from "../../people/sign-in.ts";
import { mentionsRole } from "../../policy/read/administration.ts";

type Input = z.output<typeof personInput>;

/** The person as they are now, and the change that waits if there is one. */
export interface Enrolled {
  person: PersonRecord;
  pending?: ActionRecord | undefined;
}

export const personKind: ChangeKind<Input, PersonRecord> = {
  name: "person",
  basis({ draft }, { email }) {
    const known = draft.personByEmail(email);
    return known && [known.id, known.removed, known.roles.toSorted()];
  },
  apply(context, { email, ...rest }) {
    const known = context.draft.personByEmail(email);
    return known && !known.removed
      ? changePerson(context, email, rest)
      : addPerson(context, { email, ...rest });
  },
};

/** Any role may be given a seat later by a policy that is otherwise tighter, so all but one count. */
function gainsOf(context: Context, had: readonly string[], roles: readonly string[]): string[] {
  if (!context.administration()) return [];
  const isHarmless = (role: string) => role === "auditor" && !mentionsRole(context.policy(), role);
  return [...new Set(roles)].filter((role) => !had.includes(role) && !isHarmless(role));
}

function ask(context: Context, data: Input, now: PersonRecord, gains: string[]): Enrolled {
  const { email } = data;
  const shown = { email, gains, has: now.roles };
  // The gate cannot see who put them in a provider's group.
  const request = { data, shown, about: email, anonymous: context.actor.id === PROVIDER_ID };
  const { made, pending } = requestChange(context, personKind, request);
  return { person: made ?? now, pending };
}

export function requestPerson(context: Context, input: Input): Enrolled {
  const { draft, actor } = context;
  requireAdmin(actor);
  const email = normalName(input.email);
  const known = draft.personByEmail(email);
  const gains = gainsOf(context, [], input.roles);
  // A removal outlasts a provider's groups, so taking it back gives roles even if it names none.
  const waits = known ? known.removed && context.administration() : gains.length > 0;
  if (!waits) return { person: addPerson(context, input) };
  const absent = { id: known?.id ?? "", tenant: actor.tenant, email, roles: [] };
  return ask(context, { ...input, email }, absent, gains);
}

/** What the change takes away goes at once, and only what it gives waits. */
export function requestRoles(
  context: Context,
  email: string,
  change: z.output<typeof personChange>,
): Enrolled {
  const { roles } = change;
  const had = context.draft.personByEmail(normalName(email))?.roles ?? [];
  const gains = gainsOf(context, had, roles ?? []);
  if (!roles || gains.length === 0) return { person: changePerson(context, email, change) };
  const kept = roles.filter((role) => !gains.includes(role));
  const person = changePerson(context, email, { ...change, roles: kept });
  return ask(context, { email: person.email, roles }, person, gains);
}
