import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import type { CodingAgent } from "../../../adapters/coding/agents/agent.ts";
import { hostTimeout } from "../../../adapters/coding/deadline.ts";
import { codingPolicy } from "../../../adapters/coding/starter-policy.ts";
import { badInput } from "../../../fault.ts";
import { escapeHidden } from "../../../json/quote.ts";
import { note } from "../../output.ts";
import { loadWithWarnings } from "../../policy/apply.ts";
import type { Globals } from "../../program.ts";
import { withStore } from "../../store.ts";
import { commandLine } from "./command-line.ts";
import { keepOutOfGit, placeDataFolder } from "./data.ts";
import { openHookFile } from "./hook-file.ts";
import { namedAgent } from "./installed.ts";
import { hookWaitMs } from "./options.ts";
import { rewritePolicy } from "./update.ts";

/** Writes the starter policy if there is none, activates the policy and registers the hook. */
export async function install(command: Command, hookArguments: string[]): Promise<void> {
  const { policy, data } = command.optsWithGlobals<Globals>();
  const { settings, url, wait } = command.opts<Record<string, string | undefined>>();
  const agent = namedAgent(command);
  const isClaude = agent.name === "claude-code";
  if (command.getOptionValueSourceWithGlobals("database") === "cli") {
    throw badInput("Settings are no place for a password. Set ASKFIRST_DATABASE_URL instead.");
  }
  if (!isClaude && process.platform === "win32") {
    throw badInput(`The hook for ${agent.title} needs a POSIX shell. On Windows, use WSL.`);
  }
  const timeout = hostTimeout(hookWaitMs(wait));
  const file = openHookFile(agent, settings);
  placeDataFolder(command);
  const nobody = url === undefined && (await setUpStore(command, policy, agent));

  const places = [
    `--policy=${resolve(policy)}`,
    `--data=${resolve(data)}`,
    `--protect=${resolve(file.path)}`,
    // Claude Code names the project itself.
    ...(isClaude ? [] : [`--project=${process.cwd()}`]),
  ];
  const isNew = !existsSync(file.path);
  file.put(commandLine(agent, [...places, ...hookArguments]), timeout);
  if (isNew && settings === undefined) keepOutOfGit(".", file.path);
  note(
    escapeHidden(`Added the hook to ${file.path}. It applies from ${agent.title}'s next start.`),
  );
  if (agent.nextStep) note(agent.nextStep);
  if (url !== undefined) note(`Start ${agent.title} with ASKFIRST_KEY set.`);
  if (nobody) note("\nNext:\n  askfirst init --email YOUR_EMAIL    # add the person who approves");
}

/** Returns whether the store still lacks a reviewer. */
async function setUpStore(command: Command, file: string, agent: CodingAgent): Promise<boolean> {
  if (!existsSync(file)) {
    if (/\.json$/i.test(file))
      throw badInput("The starter policy is YAML. Give --policy a .yaml name.");
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, codingPolicy, { flag: "wx" });
    note(escapeHidden(`Wrote ${file}.`));
  }
  // A patch must be judged by its files from the first call on.
  if (agent.name !== "claude-code") await rewritePolicy(file);
  const policy = await loadWithWarnings(command);
  if (!policy.tools.has("Read")) {
    note(
      escapeHidden(
        `warning: ${file} lacks the coding agents' tools, so they will be blocked. "askfirst hook policy" prints them.`,
      ),
    );
  }
  const { gateOver } = await import("../../../gate/gate.ts");
  const { tenant } = command.opts<{ tenant?: string }>();
  const people = await withStore(command, (core) => gateOver(core).admin({ tenant }).people(), {
    policy,
    create: true,
  });
  return people.length === 0;
}
