import type { Disclosure } from "../../audit/export-line.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { listedBy } from "../../messages/listed-subjects.ts";
import type { Policy } from "../../policy/policy.ts";
import { isShared, mayNameTenants } from "../../policy/tenant-view.ts";
import type { StoredEntry } from "../../store/audit-log.ts";
import type { Policies } from "../../store/policies.ts";
import { namesAnAddress, proseOf } from "./evidence-others.ts";

/** The members that hold only the gate's and the policy's own words. Any other may be personal. */
const IMPERSONAL = new Set(
  `after answerBy backupAt by cause channel channels code command covers credential drill effect
   entries flaw freeze hold holds key kind late measured ms name notices on outcome pack person
   personal policy previous recheckMs revision role roles seats source tools until upTo url way
   what kid use agent actions observed since shared
   passkey publicKey site digest at assertion`.split(/\s+/),
);
const IMPERSONAL_IN_REASON = ["code", "verdict", "class", "risk", "budget", "currency", "after"];

export interface Audience {
  /** They asked for personal data. */
  personal: boolean;
  /** They read for one tenant, and not for the whole store. */
  oneTenant: boolean;
}

export function wholeOf({ payload, salt }: StoredEntry): Disclosure {
  return payload === null || salt === null ? "erased" : { payload, salt };
}

export function namesSomeone(policy: Policy): boolean {
  return listedBy(policy).length > 0 || namesAnAddress(proseOf(policy));
}

export function isImpersonalReason(reason: unknown): boolean {
  return (
    isJsonObject(reason) && Object.keys(reason).every((key) => IMPERSONAL_IN_REASON.includes(key))
  );
}

/** A payload is shown whole or not at all, since one commitment covers it. */
export async function disclosureOf(
  policies: Policies,
  entry: StoredEntry,
  { personal, oneTenant }: Audience,
): Promise<Disclosure> {
  const whole = wholeOf(entry);
  if (typeof whole === "string" || (personal && !oneTenant)) return whole;
  const { document, reason, ...rest } = saidIn(whole.payload);
  const policy = document === undefined ? undefined : await policies.read(String(rest.policy));
  const isOfOthers = policy ? isShared(policy, entry.tenant) : quotesTenants(reason, entry.tenant);
  if (oneTenant && isOfOthers) return "withheld";
  if (personal) return whole;
  const isImpersonal =
    !entry.actor?.startsWith("per_") &&
    !entry.actor?.startsWith("slk_") &&
    !entry.event.match(/^action\.(?:details|edited)$/) &&
    Object.keys(rest).every((key) => IMPERSONAL.has(key)) &&
    (reason === undefined || isImpersonalReason(reason)) &&
    !(policy && namesSomeone(policy));
  return isImpersonal ? whole : "withheld";
}

function quotesTenants(reason: Json | undefined, tenant: string): boolean {
  const condition = isJsonObject(reason) ? reason.condition : undefined;
  return typeof condition === "string" && mayNameTenants(condition, tenant);
}

/** The entry of a tampered log must still come out, for the verifier to name. */
function saidIn(payload: string): JsonObject {
  try {
    const said = JSON.parse(payload);
    return isJsonObject(said) ? said : { said };
  } catch {
    return { payload };
  }
}
