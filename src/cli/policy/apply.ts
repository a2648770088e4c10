import type { Command } from "commander";
import { loadPolicy } from "../../files/load-policy.ts";
import { escapeHidden } from "../../json/quote.ts";
import { wordUnenforced } from "../../messages/unenforced.ts";
import type { Policy } from "../../policy/policy.ts";
import { placeOf } from "../../policy/read/problem.ts";
import type { Define } from "../commands.ts";
import { note, print, printJson } from "../output.ts";
import type { Globals } from "../program.ts";
import { withStore } from "../store.ts";

export const addPolicyApply: Define = (group) => {
  group
    .command("apply")
    .description("make the policy file the active one, also for a running server")
    .option("--json", "print JSON")
    .action(async ({ json }, command: Command) => {
      const policy = await loadWithWarnings(command);
      const named = command.optsWithGlobals<Globals>().policy;
      await withStore(command, (core) => core.applyPolicy(policy, "cli", named));
      if (json) printJson({ hash: policy.hash });
      else print(`Policy ${policy.hash} is active.`);
      noteUnenforced(policy);
    });
};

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
