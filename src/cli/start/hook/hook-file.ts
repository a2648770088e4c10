import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { applyEdits, type JSONPath, modify, stripComments } from "jsonc-parser";
import type { CodingAgent, SettingsFormat } from "../../../adapters/coding/agents/agent.ts";
import { hookInPlugin, opencodePlugin } from "../../../adapters/coding/agents/opencode-plugin.ts";
import { commandOf, hooksIn, isOwn } from "../../../adapters/coding/settings.ts";
import { badInput, messageOf } from "../../../fault.ts";
import { parseJson } from "../../../json/parse.ts";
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

export function textOf(path: string): string {
  return existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : "";
}

function save(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

function pluginFile(agent: CodingAgent, path: string): HookFile {
  const source = textOf(path);
  const written = hookInPlugin(source)?.command;
  const line = written && unguarded(written);
  const plugin = (command: string, timeout: number) =>
    opencodePlugin(guarded(agent, command), timeout);
  if (source.trim() && !line) {
    throw badInput(`${path} is not the plugin that askfirst writes, so nothing was changed.`);
  }
  return {
    ...{ agent, path, line },
    holds: (...hook) => source.replaceAll("\r\n", "\n") === plugin(...hook),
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
  const formattingOptions = { insertSpaces: !/^\t/m.test(text), tabSize: 2 };
  const set = (at: JSONPath, value: Json | undefined) => {
    text = applyEdits(text, modify(text, at, value, { formattingOptions }));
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
        if (ownIn(event)) set(["hooks", event], [...withoutOwn(agent, listOf(event)), entry]);
        else set(["hooks", event, -1], entry);
      }
      save(path, text);
    },
    remove() {
      for (const event of Object.keys(hooks).filter(ownIn)) {
        const left = withoutOwn(agent, listOf(event));
        set(["hooks", event], left.length > 0 ? left : undefined);
      }
      const { hooks: left, ...rest } = JSON.parse(stripComments(text));
      const isEmpty = Object.keys(left).length === 0;
      // Cursor and Copilot, which require a version, also require `hooks`.
      if (isEmpty && !format.required) set(["hooks"], undefined);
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
    text = textOf(path).trim() ? textOf(path) : "{}\n";
    settings = parseJson(agent.settings?.allowsComments ? stripComments(text, " ") : text);
  } catch (error) {
    throw badInput(`${path} cannot be read, so nothing was changed: ${messageOf(error)}`);
  }
  if (isJsonObject(settings)) {
    const { hooks = {} } = settings;
    const events = Object.values(agent.events).flat();
    const isList = (value: Json | undefined) => value === undefined || Array.isArray(value);
    if (isJsonObject(hooks) && events.every((event) => isList(hooks[event]))) {
      return { text, settings };
    }
  }
  throw badInput(`${path} does not hold ${agent.title} settings, so nothing was changed.`);
}

function withoutOwn({ name }: CodingAgent, entries: Json[]): Json[] {
  return entries.flatMap((entry) => {
    if (isOwn(entry, name)) return [];
    if (!isJsonObject(entry) || !Array.isArray(entry.hooks)) return [entry];
    const hooks = entry.hooks.filter((hook) => !isOwn(hook, name));
    return hooks.length > 0 ? [{ ...entry, hooks }] : [];
  });
}
