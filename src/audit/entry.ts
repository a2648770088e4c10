import { saltedDigest, sha256 } from "../grants/digest.ts";
import { canonical } from "../json/canonical.ts";
import type { JsonObject } from "../json/value.ts";

/** Starts every hashed array, so that a later format can never be mistaken for this one. */
const FORMAT = "askfirst-audit-1";

/** The part of the log that is never erased. It holds no personal data. */
export interface AuditEntry {
  tenant: string;
  /** 1 for a tenant's first entry, with no gaps after it. */
  seq: number;
  /** Epoch milliseconds. */
  at: number;
  event: string;
  /** An opaque id. */
  action: string | null;
  /** An opaque id. */
  actor: string | null;
  /** A salted hash of the action's row after the event, and on its first entry a `CallLabel`. */
  seal: string | null;
  /** A salted hash of the payload. */
  commitment: string;
  prev: string;
  hash: string;
}

export interface ChainHead {
  seq: number;
  hash: string;
}

export type EntryFields = Pick<AuditEntry, "tenant" | "at" | "event" | "action" | "actor" | "seal">;

export function emptyHead(tenant: string): ChainHead {
  return { seq: 0, hash: sha256(JSON.stringify([FORMAT, tenant])) };
}

/** The text to store and commit to. It is canonical, so re-saving an export cannot change it. */
export function payloadText(payload: JsonObject): string {
  return canonical(payload);
}

/** `payload` must come from `payloadText`, and `salt` must be fresh, as from `randomToken`. */
export function appendEntry(
  head: ChainHead,
  fields: EntryFields,
  payload: string,
  salt: string,
): AuditEntry {
  const entry = {
    tenant: fields.tenant,
    seq: head.seq + 1,
    at: fields.at,
    event: fields.event,
    action: fields.action,
    actor: fields.actor,
    seal: fields.seal,
    commitment: saltedDigest(salt, payload),
    prev: head.hash,
    hash: "",
  };
  entry.hash = entryHash(entry);
  return entry;
}

/** For an array of scalars, JSON.stringify already gives the RFC 8785 form. */
export function entryHash(entry: Omit<AuditEntry, "hash">): string {
  const { tenant, seq, at, event, action, actor, seal, commitment, prev } = entry;
  return sha256(
    JSON.stringify([FORMAT, tenant, seq, at, event, action, actor, seal, commitment, prev]),
  );
}

export function opensCommitment(entry: AuditEntry, payload: string, salt: string): boolean {
  // The first brace is the boundary, or the start of a payload could be hidden in its salt.
  const isDivided = payload.startsWith("{") && !salt.includes("{");
  return isDivided && saltedDigest(salt, payload) === entry.commitment;
}
