import { hash } from "node:crypto";
import type { KeyRole } from "./actor.ts";

interface Issued {
  id: string;
  tenant: string;
  /** The secret itself is never stored. */
  digest: string;
  createdAt: number;
  expiresAt?: number | undefined;
  revokedAt?: number | undefined;
}

export interface Key extends Issued {
  kind: "key";
  name: string;
  roles: KeyRole[];
  tools?: string[] | undefined;
  /** The ids of the people who made it, themselves or through other keys, and so may hold it. */
  madeBy?: string[] | undefined;
}

/** A `token` is for the API and the CLI. A `link` is traded once for a console `session`. */
export interface PersonalCredential extends Issued {
  kind: "token" | "link" | "session";
  person: string;
  /**
   * Who stands behind it: the owner of the data folder, an admin's invitation, a message to the
   * person's own mailbox or Slack account, the identity provider, or their passkey. A session has
   * its link's.
   */
  origin?: "owner" | "invitation" | "message" | "provider" | "passkey" | undefined;
}

export type Credential = Key | PersonalCredential;

/** Secrets are 256 random bits, so a fast hash is enough. */
export function digestOf(secret: string): string {
  return hash("sha256", secret, "base64url");
}

export function isLive(credential: Credential, now: number): boolean {
  return credential.revokedAt === undefined && now < (credential.expiresAt ?? Infinity);
}
