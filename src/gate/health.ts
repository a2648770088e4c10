import { AskfirstError, messageOf } from "../fault.ts";
import { readLockout, refuseLockedOut } from "../store/lockout.ts";
import { refuseNewer } from "../store/migrate.ts";
import { probeWrite } from "../store/probe.ts";
import { readSetting } from "../store/settings.ts";
import type { Core } from "./core.ts";

/** Throws unless this process could decide a call now. */
export async function requireReady(core: Core): Promise<void> {
  const { database } = core;
  refuseNewer((await readSetting(database, "version")) ?? 0);
  refuseLockedOut(await readLockout(database));
  await database.check();
  await core.continuity?.check();
  await core.policy();
  core.keyring.signingKey("grant");
  // A node that is not ready gets no writes, so it must find out by itself that they work again.
  await core.ifWritesFailed(() =>
    probeWrite(database).catch((error) => {
      if (!(error instanceof AskfirstError)) throw error;
      if (error.code === "store_full") {
        throw new AskfirstError("store_full", `The disk that holds ${database.location} is full.`);
      }
      if (database.dialect === "postgres") throw error;
      const message = `Cannot write to ${database.location}. ${messageOf(error)}`;
      throw new AskfirstError("store_unavailable", message);
    }),
  );
}
