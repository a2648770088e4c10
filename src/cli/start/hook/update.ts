import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { Command } from "commander";
import { hostTimeout } from "../../../adapters/coding/deadline.ts";
import { isOutdatedPolicy } from "../../../adapters/coding/outdated.ts";
import { hooksIn, isOwn, lacksEvents } from "../../../adapters/coding/settings.ts";
import { updatePolicy } from "../../../adapters/coding/update-policy.ts";
import { badInput, messageOf } from "../../../fault.ts";
import { loadPolicy } from "../../../files/load-policy.ts";
import { escapeHidden } from "../../../json/quote.ts";
import { noteWaiting } from "../../administer/waiting.ts";
import { note } from "../../output.ts";
import type { Globals } from "../../program.ts";
import { withStore } from "../../store.ts";
import { moveDataFolder } from "./data.ts";
import { readSettings, register } from "./install.ts";
import { hookWaitMs } from "./options.ts";

export async function update(command: Command): Promise<void> {
  const { policy, data } = command.optsWithGlobals<Globals>();
  const { settings: file } = command.opts<{ settings: string }>();
  const settings = readSettings(file);
  const installed = hooksIn(settings, "PreToolUse").find(isOwn);
  if (!installed && !existsSync(policy)) {
    throw badInput(`There is no ${policy}, and no hook in ${file}. Run "askfirst hook install".`);
  }
  const rewritten = existsSync(policy) && (await rewrite(policy));
  const isRemote = / '?--url=/.test(String(installed?.command));
  if (rewritten && !isRemote && existsSync(data)) {
    const loaded = await loadPolicy(policy);
    const pending = await withStore(command, (core) => core.applyPolicy(loaded, "cli", policy));
    if (pending) noteWaiting(pending);
    else note("It is now the active policy.");
  } else if (rewritten) note('Make it active with "askfirst policy apply".');

  const registers = installed !== undefined && lacksEvents([file]);
  if (registers) {
    const timeout = installed.timeout ?? hostTimeout(hookWaitMs());
    register(file, settings, String(installed.command), timeout);
    note(escapeHidden(`Updated ${file}. It applies from Claude Code's next start.`));
  }
  const moved = installed !== undefined && moveDataFolder(command);
  if (!rewritten && !registers && !moved) note("It is up to date.");
}

async function rewrite(file: string): Promise<boolean> {
  if (!isOutdatedPolicy(await loadPolicy(file))) return false;
  const before = readFileSync(file);
  const backup = `${file}.before-update`;
  writeFileSync(backup, before);
  try {
    writeFileSync(file, updatePolicy(new TextDecoder().decode(before)));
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
