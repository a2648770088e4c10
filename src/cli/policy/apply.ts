import type { Command } from "commander";
import { check, reasonInput } from "../../actions/inputs.ts";
import { hasStore } from "../../files/data-folder.ts";
import { loadPolicy } from "../../files/load-policy.ts";
import { escapeHidden } from "../../json/quote.ts";
import { wordUnenforced } from "../../messages/unenforced.ts";
import type { PolicyOutcome } from "../../operations/policies.ts";
import { DEFAULT_TENANT } from "../../people/actor.ts";
import type { Policy } from "../../policy/policy.ts";
import { placeOf } from "../../policy/read/problem.ts";
import { personAt, withAccessOptions, withApi } from "../access.ts";
import { noteWaiting, overrideOption } from "../administer/waiting.ts";
import type { Define } from "../commands.ts";
import { note, print, printJson } from "../output.ts";
import type { Globals } from "../program.ts";
import { withStore } from "../store.ts";

export const addPolicyApply: Define = (group) => {
  withChangeOptions(group.command("apply"))
    .description("make the policy file the active one, also for a running server")
    .action(async (options, command: Command) => {
      const policy = await loadWithWarnings(command);
      const { hash, document } = policy;
      const { reason, override } = options;
      const named = command.optsWithGlobals<Globals>().policy;
      const { pending } = isOwnersOwn(command)
        ? await withStore(command, async (core) => ({
            pending: await core.applyPolicy(policy, "cli", named, {
              reason,
              override,
              runBy: await personAt(command, core),
            }),
          }))
        : await withApi(command, (api) => api.putPolicy({ document, reason }));
      conclude({ hash, active: !pending, pending }, options);
      if (!pending) noteUnenforced(policy);
    });
};

export function withChangeOptions(command: Command): Command {
  return withAccessOptions(command)
    .option(
      "--reason <text>",
      "why, for the policy's history",
      (reason) => check(reasonInput, { reason }).reason,
    )
    .addOption(overrideOption())
    .option("--json", "print JSON");
}

/** Beside a store, an address or a token that is only in the environment is some agent's. */
function isOwnersOwn(command: Command): boolean {
  const { data, database, url, tenant } = command.optsWithGlobals();
  const isTyped = ["url", "token"].some((name) => command.getOptionValueSource(name) === "cli");
  if (isTyped || (tenant ?? DEFAULT_TENANT) !== DEFAULT_TENANT) return false;
  return !url || Boolean(database) || hasStore({ data });
}

export function conclude({ hash, pending }: PolicyOutcome, { json }: { json?: boolean }): void {
  if (json) printJson({ hash, pending });
  else if (pending) noteWaiting(pending);
  else print(`Policy ${hash} is active.`);
}

export function noteUnenforced(policy: Policy): void {
  const unenforced = wordUnenforced(policy);
  if (unenforced) note(`warning: ${unenforced}`);
}

/** Loads the policy file for a command that is about to activate it. */
export async function loadWithWarnings(command: Command): Promise<Policy> {
  const policy = await loadPolicy(command.optsWithGlobals<Globals>().policy);
  for (const warning of policy.warnings) {
    note(escapeHidden(`${placeOf(warning)}: warning: ${warning.message} ${warning.fix}`));
  }
  return policy;
}
