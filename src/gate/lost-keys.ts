import { existsSync } from "node:fs";
import { join } from "node:path";
import { kidsIn, replaceLostKeys } from "../files/keyring.ts";
import { keyUses } from "../grants/signing-key.ts";
import type { Place } from "../store/copy-source.ts";
import { openDatabase, sqliteFile } from "../store/open.ts";
import { bindToKeys } from "../store/settings.ts";
import { type KnownKey, readKnownKeys, rememberKey } from "../store/signing-keys.ts";

export function hasStore({ data, database }: Place): boolean {
  return database !== undefined || existsSync(sqliteFile(data));
}

/**
 * Lets a store start whose signing keys cannot all be found. The lost ones are revoked, and a key
 * that had been retired does not sign again in their place.
 */
export async function giveUpLostKeys(place: Place): Promise<{ lost: KnownKey[]; made: string[] }> {
  const folder = join(place.data, "keys");
  const before = kidsIn(folder);
  const made = () => kidsIn(folder).filter((kid) => !before.includes(kid));
  if (!hasStore(place)) {
    // A restore needs a whole folder before there is a store.
    replaceLostKeys(folder, []);
    return { lost: [], made: made() };
  }
  const database = await openDatabase(place.data, place.database);
  try {
    await bindToKeys(database, replaceLostKeys(folder, []).fingerprint);
    const known = await readKnownKeys(database);
    const lost = known.filter(({ kid, revoked }) => !revoked && !before.includes(kid));
    const revoked = [...lost, ...known.filter((key) => key.revoked)];
    const keyring = replaceLostKeys(
      folder,
      revoked.map(({ kid }) => kid),
    );
    for (const use of keyUses.filter((each) => lost.some(({ purpose }) => purpose === each))) {
      const active = keyring.list().findLast((key) => key.use === use);
      if (active && before.includes(active.kid)) keyring.rotate(use);
    }
    for (const key of lost) await rememberKey(database, { ...key, revoked: 1 });
    return { lost, made: made() };
  } finally {
    await database.close();
  }
}
