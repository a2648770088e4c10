import { generateKeyPairSync, sign } from "node:crypto";
import { saltedDigest } from "../grants/digest.ts";
import { canonical } from "../json/canonical.ts";
import type { Json } from "../json/value.ts";
import type { Forgery } from "./attack.ts";

/** A real grant, made over for other arguments by someone without the gate's key. */
export function forge(grant: string, args: Json, how: Forgery): string {
  const [header = "", payload = "", signature = ""] = grant.split(".");
  const claims = decode(payload);
  const body = encode({ ...claims, digest: saltedDigest(String(claims.salt), canonical(args)) });
  switch (how) {
    case "rewritten":
      return `${header}.${body}.${signature}`;
    case "unsigned":
      return `${encode({ ...decode(header), alg: "none" })}.${body}.`;
    case "own key": {
      const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
      const key = { key: privateKey, dsaEncoding: "ieee-p1363" } as const;
      const own = sign("sha256", Buffer.from(`${header}.${body}`), key);
      return `${header}.${body}.${own.toString("base64url")}`;
    }
  }
}

function decode(part: string): Record<string, unknown> {
  return JSON.parse(Buffer.from(part, "base64url").toString());
}

function encode(part: object): string {
  return Buffer.from(JSON.stringify(part)).toString("base64url");
}
