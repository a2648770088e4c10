import { AskfirstError } from "../fault.ts";
import { HOW_TO_REPLACE } from "../files/keyring.ts";
import type { Keyring } from "../grants/keyring.ts";
import { DEFAULT_TENANT } from "../people/actor.ts";
import type { Queries } from "./database.ts";

/** A signing key that some process on this store has had. */
export interface KnownKey {
  kid: string;
  purpose: string;
  revoked: number;
}

const LOGGED = `SELECT event, payload FROM audit WHERE tenant = ? AND payload IS NOT NULL
  AND event IN ('signing-key.rotated', 'signing-key.revoked')`;

export async function readKnownKeys(queries: Queries): Promise<KnownKey[]> {
  const known = await queries.all<KnownKey>("SELECT kid, purpose, revoked FROM signing_keys");
  if (known.length > 0) return known;
  // Until the table is first filled, only the log tells.
  const logged = await queries.all<{ event: string; payload: string }>(LOGGED, [DEFAULT_TENANT]);
  const byKid = new Map<string, KnownKey>();
  for (const { event, payload } of logged) {
    const { kid, use } = JSON.parse(payload);
    const revoked = event === "signing-key.revoked" ? 1 : (byKid.get(kid)?.revoked ?? 0);
    byKid.set(kid, { kid, purpose: use, revoked });
  }
  return [...byKid.values()];
}

/** A folder that lacks the newest key, or a revocation, looks whole by itself. */
export function requireKnownKeys(known: readonly KnownKey[], keyring: Keyring): void {
  const states = new Map(keyring.list().map(({ kid, state }) => [kid, state]));
  for (const { kid, purpose, revoked } of known) {
    const state = states.get(kid);
    const isWhole = revoked ? state === undefined || state === "revoked" : state !== undefined;
    if (isWhole) continue;
    const lacks = revoked ? `the file ${kid}.revoked` : `the ${purpose} key ${kid}`;
    const message = `The keys folder is missing ${lacks}, which this store has had. ${HOW_TO_REPLACE}.`;
    throw new AskfirstError("wrong_keys", message);
  }
}

export async function rememberKey(queries: Queries, key: KnownKey): Promise<void> {
  await queries.all(
    `INSERT INTO signing_keys (kid, purpose, revoked) VALUES (?, ?, ?) ON CONFLICT (kid)
     DO UPDATE SET revoked = excluded.revoked WHERE signing_keys.revoked < excluded.revoked`,
    [key.kid, key.purpose, key.revoked],
  );
}

/** Writes nothing if the store knows them all. */
export async function rememberKeys(queries: Queries, keyring: Keyring): Promise<void> {
  const rows = await queries.all<KnownKey>("SELECT kid, revoked FROM signing_keys");
  const known = new Map(rows.map(({ kid, revoked }) => [kid, revoked]));
  for (const { kid, use, state } of keyring.list()) {
    const revoked = Number(state === "revoked");
    if (revoked > (known.get(kid) ?? -1))
      await rememberKey(queries, { kid, purpose: use, revoked });
  }
}
