import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { check } from "../actions/inputs.ts";
import { AskfirstError } from "../fault.ts";
import {
  IN_MEMORY,
  makeDataFolder,
  markAsPostgres,
  refuseIfPostgres,
  sqliteFile,
} from "../files/data-folder.ts";
import { hasKeys, openKeyring } from "../files/keyring.ts";
import { realPaths } from "../files/real-path.ts";
import { type Keyring, keyringInMemory } from "../grants/keyring.ts";
import { wordUnenforced } from "../messages/unenforced.ts";
import { type Channel, DEFAULT_TENANT, operator } from "../people/actor.ts";
import type { Database } from "../store/database.ts";
import { readLockout, refuseLockedOut } from "../store/lockout.ts";
import { openDatabase } from "../store/open.ts";
import { bindToKeys, readSetting } from "../store/settings.ts";
import { readKnownKeys, rememberKeys, requireKnownKeys } from "../store/signing-keys.ts";
import { activateAtStart } from "./activate.ts";
import { defaultQueueLimits } from "./backlog.ts";
import { refuseIfStoreIsGone } from "./continuity.ts";
import { Core } from "./core.ts";
import { type Gate, gateOver, policyFrom } from "./gate.ts";
import type { Policy } from "./public-policy.ts";
import { sealStoredSecrets } from "./seal-stored.ts";

export interface GateOptions {
  /**
   * A file or a policy; `askfirst.yaml` by default. It is activated if it is the store's first, or
   * an edit of the active one. Otherwise, and with null, the gate follows the stored one.
   */
  policy?: string | Policy | null | undefined;
  /** The folder for the keys and the SQLite file; `.askfirst` by default, or `:memory:`. */
  data?: string | undefined;
  /** A `postgres://` URL, to keep the store there instead of in SQLite. */
  database?: string | undefined;
  /** Where people reach the console. Each action's `url` starts with it. */
  publicUrl?: string | undefined;
  /** How many pending actions one agent may have; 1,000 by default. */
  maxPending?: number | undefined;
  /** How many writes may wait in this process before more get `overloaded`; 10,000 by default. */
  maxQueued?: number | undefined;
  /** The same for the bytes of their input; 64 MiB by default. */
  maxQueuedBytes?: number | undefined;
  /** More files and folders that no path argument may reach. */
  protect?: readonly string[] | undefined;
  /** A clock in epoch milliseconds, for tests. The default is the database's. */
  now?: (() => number) | undefined;
}

export interface CoreOptions extends GateOptions {
  /** What the log names as the way by which the policy was activated. */
  channel?: Channel | undefined;
  /** The path by which a policy that is already loaded was named. */
  policyFile?: string | undefined;
  /** Hears of a policy that was not activated or is not all enforced, and of an override. */
  warn?: ((message: string) => void) | undefined;
}

const limits = z.object({
  maxPending: z.int().min(1).default(1000),
  maxQueued: z.int().min(1).default(defaultQueueLimits.writes),
  maxQueuedBytes: z.int().min(1).default(defaultQueueLimits.bytes),
  publicUrl: z
    .url({ protocol: /^https?$/, error: "must start with http:// or https://" })
    .optional(),
});

export async function openCore(options: CoreOptions = {}): Promise<Core> {
  const {
    policy = "askfirst.yaml",
    data = ".askfirst",
    protect = [],
    channel = "embedded",
    policyFile = typeof policy === "string" ? policy : undefined,
    warn = (message) => process.emitWarning(message, "AskfirstWarning"),
  } = options;
  const { maxPending, maxQueued, maxQueuedBytes, publicUrl } = check(limits, options);
  // Read first, so that a policy with a mistake leaves no store behind.
  const toActivate = policy === null ? undefined : await policyFrom(policy);
  makeDataFolder(data);
  if (options.database === undefined && !existsSync(sqliteFile(data))) {
    refuseIfPostgres(data);
    refuseIfStoreIsGone(data);
  }
  const { database, keyring } = await openWithKeys(data, options.database);
  const cwd = process.cwd();
  const core = new Core(database, keyring, {
    data: data === IN_MEMORY ? data : resolve(data),
    channel,
    cwd,
    maxPending,
    queue: { writes: maxQueued, bytes: maxQueuedBytes },
    clock: options.now,
    protect: [
      ...(data === IN_MEMORY ? [] : [data]),
      ...(toActivate?.files ?? []),
      ...protect,
    ].flatMap((path) => realPaths(path, cwd)),
  });
  core.onOverride = data === IN_MEMORY ? undefined : warn;
  core.publicUrl = publicUrl?.replace(/\/+$/, "");
  try {
    refuseLockedOut(await readLockout(database));
    // A standby may lag, and can spend no approval.
    const writable = !(await database.isReadOnly());
    if (writable) await core.continuity?.start();
    await bindToKeys(database, keyring.fingerprint);
    requireKnownKeys(await readKnownKeys(database), keyring);
    if (options.database !== undefined) await markAsPostgres(data);
    await core.readAnnouncedUrl();
    if (writable) {
      await rememberKeys(database, keyring);
      await core.settleClock();
      await core.upkeep.run("sealing", () => sealStoredSecrets(core));
    }
    const brought = toActivate && {
      policy: toActivate,
      named: policyFile,
      by: operator(DEFAULT_TENANT, channel),
    };
    const warning = brought && (await activateAtStart(core, brought));
    if (warning) warn(warning);
    const unenforced = brought && wordUnenforced(await core.policy());
    if (unenforced) warn(unenforced);
    return core;
  } catch (error) {
    await core.close();
    throw error;
  }
}

/** Makes keys only for a store that has never had any, and writes nothing if some are missing. */
async function openWithKeys(
  data: string,
  url: string | undefined,
): Promise<{ database: Database; keyring: Keyring }> {
  if (data === IN_MEMORY) {
    return { keyring: keyringInMemory(), database: await openDatabase(data, url) };
  }
  const folder = join(data, "keys");
  if (hasKeys(folder)) {
    return { keyring: openKeyring(folder), database: await openDatabase(data, url) };
  }
  const database = await openDatabase(data, url, async (found) => {
    // A new store has no table to read.
    const bound = await readSetting(found, "keys").catch(() => undefined);
    if (bound === undefined || hasKeys(folder)) return;
    const message = `This store has keys, but there are none in ${resolve(folder)}. Every process needs the same \`keys\` folder in its data directory.`;
    throw new AskfirstError("wrong_keys", message);
  });
  try {
    return { database, keyring: openKeyring(folder) };
  } catch (error) {
    await database.close();
    throw error;
  }
}

/**
 * Opens a gate in this process. Several processes may open the same store.
 *
 * @example
 * const gate = await openGate({ policy: "askfirst.yaml" });
 * const refund = gate.agent("support-bot").guard("issue_refund", (args) => payments.refund(args));
 */
export async function openGate(options: GateOptions = {}): Promise<Gate> {
  return gateOver(await openCore(options));
}
