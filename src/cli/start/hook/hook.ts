import type { Command } from "commander";
import { codingAgents } from "../../../adapters/coding/agents/index.ts";
import { agentNames } from "../../../adapters/coding/agents/names.ts";
import { DEFAULT_WAIT } from "../../../adapters/coding/deadline.ts";
import { codingPolicy } from "../../../adapters/coding/starter-policy.ts";
import type { Define } from "../../commands.ts";
import { print } from "../../output.ts";
import { install } from "./install.ts";
import { startHook } from "./start.ts";
import { status } from "./status.ts";
import { uninstall } from "./uninstall.ts";
import { update } from "./update.ts";

export const hook: Define = (group) => {
  withHookOptions(group.command("install"))
    .description("put the gate in front of a coding agent in this folder")
    .option("--for <agent>", `one of ${agentNames.join(", ")} (default: claude-code)`)
    .option("--settings <file>", "the settings to add it to, if not the agent's usual ones")
    .action((_options, command) => install(command, hookArguments(command)));
  onInstalled(group.command("status"))
    .description("list the agents that have the hook here, and what keeps one from running it")
    .option("--json", "print JSON")
    .action((_options, command) => status(command));
  onInstalled(group.command("update"))
    .description("bring an earlier install's policy and settings up to date, keeping your changes")
    .action((_options, command) => update(command));
  onInstalled(group.command("uninstall"))
    .description("take the hook out of an agent's settings, keeping the policy and the store")
    .action((_options, command) => uninstall(command));
  for (const { name, title } of Object.values(codingAgents)) {
    withHookOptions(group.command(name))
      .description(`answer one hook event on stdin; ${title} runs this`)
      .option("--project <folder>", "the folder whose settings hold the hook")
      .action((_options, command: Command) => {
        const { policy, data, database } = command.optsWithGlobals();
        const typed = Object.entries({ policy, data, database })
          .filter(([option]) => command.getOptionValueSourceWithGlobals(option) === "cli")
          .map(([option, value]) => `--${option}=${value}`);
        return startHook([`--for=${name}`, ...typed, ...hookArguments(command)]);
      });
  }
  group
    .command("policy")
    .description("print the starter policy for coding agents")
    .action(() => print(codingPolicy.trimEnd()));
};

function onInstalled(command: Command): Command {
  return command
    .option("--for <agent>", "only this agent")
    .option("--settings <file>", "the settings that hold the hook, if not the agent's usual ones");
}

function withHookOptions(command: Command): Command {
  const collect = (path: string, earlier: string[] = []) => [...earlier, path];
  return command
    .option("--url <url>", "a remote gate, reached with ASKFIRST_KEY")
    .option("--wait <time>", `how long a call waits for a decision (default: ${DEFAULT_WAIT})`)
    .option("--agent <name>", "who proposes, on the local store (default: the coding agent's name)")
    .option("--tenant <name>", "its tenant, on the local store")
    .option("--user <email>", "the person whom the agent acts for, who then cannot approve")
    .option("--protect <path>", "a further path that no argument may reach; repeatable", collect)
    .option("--no-resident", "leave no process behind to answer later calls quickly");
}

function hookArguments(command: Command): string[] {
  const { resident, settings: _, for: __, ...options } = command.opts();
  const given = Object.entries(options).flatMap(([name, values]) =>
    [values].flat().map((value) => `--${name}=${value}`),
  );
  return resident ? given : [...given, "--no-resident"];
}
