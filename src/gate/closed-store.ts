import { join, resolve } from "node:path";
import type { Details } from "../actions/draft.ts";
import type { AuditEvent } from "../actions/event.ts";
import type { TenantReport } from "../audit/verify.ts";
import { AskfirstError } from "../fault.ts";
import { IN_MEMORY } from "../files/data-folder.ts";
import { hasKeys, openKeyring } from "../files/keyring.ts";
import type { Keyring } from "../grants/keyring.ts";
import { DEFAULT_TENANT, operator } from "../people/actor.ts";
import { readHeads } from "../store/audit-log.ts";
import type { Database } from "../store/database.ts";
import type { Lockout } from "../store/lockout.ts";
import { readSetting } from "../store/settings.ts";
import { Core } from "./core.ts";

/** Makes no keys: new ones would fit no existing store. */
export function existingKeys(data: string): Keyring {
  const folder = join(data, "keys");
  if (hasKeys(folder)) return openKeyring(folder);
  const message = `There are no keys in ${resolve(folder)}. Put the store's own keys folder there first.`;
  throw new AskfirstError("wrong_keys", message);
}

export async function requireOwnKeys(database: Database, keyring: Keyring): Promise<void> {
  if ((await readSetting(database, "keys")) === keyring.fingerprint) return;
  const message = "That store was made with other keys. Put its own `keys` folder in --data.";
  throw new AskfirstError("wrong_keys", message);
}

/** A gate that may write to a store which `lockout` keeps everyone else out of. */
export function openClosed(
  database: Database,
  keyring: Keyring,
  lockout: Lockout,
  clock?: () => number,
): Core {
  return new Core(database, keyring, {
    // What a restore does again is on record already.
    data: IN_MEMORY,
    channel: "cli",
    cwd: process.cwd(),
    maxPending: 0,
    protect: [],
    lockout: lockout.id,
    clock,
  });
}

/** Verifies every chain, and that each reaches the head which it has in `original`. */
export async function requireSound(
  core: Core,
  subject: string,
  original?: Database,
): Promise<TenantReport[]> {
  const heads = original ? await readHeads(original) : [];
  const at = core.now();
  const report = await core.audit.verify({
    checkpoints: heads.map((head) => ({ ...head, at })),
  });
  if (report.ok) return report.tenants;
  throw new AskfirstError(
    "wrong_state",
    `The log of ${subject} does not verify. ${report.message}`,
  );
}

/** For what concerns the whole store, since an auditor reads only their own tenant's log. */
export async function noteEverywhere(
  core: Core,
  event: AuditEvent,
  details: Details,
): Promise<void> {
  const tenants = await core.records.tenants();
  for (const tenant of new Set([DEFAULT_TENANT, ...tenants])) {
    await core.write({
      actor: operator(tenant, "cli"),
      name: event,
      run: ({ draft, actor }) => draft.note({ event, actor, details }),
    });
  }
}
