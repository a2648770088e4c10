import { isIP } from "node:net";
import { badAssertion, isFresh, type Use } from "../../actions/directory/passkeys.ts";
import { checkAssertion } from "../../audit/assertion.ts";
import { AskfirstError } from "../../fault.ts";
import { sha256 } from "../../grants/digest.ts";
import type { Challenge } from "../../operations/console-replies.ts";
import type { Answer } from "../../people/passkey.ts";
import type { PersonRecord } from "../../people/person.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Core } from "../core.ts";

export const NO_SITE =
  "Passkeys need ASKFIRST_PUBLIC_URL to be an https:// address with a host name.";

export function usesPasskeys({ tools }: Policy): boolean {
  return [...tools.values()].some(({ routing, tenantRouting, rules }) =>
    [routing, ...tenantRouting.values(), ...rules.map((rule) => rule.routing)].some(
      ({ passkey }) => passkey,
    ),
  );
}

/** Where passkeys work. A browser takes no IP address, so loopback goes by its name. */
export function passkeySite({ publicUrl }: Core): string | undefined {
  if (publicUrl === undefined) return undefined;
  const url = new URL(publicUrl);
  if (["127.0.0.1", "[::1]"].includes(url.hostname)) url.hostname = "localhost";
  const isSecure = url.protocol === "https:" || /(?:^|\.)localhost$/.test(url.hostname);
  return isSecure && !isIP(url.hostname.replace(/[[\]]/g, "")) ? url.origin : undefined;
}

export function requireSite(core: Core): string {
  const site = passkeySite(core);
  if (site) return site;
  throw new AskfirstError("invalid_request", NO_SITE);
}

/** Only the gate can make it, and any node can make it again, so none is stored. */
export function secretChallenge(core: Core, purpose: string, at: number, person = ""): string {
  return sha256(core.keyring.keyedHash(JSON.stringify(["passkey", purpose, at, person])));
}

/** With no person, the browser offers whichever passkey it has for this site. */
export function challengeFor(
  core: Core,
  at: number,
  text: string,
  person?: PersonRecord,
): Challenge {
  const passkeys = person?.passkeys?.map(({ passkey }) => passkey) ?? [];
  return { at, challenge: text, host: new URL(requireSite(core)).hostname, passkeys };
}

export async function checkAnswer(
  core: Core,
  person: PersonRecord | undefined,
  { at, assertion }: Answer,
  challenge: string,
): Promise<Use> {
  const key = person?.passkeys?.find(({ passkey }) => passkey === assertion.id);
  if (!key || !isFresh(at, core.now())) throw badAssertion();
  const counter = await checkAssertion(key, assertion, challenge);
  if (counter === undefined) throw badAssertion();
  return { passkey: key.passkey, at, counter };
}
