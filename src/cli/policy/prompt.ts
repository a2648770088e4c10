import { loadPolicy } from "../../files/load-policy.ts";
import { promptFor } from "../../tuning/prompt.ts";
import { tenantOption } from "../access.ts";
import type { Define } from "../commands.ts";
import { print } from "../output.ts";

export const addPolicyPrompt: Define = (group) => {
  group
    .command("prompt")
    .description("print instructions for the agent's system prompt")
    .addOption(tenantOption())
    .action(async ({ tenant }, command) => {
      print(promptFor(await loadPolicy(command.optsWithGlobals().policy), { tenant }));
    });
};
