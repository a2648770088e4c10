import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import { hostTimeout } from "../../../adapters/coding/deadline.ts";
import { eventNames, gatingEvents } from "../../../adapters/coding/event.ts";
import { isOwn } from "../../../adapters/coding/settings.ts";
import { codingPolicy } from "../../../adapters/coding/starter-policy.ts";
import { badInput, messageOf } from "../../../fault.ts";
import { escapeHidden } from "../../../json/quote.ts";
import { isJsonObject, type Json, type JsonObject } from "../../../json/value.ts";
import { quoteWord } from "../../../policy/shell/shell-line.ts";
import { mainProgram } from "../../main-program.ts";
import { note } from "../../output.ts";
import { loadWithWarnings } from "../../policy/apply.ts";
import type { Globals } from "../../program.ts";
import { withStore } from "../../store.ts";
import { placeDataFolder } from "./data.ts";
import { hookWaitMs } from "./options.ts";

/** Writes the starter policy if there is none, activates the policy and registers the hook. */
export async function install(command: Command, hookArguments: string[]): Promise<void> {
  const { policy, data } = command.optsWithGlobals<Globals>();
  const {
    settings: file,
    url,
    wait,
  } = command.opts<{ settings: string; url?: string; wait?: string }>();
  if (command.getOptionValueSourceWithGlobals("database") === "cli") {
    throw badInput("Settings are no place for a password. Set ASKFIRST_DATABASE_URL instead.");
  }
  const timeout = hostTimeout(hookWaitMs(wait));
  const settings = readSettings(file);
  placeDataFolder(command);
  const nobody = url === undefined && (await setUpStore(command, policy));

  // Not through npx, which takes longer to start than the hook takes to answer.
  const words = ["node", ...process.execArgv, mainProgram, "hook", "claude-code"];
  const places = [
    `--policy=${resolve(policy)}`,
    `--data=${resolve(data)}`,
    `--protect=${resolve(file)}`,
  ];
  const line = [...words, ...places, ...hookArguments].map(quoteWord).join(" ");
  register(file, settings, line, timeout);
  note(escapeHidden(`Added the hook to ${file}. It applies from Claude Code's next start.`));
  if (url !== undefined) note("Start Claude Code with ASKFIRST_KEY set.");
  if (nobody) note("\nNext:\n  askfirst init --email YOUR_EMAIL    # add the person who approves");
}

/** Gives each event this command, in place of an earlier install's. */
export function register(file: string, settings: JsonObject, line: string, timeout: Json): void {
  const hooks = isJsonObject(settings.hooks) ? settings.hooks : {};
  for (const name of eventNames) {
    const gating = gatingEvents.some((each) => each === name) && { timeout, onFailure: "block" };
    const entry = { hooks: [{ type: "command", command: line, ...gating }] };
    hooks[name] = [...withoutOwn(hooks[name]), entry];
  }
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `${JSON.stringify({ ...settings, hooks }, null, 2)}\n`);
}

/** Returns whether the store still lacks a reviewer. */
async function setUpStore(command: Command, file: string): Promise<boolean> {
  if (!existsSync(file)) {
    if (/\.json$/i.test(file))
      throw badInput("The starter policy is YAML. Give --policy a .yaml name.");
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, codingPolicy, { flag: "wx" });
    note(escapeHidden(`Wrote ${file}.`));
  }
  const policy = await loadWithWarnings(command);
  if (!policy.tools.has("Read")) {
    note(
      escapeHidden(
        `warning: ${file} lacks Claude Code's tools, so they will be blocked. "askfirst hook policy" prints them.`,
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

export function readSettings(file: string): JsonObject {
  let settings: unknown;
  try {
    const text = existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : "";
    settings = JSON.parse(text.trim() || "{}");
  } catch (error) {
    throw badInput(`${file} cannot be read, so nothing was changed: ${messageOf(error)}`);
  }
  if (isJsonObject(settings)) {
    const { hooks = {} } = settings;
    if (isJsonObject(hooks) && Object.values(hooks).every(Array.isArray)) return settings;
  }
  throw badInput(`${file} does not hold Claude Code settings, so nothing was changed.`);
}

function withoutOwn(entries: Json | undefined): Json[] {
  return (Array.isArray(entries) ? entries : []).flatMap((entry) => {
    if (!isJsonObject(entry) || !Array.isArray(entry.hooks)) return [entry];
    const hooks = entry.hooks.filter((hook) => !isOwn(hook));
    return hooks.length > 0 ? [{ ...entry, hooks }] : [];
  });
}
