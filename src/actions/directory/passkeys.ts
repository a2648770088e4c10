import { AskfirstError } from "../../fault.ts";
import { isOperator, system } from "../../people/actor.ts";
import { CHALLENGE_MS, MOST_PASSKEYS, type PublicPasskey } from "../../people/passkey.ts";
import type { PersonRecord } from "../../people/person.ts";
import { findPerson, requirePerson } from "../access.ts";
import type { Context } from "../context.ts";

/** An assertion whose signature the gate has checked. */
export interface Use {
  passkey: string;
  /** When its challenge was issued. */
  at: number;
  counter: number;
}

export function badAssertion(): AskfirstError {
  const message = "The passkey's answer is too old, was used already, or is for something else.";
  return new AskfirstError("passkey_refused", message);
}

/** Another node may have issued it, by a clock that is a little ahead. */
export function isFresh(at: number, now: number): boolean {
  return now - at < CHALLENGE_MS && at - now < 60_000;
}

/** The person after that use. It is refused if it is stale or repeated, or the passkey is gone. */
export function afterUse({ draft, now }: Context, id: string, use: Use): PersonRecord {
  const person = draft.person(id);
  const key = person?.passkeys?.find(({ passkey }) => passkey === use.passkey);
  if (!person || !key || !isFresh(use.at, now) || key.spent.includes(use.at)) throw badAssertion();
  // An authenticator that keeps no count always says 0.
  if (key.counter > 0 && use.counter <= key.counter) throw badAssertion();
  const spent = [...key.spent.filter((at) => now - at < CHALLENGE_MS), use.at];
  const used = { ...key, counter: use.counter, spent };
  return { ...person, passkeys: person.passkeys?.map((each) => (each === key ? used : each)) };
}

export function requireRoom({ passkeys = [] }: PersonRecord): void {
  if (passkeys.length < MOST_PASSKEYS) return;
  throw new AskfirstError("invalid_request", `A person may have ${MOST_PASSKEYS} passkeys.`);
}

/** The caller has established the right to it. The gate is the entry's actor, so it names nobody. */
export function addPasskey(
  { draft, now }: Context,
  person: PersonRecord,
  key: PublicPasskey,
): void {
  const known = person.passkeys ?? [];
  if (known.some(({ passkey }) => passkey === key.passkey)) return;
  requireRoom(person);
  draft.putPerson(
    { ...person, passkeys: [...known, { ...key, createdAt: now, counter: 0, spent: [] }] },
    {
      event: "passkey.enrolled",
      actor: system(person.tenant),
      details: { person: person.id, ...key },
    },
  );
}

/** Drops those that match. An empty list remains, so that the next is not taken for a first one. */
export function dropPasskeys(
  { draft }: Context,
  person: PersonRecord,
  matches: (passkey: string) => boolean = () => true,
): PersonRecord {
  let left = person;
  for (const { passkey } of person.passkeys?.filter((key) => matches(key.passkey)) ?? []) {
    left = { ...left, passkeys: left.passkeys?.filter((key) => key.passkey !== passkey) };
    const details = { person: person.id, passkey };
    draft.putPerson(left, { event: "passkey.removed", actor: system(person.tenant), details });
  }
  return left;
}

export function removeOwnPasskey(context: Context, id: string): void {
  const person = findPerson(context.draft, requirePerson(context.actor).name);
  dropPasskeys(context, person, (passkey) => passkey === id);
}

/** Leaves the person as if they had never enrolled. */
export function forgetPasskeys(context: Context, person: PersonRecord): PersonRecord {
  if (!person.passkeys) return person;
  const { draft, actor } = context;
  const afresh = { ...dropPasskeys(context, person), passkeys: undefined };
  draft.putPerson(afresh, { event: "passkey.reset", actor, details: { person: person.id } });
  return afresh;
}

export function resetPasskeys(context: Context, email: string): void {
  if (!isOperator(context.actor)) {
    throw new AskfirstError("forbidden", "Only whoever runs the gate can reset passkeys.");
  }
  forgetPasskeys(context, findPerson(context.draft, email));
}
