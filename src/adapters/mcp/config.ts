import { resolve } from "node:path";
import { badInput, messageOf } from "../../fault.ts";
import { parseSettings, readSettingsText } from "../../files/settings-file.ts";
import { quote } from "../../json/quote.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { childOf } from "../../policy/field.ts";
import { gateIn, isDisabled, serverOf } from "./config-entry.ts";
import type { UpstreamCommand, UpstreamUrl } from "./upstream-transport.ts";

/** Most clients' key, then those of VS Code's `mcp.json` and `settings.json`. */
const PLACES = [["mcpServers"], ["servers"], ["mcp", "servers"]];

/** A client's settings, as written. */
export interface ConfigFile {
  file: string;
  /** With its byte order mark, if it has one. */
  text: string;
  /** The keys that lead to the servers. */
  place: string[];
  entries: JsonObject;
}

export interface Config {
  servers: Record<string, UpstreamCommand | UpstreamUrl>;
  /** Why each server that is not disabled was left out. None quotes a value. */
  unusable: Map<string, string>;
  files: string[];
}

/** Reads JSON as clients do: comments and trailing commas are fine. */
export function readConfigFile(file: string): ConfigFile {
  const text = readSettingsText(file);
  const root = parseSettings(text, file);
  const found = PLACES.flatMap((place) => {
    const entries = place.reduce<Json | undefined>(childOf, root);
    return isJsonObject(entries) ? [{ place, entries }] : [];
  });
  const [first, second] = found.filter(({ entries }) => Object.keys(entries).length > 0);
  if (first && second) {
    const [one, other] = [first, second].map(({ place }) => quote(place.join(".")));
    throw badInput(`${file} has servers under both ${one} and ${other}. Keep one of the two.`);
  }
  const chosen = first ?? found[0];
  if (chosen) return { file, text, ...chosen };
  throw badInput(`${file} has no "mcpServers" or "servers" object, with an entry for each server.`);
}

/** The servers of a client's settings. The gateway's own entry stands for those that it fronts. */
export function readConfig(file: string, config?: Config): Config {
  const whole: Config = config ?? { servers: Object.create(null), unusable: new Map(), files: [] };
  if (whole.files.includes(resolve(file))) return whole;
  whole.files.push(resolve(file));
  const entries = Object.entries(readConfigFile(file).entries).filter(([, entry]) => isOn(entry));
  for (const [, entry] of entries) {
    const fronted = gateIn(entry)?.config;
    if (fronted !== undefined) readConfig(fronted, whole);
  }
  for (const [name, entry] of entries) {
    const gate = gateIn(entry);
    if (gate?.config !== undefined) continue;
    try {
      if (gate) throw new Error("it is behind an askfirst proxy of its own");
      whole.servers[name] = serverOf(entry, file);
    } catch (error) {
      whole.unusable.set(name, messageOf(error));
    }
  }
  // A server that reads files or processes can repeat a variable that another one uses.
  const servers = Object.values(whole.servers);
  const secrets = [...new Set(servers.flatMap((server) => server.secrets ?? []))];
  for (const server of servers) server.secrets = secrets;
  return whole;
}

function isOn(entry: Json): boolean {
  return isJsonObject(entry) && !isDisabled(entry);
}
