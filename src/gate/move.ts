import { markAsPostgres } from "../files/data-folder.ts";
import { HeadFiles } from "../files/heads.ts";
import type { Keyring } from "../grants/keyring.ts";
import { copyStore, requireEmpty, storeTables } from "../store/copy.ts";
import type { Database } from "../store/database.ts";
import {
  changeLockout,
  type Lockout,
  newLockout,
  readLockout,
  refuseLockedOut,
} from "../store/lockout.ts";
import { openDatabase } from "../store/open.ts";
import {
  existingKeys,
  noteEverywhere,
  openClosed,
  requireOwnKeys,
  requireSound,
} from "./closed-store.ts";
import { adoptHeads, Continuity } from "./continuity.ts";
import { sealStoredSecrets } from "./seal-stored.ts";
import { Upkeep } from "./upkeep.ts";

/**
 * Moves the SQLite store in `data` to an empty PostgreSQL one. The source is closed before the
 * first row is read and the target opens last, so wherever this is cut off, at most one of them
 * takes writes, and running it again goes on from there.
 */
export async function moveStore(data: string, url: string): Promise<void> {
  const keyring = existingKeys(data);
  const source = await openDatabase(data);
  let target: Database | undefined;
  try {
    await requireOwnKeys(source, keyring);
    target = await openDatabase(data, url);
    const [left, arrived] = [await readLockout(source), await readLockout(target)];
    // An earlier run may have done everything but open the target.
    if (left?.why === "moved" && left.id === arrived?.id) {
      return await openTarget({ data, source, target, keyring }, arrived);
    }
    if (left?.why !== "moving") refuseLockedOut(left);
    await new Continuity(source, data, new Upkeep()).start();
    await requireEmpty(target, await storeTables());
    await handOver({ data, source, target, keyring }, left);
  } finally {
    await Promise.all([source.close(), target?.close()]);
  }
}

interface Move {
  data: string;
  source: Database;
  target: Database;
  keyring: Keyring;
}

async function handOver(move: Move, left: Lockout | undefined): Promise<void> {
  const { data, source, target, keyring } = move;
  const moving = newLockout("moving", source.now());
  const incomplete: Lockout = { ...moving, why: "incomplete" };
  await changeLockout(source, left, moving);
  try {
    await sealStoredSecrets(openClosed(source, keyring, moving));
    await copyStore({ data }, target, incomplete);
    const core = openClosed(target, keyring, incomplete);
    await requireSound(core, "the copy", source);
    await noteEverywhere(core, "store.moved", { from: "sqlite", to: "postgres" });
  } catch (error) {
    // The target is empty or closed, so the source can go back to work.
    await changeLockout(source, moving, undefined);
    throw error;
  }
  await changeLockout(source, moving, { ...moving, why: "moved" });
  await openTarget(move, incomplete);
}

async function openTarget({ data, source, target }: Move, lockout: Lockout): Promise<void> {
  await markAsPostgres(data);
  await adoptHeads(data, target);
  new HeadFiles(data, source.place).forget();
  await changeLockout(target, lockout, undefined);
}
