import { resolve } from "node:path";
import type { Command } from "commander";
import { AskfirstError } from "../fault.ts";
import { hasStore, refuseIfPostgres } from "../files/data-folder.ts";
import type { Core } from "../gate/core.ts";
import type { GateOptions } from "../gate/open.ts";
import { escapeHidden } from "../json/quote.ts";
import { note } from "./output.ts";
import type { Globals } from "./program.ts";

export interface StoreOptions
  extends Pick<GateOptions, "policy" | "maxPending" | "maxQueued" | "maxQueuedBytes" | "protect"> {
  /** Make the store if there is none. Without it, a mistyped `--data` is an error. */
  create?: boolean;
}

/** Opens the store that the command line names. It follows the stored policy unless given one. */
export async function openStore(command: Command, options: StoreOptions = {}): Promise<Core> {
  const { data, database, policy } = command.optsWithGlobals<Globals>();
  const { create, protect = [], ...rest } = options;
  if (!create && !database && !hasStore({ data })) {
    refuseIfPostgres(data);
    (await import("../gate/continuity.ts")).refuseIfStoreIsGone(data);
    throw new AskfirstError(
      "not_found",
      `There is no store in ${resolve(data)}. Check --data, or start one with "askfirst init".`,
    );
  }
  const { openCore } = await import("../gate/open.ts");
  return openCore({
    policy: null,
    data,
    database: database || undefined,
    publicUrl: process.env.ASKFIRST_PUBLIC_URL || undefined,
    protect: [resolve(policy), ...protect],
    channel: "cli",
    policyFile: policy,
    warn: (message) => note(escapeHidden(`warning: ${message}`)),
    ...rest,
  });
}

/** Opens the store for one piece of work, and closes it whatever happens. */
export async function withStore<Result>(
  command: Command,
  work: (core: Core) => Promise<Result>,
  options?: StoreOptions,
): Promise<Result> {
  const core = await openStore(command, options);
  try {
    return await work(core);
  } finally {
    await core.close();
  }
}
