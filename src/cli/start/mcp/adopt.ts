import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type ConfigFile, readConfigFile } from "../../../adapters/mcp/config.ts";
import { gateIn, VARIABLE } from "../../../adapters/mcp/config-entry.ts";
import { badInput } from "../../../fault.ts";
import { replaceFile } from "../../../files/durable.ts";
import { withoutValue, withValue } from "../../../files/settings-edit.ts";
import { parseSettings } from "../../../files/settings-file.ts";
import { quote } from "../../../json/quote.ts";
import type { Json, JsonObject } from "../../../json/value.ts";
import { childOf } from "../../../policy/field.ts";

const PRIVATE = 0o600;

/** Where a client's servers go when the gateway takes their place. They may hold credentials. */
export function keptFor(file: string) {
  const folder = `${resolve(file)}.askfirst`;
  return { folder, servers: join(folder, "servers.json"), backup: join(folder, "backup.json") };
}

/** The gateway's entry among a client's, by name. */
export function gatewayIn({ entries }: ConfigFile) {
  const name = Object.keys(entries).find((key) => gateIn(entries[key] ?? null)?.config);
  return name === undefined ? undefined : { name, config: gateIn(entries[name] ?? null)?.config };
}

/** A client may give a server only the variables that its entry names, so the gateway's names all. */
export function variablesOf(entries: JsonObject): JsonObject {
  const used = [...JSON.stringify(entries).matchAll(VARIABLE)].filter(
    ([, kind, name = "", fallback]) =>
      kind !== "input" && fallback === undefined && process.env[name] !== undefined,
  );
  return Object.fromEntries(used.map(([written, , name]) => [name, written]));
}

/**
 * Moves the named servers out of a client's settings, and puts `gateway` in their place. The
 * settings change last and in one step, so a failure leaves them whole. False if nothing moved.
 */
export function adopt(file: string, names: readonly string[], gateway: JsonObject): boolean {
  const settings = readConfigFile(file);
  const kept = keptFor(file);
  const own = gatewayIn(settings);
  const moving = Object.entries(settings.entries).filter(
    ([name]) => names.includes(name) && name !== own?.name,
  );
  if (moving.length === 0) return false;
  if (own && own.config !== kept.servers) {
    throw badInput(`${file} has a gateway entry already, ${quote(own.name)}. Remove it first.`);
  }
  const earlier = existsSync(kept.servers) ? readConfigFile(kept.servers).entries : {};
  refuseClash(file, moving, earlier);
  const mcpServers = { ...earlier, ...Object.fromEntries(moving) };
  mkdirSync(kept.folder, { recursive: true, mode: 0o700 });
  replaceFile(join(kept.folder, ".gitignore"), "*\n");
  if (!own) replaceFile(kept.backup, settings.text, PRIVATE);
  replaceFile(kept.servers, `${JSON.stringify({ mcpServers }, null, 2)}\n`, PRIVATE);

  let name = own?.name ?? "askfirst";
  while (!own && Object.hasOwn(settings.entries, name)) name += "-gateway";
  const entry = (own && (settings.entries[name] as JsonObject)) ?? gateway;
  const env = { ...variablesOf(mcpServers), ...Object(childOf(entry, "env")) };
  const whole = Object.keys(env).length > 0 ? { ...entry, env } : entry;
  const changes: Change[] = moving.map(([moved]) => [moved, undefined]);
  if (!isDeepStrictEqual(whole, settings.entries[name])) changes.unshift([name, whole]);
  replaceFile(file, edited(settings, changes));
  return true;
}

/** Puts the servers back. If nothing else has changed since, the file is the backup to the byte. */
export function restore(file: string): void {
  const kept = keptFor(file);
  if (!existsSync(kept.servers) || !existsSync(kept.backup)) {
    throw badInput(`There is nothing to restore: ${kept.folder} holds no servers.`);
  }
  const [settings, backup] = [readConfigFile(file), readConfigFile(kept.backup)];
  const own = gatewayIn(settings);
  const changes: Change[] = Object.entries(readConfigFile(kept.servers).entries);
  refuseClash(file, changes, settings.entries);
  const text = edited(settings, own ? [...changes, [own.name, undefined]] : changes);
  const isAsBefore = isDeepStrictEqual(parseSettings(text, file), parseSettings(backup.text, file));
  replaceFile(file, isAsBefore ? backup.text : text);
  rmSync(isAsBefore ? kept.folder : kept.servers, { recursive: true });
}

type Change = [name: string, entry: Json | undefined];

function refuseClash(file: string, moving: readonly Change[], there: JsonObject): void {
  for (const [name, entry] of moving) {
    if (!Object.hasOwn(there, name) || isDeepStrictEqual(there[name], entry)) continue;
    throw badInput(`${quote(name)} is in both ${file} and ${keptFor(file).servers}. Remove one.`);
  }
}

function edited({ file, text, place }: ConfigFile, changes: readonly Change[]): string {
  const mark = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  const result = changes.reduce(
    (sofar, [name, entry]) =>
      entry === undefined
        ? withoutValue(sofar, [...place, name])
        : withValue(sofar, [...place, name], entry),
    text.slice(mark.length),
  );
  // A client that cannot read its settings starts no server at all.
  parseSettings(result, file);
  return mark + result;
}
