import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import type { AgentName } from "./agents/names.ts";
import { eventNames } from "./event.ts";

export function settingsFiles(project: string | undefined, cwd: string): string[] {
  const folders = new Set([
    process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"),
    ...[project ?? cwd, cwd].map((folder) => join(folder, ".claude")),
  ]);
  return [...folders].flatMap((folder) => [
    join(folder, "settings.json"),
    join(folder, "settings.local.json"),
  ]);
}

/** The hooks that these settings give an event. Some agents put them in groups. */
export function hooksIn(settings: Json, event: string): JsonObject[] {
  const entries = isJsonObject(settings) && isJsonObject(settings.hooks) && settings.hooks[event];
  return (Array.isArray(entries) ? entries : [])
    .flatMap((entry) => (isJsonObject(entry) && Array.isArray(entry.hooks) ? entry.hooks : [entry]))
    .filter(isJsonObject);
}

/** The hooks that any of the files gives an event. One that cannot be read gives none. */
export function hooksOf(files: readonly string[]): (event: string) => JsonObject[] {
  const all = files.map((file): Json => {
    try {
      return JSON.parse(new TextDecoder().decode(readFileSync(file)));
    } catch {
      return null;
    }
  });
  return (event) => all.flatMap((settings) => hooksIn(settings, event));
}

export function commandOf(hook: JsonObject): string {
  return String(hook.command ?? hook.bash);
}

/** Tells an install's command from the person's other hooks. */
export function isOwn(hook: Json, agent: AgentName): boolean {
  // Other programs have a command `hook codex` too.
  const own = new RegExp(`(?:main\\.[jt]s|askfirst[@\\w.]*)['"]? hook ${agent}(?: |$)`);
  return isJsonObject(hook) && own.test(commandOf(hook));
}

/** Whether the hook is installed in these files, but not for every event that it needs. */
export function lacksEvents(files: readonly string[]): boolean {
  const hooks = hooksOf(files);
  const installed = eventNames.map((name) =>
    hooks(name).some((hook) => isOwn(hook, "claude-code")),
  );
  return installed.includes(true) && installed.includes(false);
}
