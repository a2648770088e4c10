import type { Actor } from "../people/actor.ts";
import type { Reader } from "../policy/locale.ts";
import { type Policy, readerOf } from "../policy/policy.ts";

/** A person's own language and time zone, or else the tenant's. */
export function readerFor(actor: Actor, policy: Policy): Reader {
  const tenant = readerOf(policy, actor.tenant);
  if (actor.kind !== "person") return tenant;
  return { locale: actor.locale ?? tenant.locale, timeZone: actor.timeZone ?? tenant.timeZone };
}
