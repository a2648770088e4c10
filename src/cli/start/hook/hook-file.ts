import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type JSONPath, stripComments } from "jsonc-parser";
import type { CodingAgent, SettingsFormat } from "../../../adapters/coding/agents/agent.ts";
import { hookInPlugin, opencodePlugin } from "../../../adapters/coding/agents/opencode-plugin.ts";
import { commandOf, hooksIn, isOwn } from "../../../adapters/coding/settings.ts";
import { badInput, messageOf } from "../../../fault.ts";
import { replaceFile } from "../../../files/durable.ts";
import { withoutEmpty, withoutValue, withValue } from "../../../files/settings-edit.ts";
import { parseSettings, readSettingsText } from "../../../files/settings-file.ts";
import { isJsonObject, type Json, type JsonObject } from "../../../json/value.ts";
import { guarded, unguarded } from "./command-line.ts";

/** The file in which an agent finds the hook. Opening one that cannot be read throws. */
export interface HookFile {
  agent: CodingAgent;
  path: string;
  /** The installed command, if there is one. */
  line: string | undefined;
  /** Whether the file holds the hook just as `put` would write it. */
  holds(line: string, timeout: number): boolean;
  /** Registers the command, in place of an earlier install's. */
  put(line: string, timeout: number): void;
  remove(): void;
}

export function openHookFile(agent: CodingAgent, path = agent.file): HookFile {
  return agent.settings ? settingsFile(agent, agent.settings, path) : pluginFile(agent, path);
}

/** For a look at a file that is not rewritten. */
export function textOf(path: string): string {
  return existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : "";
}

/** Without its byte order mark, on which an agent's own parser may fail. */
function textToRewrite(path: string): string {
  return existsSync(path) ? readSettingsText(path).replace(/^\uFEFF/, "") : "";
}

function save(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  replaceFile(path, text);
}

function pluginFile(agent: CodingAgent, path: string): HookFile {
  const source = textToRewrite(path);
  const written = hookInPlugin(source)?.command;
  const line = written && unguarded(written);
  const plugin = (command: string, timeout: number) =>
    opencodePlugin(guarded(agent, command), timeout);
  if (source.trim() && !line) {
    const fix = `If a formatter rewrote it, delete it and run "askfirst hook install --for ${agent.name}".`;
    throw badInput(
      `${path} is not the plugin that askfirst writes, so nothing was changed. ${fix}`,
    );
  }
  return {
    ...{ agent, path, line },
    holds: (...hook) => source.replace(/[ \t\r]+$/gm, "") === plugin(...hook),
    put: (...hook) => save(path, plugin(...hook)),
    remove: () => rmSync(path),
  };
}

/** Changes only the lists of hooks, so that the rest of the text stays as the person wrote it. */
function settingsFile(agent: CodingAgent, format: SettingsFormat, path: string): HookFile {
  let { text, settings } = readSettings(agent, path);
  const { gating, others } = agent.events;
  const hooks = isJsonObject(settings.hooks) ? settings.hooks : {};
  const listOf = (event: string) => [hooks[event] ?? []].flat();
  const ownIn = (event: string) => hooksIn(settings, event).find((hook) => isOwn(hook, agent.name));
  const own = [...gating, ...others].map(ownIn).find(Boolean);
  const entries = (line: string, timeout: number) => [
    ...gating.map((event) => [event, format.entry(guarded(agent, line), timeout)] as const),
    ...others.map((event) => [event, format.entry(line)] as const),
  ];
  const has = (event: string, entry: Json) =>
    listOf(event).some((each) => isDeepStrictEqual(each, entry));
  const set = (at: JSONPath, value: Json) => {
    text = withValue(text, at, value);
  };
  const dropOwn = (event: string) => {
    for (const at of placesOfOwn(agent, listOf(event)).reverse()) {
      text = withoutValue(text, ["hooks", event, ...at]);
    }
  };
  return {
    ...{ agent, path, line: own && unguarded(commandOf(own)) },
    holds: (...hook) => entries(...hook).every(([event, entry]) => has(event, entry)),
    put(...hook) {
      for (const [key, value] of Object.entries(format.required ?? {})) {
        if (settings[key] === undefined) set([key], value);
      }
      for (const [event, entry] of entries(...hook)) {
        if (has(event, entry)) continue;
        set(["hooks", event, -1], entry);
        dropOwn(event);
      }
      save(path, text);
    },
    remove() {
      for (const event of Object.keys(hooks).filter(ownIn)) {
        dropOwn(event);
        text = withoutEmpty(text, ["hooks", event]);
      }
      const { hooks: left, ...rest } = JSON.parse(stripComments(text));
      const isEmpty = Object.keys(left).length === 0;
      // Cursor and Copilot, which require a version, also require `hooks`.
      if (!format.required) text = withoutEmpty(text, ["hooks"]);
      const isBare = isDeepStrictEqual(rest, format.required ?? {}) && stripComments(text) === text;
      if (isEmpty && isBare) rmSync(path);
      else save(path, text);
    },
  };
}

function readSettings(agent: CodingAgent, path: string): { text: string; settings: JsonObject } {
  let text: string;
  let settings: Json;
  try {
    const written = textToRewrite(path);
    text = written.trim() ? written : "{}\n";
    const comments = agent.settings?.allowsComments ?? false;
    settings = parseSettings(text, path, { comments, trailingCommas: false });
  } catch (error) {
    throw badInput(`${messageOf(error)} Nothing was changed.`);
  }
  const refuse = (why: string) =>
    badInput(`${path} does not hold ${agent.title} settings: ${why}. Nothing was changed.`);
  if (!isJsonObject(settings)) throw refuse("it is not a JSON object");
  const { hooks = {} } = settings;
  if (!isJsonObject(hooks)) throw refuse('"hooks" is not an object');
  for (const event of Object.values(agent.events).flat()) {
    const list = hooks[event];
    if (list !== undefined && !Array.isArray(list)) throw refuse(`"${event}" is not a list`);
  }
  return { text, settings };
}

/** Where an install's hooks stand in an event's list. A group with no other goes as a whole. */
function placesOfOwn({ name }: CodingAgent, entries: Json[]): JSONPath[] {
  return entries.flatMap((entry, index) => {
    if (isOwn(entry, name)) return [[index]];
    const group = isJsonObject(entry) && Array.isArray(entry.hooks) ? entry.hooks : [];
    const own = group.flatMap((hook, at) => (isOwn(hook, name) ? [[index, "hooks", at]] : []));
    return own.length > 0 && own.length === group.length ? [[index]] : own;
  });
}
