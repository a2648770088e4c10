import { forgetRun } from "../actions/origins.ts";
import { doubtRestored, endCredential, freezeRestored } from "../actions/restore.ts";
import { isOpen, states } from "../actions/state.ts";
import type { ChainReport } from "../audit/verify.ts";
import type { Place } from "../files/data-folder.ts";
import { HeadFiles } from "../files/heads.ts";
import { isoTime } from "../messages/view.ts";
import { operator } from "../people/actor.ts";
import { readTenants } from "../store/audit-log.ts";
import { idsInState, idsOfCredentials, withBackup, writeBackup } from "../store/backup.ts";
import { copyStore, requireEmpty, storeTables } from "../store/copy.ts";
import type { Database } from "../store/database.ts";
import { rewriteActions } from "../store/erasure.ts";
import { changeLockout, newLockout, readLockout, refuseLockedOut } from "../store/lockout.ts";
import { openDatabase } from "../store/open.ts";
import { readRemembered } from "../store/run-memory.ts";
import { readSetting, writeSetting } from "../store/settings.ts";
import { readKnownKeys, requireKnownKeys } from "../store/signing-keys.ts";
import { existingKeys, openClosed, requireOwnKeys, requireSound } from "./closed-store.ts";
import { adoptHeads } from "./continuity.ts";
import type { Core } from "./core.ts";
import { sealStoredSecrets } from "./seal-stored.ts";
import { type Repeated, repeatWithdrawals } from "./withdrawals.ts";

export interface Restored {
  /** When the backup was taken, if it was one of ours. */
  backupAt: string | undefined;
  /** Every tenant, now frozen, with how many of its actions may have run already. */
  tenants: { tenant: string; unknown: number }[];
  /** How many keys, tokens, sessions and links were ended. Any might have been revoked since. */
  credentials: number;
  /** What was done since the backup, by the data folder's word, and has been done again. */
  repeated: Repeated;
}

/** Writes a backup while the store is in use, and says whether the log in it verifies. */
export async function backUp(place: Place, file: string): Promise<ChainReport> {
  const keyring = existingKeys(place.data);
  const source = await openDatabase(place.data, place.database);
  try {
    refuseLockedOut(await readLockout(source));
    // These are the keys that the operator is told to keep.
    await requireOwnKeys(source, keyring);
    requireKnownKeys(await readKnownKeys(source), keyring);
    const lockout = newLockout("backup", source.now());
    await sealStoredSecrets(openClosed(source, keyring, lockout));
    return await writeBackup(place, file, lockout, (copy) =>
      openClosed(copy, keyring, lockout).audit.verify(),
    );
  } finally {
    await source.close();
  }
}

/** Fills an empty store from a backup. The store opens only once all of it is there and verifies. */
export async function restore(file: string, place: Place): Promise<Restored> {
  const keyring = existingKeys(place.data);
  return withBackup(file, place.data, async (backup) => {
    await requireOwnKeys(backup.database, keyring);
    const target = await openDatabase(place.data, place.database);
    try {
      await requireEmpty(target, await storeTables());
      const staged = openClosed(backup.database, keyring, backup.lockout, () => target.now());
      await requireSound(staged, "the backup");
      const restored = await putInDoubt(staged, place.data, isoTime(backup.lockout.at));
      await markRestored(backup.database, target, place.data);

      const lockout = newLockout("incomplete", target.now());
      await copyStore(backup.place, target, lockout);
      await requireSound(openClosed(target, keyring, lockout), "the copy", backup.database);
      await adoptHeads(place.data, target);
      await changeLockout(target, lockout, undefined);
      return restored;
    } finally {
      await target.close();
    }
  });
}

/** For a store that was put back by other means: a dump, a disk snapshot, a replica that lagged. */
export async function restoreInPlace(place: Place): Promise<Restored> {
  const keyring = existingKeys(place.data);
  const database = await openDatabase(place.data, place.database);
  try {
    const before = await readLockout(database);
    if (before && !["restoring", "backup", "behind"].includes(before.why)) refuseLockedOut(before);
    await requireOwnKeys(database, keyring);
    const lockout = newLockout("restoring", database.now());
    const core = openClosed(database, keyring, lockout);
    // First, because saving an altered action would seal the alteration into the log.
    await requireSound(core, "the store");
    await changeLockout(database, before, lockout);
    const restored = await putInDoubt(core, place.data, undefined);
    if (restored.repeated.erased > 0) await rewriteActions(database);
    await markRestored(database, database, place.data);
    await adoptHeads(place.data, database);
    await changeLockout(database, lockout, undefined);
    return restored;
  } finally {
    await database.close();
  }
}

/** Tells every node that the heads which it remembers of `target` are from before a restore. */
async function markRestored(restored: Database, target: Database, data: string): Promise<void> {
  const earlier = new HeadFiles(data, target.place).read().map((head) => head.restoredAt);
  const last = earlier.reduce(
    (a, b) => Math.max(a, b),
    (await readSetting(restored, "restoredAt")) ?? 0,
  );
  await writeSetting(restored, "restoredAt", Math.max(Math.floor(target.now()), last + 1));
}

async function putInDoubt(
  core: Core,
  data: string,
  backupAt: string | undefined,
): Promise<Restored> {
  const { database } = core;
  const tenants: Restored["tenants"] = [];
  const repeated = { erased: 0, people: 0 };
  let credentials = 0;
  await sealStoredSecrets(core);
  for (const tenant of await readTenants(database)) {
    const command = { actor: operator(tenant, "cli"), name: "restore" };
    await core.write({ ...command, run: (context) => freezeRestored(context, backupAt) });
    // A run may since have read what makes it untrusted.
    const forget = (run: string) =>
      core.write({ ...command, run: (context) => forgetRun(context, run) });
    await Promise.all((await readRemembered(database, tenant)).map(forget));
    const doubt = (id: string) =>
      core.write({ ...command, action: id, run: (context) => doubtRestored(context, id) });
    let unknown = 0;
    for (const state of states.filter(isOpen)) {
      for await (const ids of idsInState(database, tenant, state)) {
        const actions = await Promise.all(ids.map(doubt));
        unknown += actions.filter((action) => action?.state === "unknown").length;
      }
    }
    tenants.push({ tenant, unknown });
    const end = (id: string) =>
      core.write({ ...command, run: (context) => endCredential(context, id) });
    for await (const ids of idsOfCredentials(database, tenant)) {
      credentials += (await Promise.all(ids.map(end))).filter(Boolean).length;
    }
    const { erased, people } = await repeatWithdrawals(core, data, tenant);
    repeated.erased += erased;
    repeated.people += people;
  }
  return { backupAt, tenants, credentials, repeated };
}
