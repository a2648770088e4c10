import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { Command } from "commander";
import { isOutdatedPolicy } from "../../../adapters/coding/outdated.ts";
import {
  addOtherAgents,
  lacksOtherAgents,
  updatePolicy,
} from "../../../adapters/coding/update-policy.ts";
import { badInput, messageOf } from "../../../fault.ts";
import { loadPolicy } from "../../../files/load-policy.ts";
import { escapeHidden } from "../../../json/quote.ts";
import { noteWaiting } from "../../administer/waiting.ts";
import { note } from "../../output.ts";
import type { Globals } from "../../program.ts";
import { withStore } from "../../store.ts";
import { repointed } from "./command-line.ts";
import { moveDataFolder } from "./data.ts";
import {
  type Installed,
  installedHooks,
  isRemote,
  lostProgram,
  namedAgent,
  timeoutOf,
} from "./installed.ts";

export async function update(command: Command): Promise<void> {
  const { policy, data } = command.optsWithGlobals<Globals>();
  const hooks = installedHooks(command);
  const { for: name } = command.opts<{ for?: string }>();
  if (hooks.length === 0 && name !== undefined) {
    const { name, title } = namedAgent(command);
    throw badInput(`${title} has no hook here. Run "askfirst hook install --for ${name}".`);
  }
  if (hooks.length === 0 && !existsSync(policy)) {
    throw badInput(`There is no ${policy}, and no hook here. Run "askfirst hook install".`);
  }
  const rewritten = existsSync(policy) && (await rewritePolicy(policy));
  const isLocal = hooks.length === 0 || !hooks.every(isRemote);
  if (rewritten && isLocal && existsSync(data)) {
    const loaded = await loadPolicy(policy);
    const pending = await withStore(command, (core) => core.applyPolicy(loaded, "cli", policy));
    if (pending) noteWaiting(pending);
    else note("It is now the active policy.");
  } else if (rewritten) note('Make it active with "askfirst policy apply".');

  const registered = hooks.filter(register);
  const moved = hooks.length > 0 && moveDataFolder(command);
  if (!rewritten && registered.length === 0 && !moved) note("It is up to date.");
}

/** Returns whether anything had to change. */
function register(hook: Installed): boolean {
  const { agent, path } = hook;
  const line = lostProgram(hook) ? repointed(agent, hook.line) : hook.line;
  if (hook.holds(line, timeoutOf(hook))) return false;
  hook.put(line, timeoutOf(hook));
  note(escapeHidden(`Updated ${path}. It applies from ${agent.title}'s next start.`));
  // It ties its trust to the hook's very words.
  if (agent.name === "codex" && agent.nextStep) note(agent.nextStep);
  return true;
}

/** Brings a starter policy up to date, and returns whether it had to. */
export async function rewritePolicy(file: string): Promise<boolean> {
  const policy = await loadPolicy(file);
  const steps = [
    ...(isOutdatedPolicy(policy) ? [updatePolicy] : []),
    ...(lacksOtherAgents(policy) ? [addOtherAgents] : []),
  ];
  if (steps.length === 0) return false;
  const before = readFileSync(file);
  const backup = `${file}.before-update`;
  writeFileSync(backup, before);
  try {
    writeFileSync(
      file,
      steps.reduce((text, step) => step(text), new TextDecoder().decode(before)),
    );
    await loadPolicy(file);
  } catch (error) {
    writeFileSync(file, before);
    rmSync(backup);
    const fix = 'Compare it with what "askfirst hook policy" prints.';
    throw badInput(`${file} could not be updated, and is unchanged. ${fix}\n${messageOf(error)}`);
  }
  note(escapeHidden(`Updated ${file}. The earlier one is ${backup}.`));
  return true;
}
