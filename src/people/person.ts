import { domainToASCII, domainToUnicode } from "node:url";
import addresses from "email-addresses";
import type { Locale } from "../policy/locale.ts";
import { normalForm } from "../policy/target.ts";
import type { Channel, PersonActor } from "./actor.ts";
import type { Passkey } from "./passkey.ts";

export interface Person {
  id: string;
  tenant: string;
  /** In normal form. */
  email: string;
  roles: string[];
  locale?: Locale | undefined;
  timeZone?: string | undefined;
  /** They get no notifications, but may still decide. */
  away?: boolean | undefined;
  /** The row outlives a removal, so that someone who is added again is still the same voter. */
  removed?: boolean | undefined;
}

/** A person as the store keeps them. */
export interface PersonRecord extends Person {
  /** Whether they have signed in, and if only by an admin's invitation. Unknown in a 0.1.0 row. */
  signIn?: "never" | "invited" | "own" | undefined;
  /** When the identity provider, or the owner of the data folder, last vouched for them. */
  confirmedAt?: number | undefined;
  /** Absent until they enrol one. */
  passkeys?: Passkey[] | undefined;
}

export function personView(record: PersonRecord): Person {
  const { signIn: _signIn, confirmedAt: _confirmedAt, passkeys: _passkeys, ...person } = record;
  return person;
}

/**
 * How a person is named for comparison: the address without a display name, in normal form, and
 * with a domain in punycode spelt out.
 */
export function normalName(text: string): string {
  const name = withoutDisplayName(normalForm(text));
  return name.includes("xn--") ? name.replace(/(?<=@)[a-z\d.-]+$/, speltOut) : name;
}

/** Not if that, once folded, would name another domain, as ß does when it becomes ss. */
function speltOut(domain: string): string {
  const spelt = normalForm(domainToUnicode(domain));
  return domainToASCII(spelt) === domain ? spelt : domain;
}

function withoutDisplayName(name: string): string {
  if (!name.includes("<")) return name;
  const parsed = addresses.parseOneAddress({ input: name, rfc6532: true });
  return parsed?.type === "mailbox" ? parsed.address : name;
}

export function actorOf(person: Person, channel: Channel): PersonActor {
  const { id, tenant, email, roles, locale, timeZone } = person;
  return { kind: "person", id, tenant, name: email, roles, channel, locale, timeZone };
}
