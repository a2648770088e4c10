import { homedir } from "node:os";
import { basename, dirname, resolve, sep } from "node:path";
import { parseEnv } from "node:util";
import { z } from "zod";
import { readSettingsText } from "../../files/settings-file.ts";
import type { Json } from "../../json/value.ts";
import { childOf } from "../../policy/field.ts";
import { credentialsIn } from "./credentials.ts";
import { type UpstreamCommand, type UpstreamUrl, urlOf } from "./upstream-transport.ts";

/** `${NAME}`, `${env:NAME}`, `${NAME:-default}` and `${input:id}`. */
export const VARIABLE = /\$\{(?:(env|input):)?([\w.-]+)(?::-([^}]*))?\}/g;

const PROGRAM = /(?:^|[\\/])(?:askfirst(?:@[^\\/]*|\.cmd)?|(?:dist|src)[\\/]cli[\\/]main\.[jt]s)$/;

const word = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const words = z.array(word).nullish();
const settings = z.record(z.string(), word.nullable()).nullish();
const text = z.string().nullish();

/** The keys of the common clients. Any other is the client's own business. */
const entrySchema = z.object({
  type: text,
  transport: text.catch(undefined),
  command: text,
  args: words,
  env: settings,
  envFile: text,
  cwd: text,
  url: text,
  httpUrl: text,
  serverUrl: text,
  headers: settings,
  includeTools: words,
  excludeTools: words,
  disabledTools: words,
});

export function isDisabled(entry: Json): boolean {
  const says = (key: string) => String(childOf(entry, key)).toLowerCase();
  return says("disabled") === "true" || says("enabled") === "false";
}

/** Set if the entry starts `askfirst mcp`, with the file of its servers if it is a gateway. */
export function gateIn(entry: Json): { config?: string | undefined } | undefined {
  const line = [childOf(entry, "command"), childOf(entry, "args")].flat().map(String);
  const start = line.findIndex((each) => PROGRAM.test(each));
  const own = line.slice(start + 1).flatMap((each) => each.split(/(?<=^--config)=/));
  if (start < 0 || !own.includes("mcp")) return undefined;
  const end = own.includes("--") ? own.indexOf("--") : undefined;
  const flag = own.slice(0, end).indexOf("--config");
  return { config: flag < 0 ? undefined : own[flag + 1] };
}

/** Throws why the entry cannot be used, in words that quote none of its values. */
export function serverOf(entry: Json, file: string): UpstreamCommand | UpstreamUrl {
  const { data, error } = entrySchema.safeParse(entry);
  if (!data) throw new Error(`its "${String(error.issues[0]?.path[0])}" has the wrong form`);
  const { fill, used } = variablesFor(file);
  const filled = (given: z.infer<typeof settings>) =>
    Object.fromEntries(
      Object.entries(given ?? {}).flatMap(([key, value]) =>
        value === null ? [] : [[key, fill(value)]],
      ),
    );
  const common = () => ({
    secrets: credentialsIn(used),
    includeTools: data.includeTools ?? undefined,
    excludeTools: [...(data.excludeTools ?? []), ...(data.disabledTools ?? [])],
  });
  const type = (data.type ?? data.transport)?.toLowerCase().replace(/[-_]/g, "");
  const address = data.url ?? data.httpUrl ?? data.serverUrl;
  if (type && !["stdio", "local", "http", "streamablehttp", "remote", "sse"].includes(type)) {
    throw new Error('its "type" is not stdio, http or sse');
  }
  if (data.command && (!address || type === "stdio")) {
    const env = { ...(data.envFile ? envIn(fill(data.envFile)) : {}), ...filled(data.env) };
    const [command, args] = [fill(data.command), data.args?.map(fill)];
    return { command, args, env, cwd: data.cwd ? fill(data.cwd) : undefined, ...common() };
  }
  if (!address || (data.command && !type)) throw new Error('it needs a "command" or a "url"');
  const url = urlOf({ url: fill(address) });
  const headers = filled(data.headers);
  for (const [name, value] of url.searchParams) used[name] = value;
  const sse = type === "sse" || (!type && /\/sse\/?$/.test(url.pathname));
  return { url, headers, sse, ...common() };
}

function envIn(file: string): Record<string, string> {
  return parseEnv(readSettingsText(file).replace(/^\uFEFF/, "")) as Record<string, string>;
}

function variablesFor(file: string) {
  let workspaceFolder = dirname(resolve(file));
  while (/^\.(?:vscode|cursor|gemini)$|.\.askfirst$/.test(basename(workspaceFolder))) {
    workspaceFolder = dirname(workspaceFolder);
  }
  const ofEditors = new Map(
    Object.entries({ workspaceFolder, userHome: homedir(), pathSeparator: sep }),
  );
  const used: Record<string, string> = {};
  function valueFor(_: string, kind: string | undefined, name: string, fallback?: string): string {
    if (kind === "input") throw new Error(`only its client can ask for the input ${name}`);
    const own = kind ? undefined : ofEditors.get(name);
    if (own !== undefined) return own;
    // The gate's key and database must not reach the program that is being guarded.
    if (/^ASKFIRST_/i.test(name)) throw new Error(`the variable ${name} is the gate's own`);
    const value = process.env[name] || (fallback ?? process.env[name]);
    if (value === undefined) throw new Error(`the variable ${name} is not set`);
    used[name] = value;
    return value;
  }
  return { used, fill: (written: string) => written.replace(VARIABLE, valueFor) };
}
