import { createHash, generateKeyPairSync, randomBytes, sign } from "node:crypto";
import { isoCBOR } from "@simplewebauthn/server/helpers";

const digest = (data) => createHash("sha256").update(data).digest();
const text = (bytes) => Buffer.from(bytes).toString("base64url");
const [PRESENT, VERIFIED, ATTESTED] = [0x01, 0x04, 0x40];

/** One passkey in software, which keeps no count, as synced ones do not. */
export function newAuthenticator(site) {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const id = randomBytes(16);
  let userHandle = "";
  const clientData = (type, challenge, origin) =>
    Buffer.from(JSON.stringify({ type: `webauthn.${type}`, challenge, origin }));
  const data = (host, flags) => Buffer.concat([digest(host), Buffer.from([flags, 0, 0, 0, 0])]);
  return {
    id: text(id),
    create({ at, challenge, host, user }) {
      userHandle = user;
      const { x, y } = publicKey.export({ format: "jwk" });
      const point = [x, y].map((each) => new Uint8Array(Buffer.from(each, "base64url")));
      const cose = new Map([
        [1, 2],
        [3, -7],
        [-1, 1],
        [-2, point[0]],
        [-3, point[1]],
      ]);
      const authData = Buffer.concat([
        data(host, PRESENT | VERIFIED | ATTESTED),
        Buffer.alloc(16),
        Buffer.from([0, id.length]),
        id,
        isoCBOR.encode(cose),
      ]);
      const attestation = { fmt: "none", attStmt: new Map(), authData: new Uint8Array(authData) };
      const response = {
        clientDataJSON: text(clientData("create", challenge, site)),
        attestationObject: text(isoCBOR.encode(new Map(Object.entries(attestation)))),
      };
      return { at, created: { id: text(id), response } };
    },
    answer({ at, challenge, host }, { origin = site, verified = true } = {}) {
      const client = clientData("get", challenge, origin);
      const authData = data(host, PRESENT | (verified ? VERIFIED : 0));
      const response = {
        clientDataJSON: text(client),
        authenticatorData: text(authData),
        signature: text(sign("sha256", Buffer.concat([authData, digest(client)]), privateKey)),
        userHandle,
      };
      return { at, assertion: { id: text(id), response } };
    },
  };
}
