import { loadPolicy } from "../files/load-policy.ts";
import type { Define } from "./commands.ts";
import { print } from "./output.ts";
import { addPolicyCheck } from "./policy-check.ts";
import { addPolicyExplain } from "./policy-explain.ts";
import type { Globals } from "./program.ts";
import { withStore } from "./store.ts";

export const policy: Define = (group) => {
  addPolicyCheck(group);
  addPolicyExplain(group);
  addPolicyApply(group);
};

const addPolicyApply: Define = (group) => {
  group
    .command("apply")
    .description("make the policy file the active one, also for a running server")
    .action(async (_options, command) => {
      const loaded = await loadPolicy((command.optsWithGlobals() as Globals).policy);
      await withStore(command, (core) => core.applyPolicy(loaded, "cli"));
      print(`Policy ${loaded.hash} is active.`);
    });
};
