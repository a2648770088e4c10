import { join } from "node:path";
import type { AuditEvent } from "../actions/event.ts";
import { AskfirstError, messageOf } from "../fault.ts";
import type { Place } from "../files/data-folder.ts";
import { hasStore } from "../files/data-folder.ts";
import { kidsIn, replaceLostKeys } from "../files/keyring.ts";
import { keyUses } from "../grants/signing-key.ts";
import { openDatabase } from "../store/open.ts";
import { bindToKeys } from "../store/settings.ts";
import { type KnownKey, readKnownKeys, rememberKey, rememberKeys } from "../store/signing-keys.ts";
import { noteEverywhere } from "./closed-store.ts";
import type { Core } from "./core.ts";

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

/** The keys are files, so no transaction covers both. A leaked key must go even if the log fails. */
export async function noteKeyChange(
  core: Core,
  event: AuditEvent,
  kid: string,
  purpose?: string,
): Promise<void> {
  const use = purpose ?? core.keyring.list().find((key) => key.kid === kid)?.use;
  await rememberKeys(core.database, core.keyring)
    .then(() => noteEverywhere(core, event, { kid, use }))
    .catch((cause) => {
      const message = `The keys were changed, but not every log says so: ${messageOf(cause)}`;
      throw new AskfirstError("store_unavailable", message, { cause });
    });
}
