import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { check } from "../actions/inputs.ts";
import { makeDataFolder, markAsPostgres, refuseIfPostgres } from "../files/data-folder.ts";
import { openKeyring } from "../files/keyring.ts";
import { realPaths } from "../files/real-path.ts";
import { keyringInMemory } from "../grants/keyring.ts";
import type { Channel } from "../people/actor.ts";
import { readClosure, refuseClosed } from "../store/closure.ts";
import { IN_MEMORY, openDatabase, sqliteFile } from "../store/open.ts";
import { Policies } from "../store/policies.ts";
import { Recent } from "../store/recent.ts";
import { bindToKeys } from "../store/settings.ts";
import { activateIfNew } from "./activate.ts";
import { defaultQueueLimits } from "./backlog.ts";
import { Core } from "./core.ts";
import { type Gate, gateOver, policyFrom } from "./gate.ts";
import type { Policy } from "./public-policy.ts";

export interface GateOptions {
  /** A file or a policy to activate; `askfirst.yaml` by default. Null follows the stored one. */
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
  } = options;
  const { maxPending, maxQueued, maxQueuedBytes, publicUrl } = check(limits, options);
  // Read first, so that a policy with a mistake leaves no store behind.
  const toActivate = policy === null ? undefined : await policyFrom(policy);
  makeDataFolder(data);
  if (options.database === undefined && !existsSync(sqliteFile(data))) refuseIfPostgres(data);
  const keyring = data === IN_MEMORY ? keyringInMemory() : openKeyring(join(data, "keys"));
  const database = await openDatabase(data, options.database);
  const cwd = process.cwd();
  const clock = options.now ?? (() => database.now());
  const core = new Core({
    database,
    keyring,
    policies: new Policies(database),
    recent: new Recent(),
    now: () => Math.floor(clock()),
    maxPending,
    queue: { writes: maxQueued, bytes: maxQueuedBytes },
    cwd,
    channel,
    protect: [...(data === IN_MEMORY ? [] : [data]), ...protect].flatMap((path) =>
      realPaths(path, cwd),
    ),
  });
  core.publicUrl = publicUrl?.replace(/\/+$/, "");
  try {
    refuseClosed(await readClosure(database));
    await bindToKeys(database, keyring.fingerprint);
    if (options.database !== undefined) await markAsPostgres(data);
    await core.readAnnouncedUrl();
    if (toActivate) await activateIfNew(core, toActivate, channel);
    return core;
  } catch (error) {
    await core.close();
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
