import { AskfirstError } from "../../../src/fault.ts";
import type { Challenge } from "../../../src/operations/console-replies.ts";
import { call } from "./server.ts";

const ALGORITHMS = { EdDSA: -8, ES256: -7, RS256: -257 };

const named = (ids: readonly string[]) => ids.map((id) => ({ id, type: "public-key" as const }));

/** A browser does not say whether the person declined, or has no such passkey here. */
function declined(): never {
  throw new AskfirstError("passkey_refused", "");
}

export async function answer({ at, challenge, host, passkeys }: Challenge) {
  const { startAuthentication } = await import("@simplewebauthn/browser");
  const assertion = await startAuthentication({
    optionsJSON: {
      challenge,
      rpId: host,
      allowCredentials: named(passkeys),
      userVerification: "required",
    },
  }).catch(declined);
  return { at, assertion };
}

export async function enrol(email: string, withProof: boolean) {
  const { startRegistration } = await import("@simplewebauthn/browser");
  const asked = await call("enrolmentChallenge");
  const proof = withProof ? await answer(asked) : undefined;
  const created = await startRegistration({
    optionsJSON: {
      challenge: asked.challenge,
      rp: { id: asked.host, name: "askfirst" },
      user: { id: asked.user, name: email, displayName: email },
      pubKeyCredParams: Object.values(ALGORITHMS).map((alg) => ({ alg, type: "public-key" })),
      excludeCredentials: named(asked.passkeys),
      authenticatorSelection: { residentKey: "required", userVerification: "required" },
    },
  }).catch(declined);
  return call("enrolPasskey", { at: asked.at, created, proof });
}
