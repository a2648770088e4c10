import type { Command } from "commander";
import { DEFAULT_WAIT } from "../../../adapters/coding/deadline.ts";
import { codingPolicy } from "../../../adapters/coding/starter-policy.ts";
import type { Define } from "../../commands.ts";
import { print } from "../../output.ts";
import { install } from "./install.ts";
import { startHook } from "./start.ts";
import { update } from "./update.ts";

export const hook: Define = (group) => {
  withHookOptions(group.command("install"))
    .description("put the gate in front of Claude Code in this folder")
    .option("--settings <file>", "the settings to add it to", ".claude/settings.local.json")
    .action((_options, command) => install(command, hookArguments(command)));
  group
    .command("update")
    .description("bring an earlier install's policy and settings up to date, keeping your changes")
    .option("--settings <file>", "the settings that hold the hook", ".claude/settings.local.json")
    .action((_options, command) => update(command));
  withHookOptions(group.command("claude-code"))
    .description("answer one hook event on stdin; Claude Code runs this")
    .action((_options, command: Command) => {
      const { policy, data, database } = command.optsWithGlobals();
      const typed = Object.entries({ policy, data, database })
        .filter(([name]) => command.getOptionValueSourceWithGlobals(name) === "cli")
        .map(([name, value]) => `--${name}=${value}`);
      return startHook([...typed, ...hookArguments(command)]);
    });
  group
    .command("policy")
    .description("print the starter policy for coding agents")
    .action(() => print(codingPolicy.trimEnd()));
};

function withHookOptions(command: Command): Command {
  const collect = (path: string, earlier: string[] = []) => [...earlier, path];
  return command
    .option("--url <url>", "a remote gate, reached with ASKFIRST_KEY")
    .option("--wait <time>", `how long a call waits for a decision (default: ${DEFAULT_WAIT})`)
    .option("--agent <name>", 'the agent, on the local store (default: "claude-code")')
    .option("--tenant <name>", "its tenant, on the local store")
    .option("--user <email>", "the person whom the agent acts for, who then cannot approve")
    .option("--protect <path>", "a further path that no argument may reach; repeatable", collect)
    .option("--no-resident", "leave no process behind to answer later calls quickly");
}

function hookArguments(command: Command): string[] {
  const { resident, settings: _, ...options } = command.opts();
  const given = Object.entries(options).flatMap(([name, values]) =>
    [values].flat().map((value) => `--${name}=${value}`),
  );
  return resident ? given : [...given, "--no-resident"];
}
