import { AskfirstError } from "../fault.ts";
import type { PersonalCredential } from "./credential.ts";
import type { PersonRecord } from "./person.ts";

/** An identity provider decides who of this tenant may act. Every process on the store obeys it. */
export interface Provider {
  tenant: string;
  /** How long its word for a person holds. */
  recheckMs: number;
}

/** The actor by which its groups change the directory. */
export const PROVIDER_ID = "oidc";

/** Another node's clock may be a little ahead. */
const CLOCK_MARGIN_MS = 60_000;

export function providerOf(setting: Provider | null | undefined, tenant: string) {
  return setting?.tenant === tenant ? setting : undefined;
}

export function isConfirmed(person: PersonRecord, provider: Provider | undefined, now: number) {
  if (!provider) return true;
  const age = now - (person.confirmedAt ?? -Infinity);
  return age > -CLOCK_MARGIN_MS && age < provider.recheckMs;
}

/** Where a provider decides, only it and the owner of the data folder let someone into the console. */
export function opensConsole({ origin }: PersonalCredential, provider: Provider | undefined) {
  return !provider || origin === "provider" || origin === "owner";
}

/** The admin who made an invitation may have kept it. One for oneself follows a sign-in of one's own. */
export function mayBeAnAdmins({ kind, origin }: PersonalCredential, person: PersonRecord): boolean {
  return kind !== "token" && (origin ?? "invitation") === "invitation" && person.signIn !== "own";
}

export function unconfirmed(): AskfirstError {
  const message =
    "Your identity provider must confirm your roles again. Sign in to the console, then retry.";
  return new AskfirstError("unauthorized", message);
}
