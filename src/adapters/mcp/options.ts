import { mkdirSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { check, identifier } from "../../actions/inputs.ts";
import { waitMs } from "../../client/wait.ts";
import { badInput, messageOf } from "../../fault.ts";
import { realPaths } from "../../files/real-path.ts";
import { escapeHidden, quote } from "../../json/quote.ts";
import type { Json, JsonObject } from "../../json/value.ts";
import type { Api } from "../../operations/api.ts";
import { normalName } from "../../people/person.ts";
import { type FileMap, fileMapIn } from "../file-map.ts";
import { environmentOf } from "./environment.ts";
import type { McpFacts } from "./facts.ts";
import { digestOf } from "./receipts.ts";
import { type UpstreamServer, urlOf } from "./upstream-transport.ts";

const LONGEST_WAIT_MS = 24 * 60 * 60 * 1000;

/** Variables that shells, terminals and clients set anew at each start. */
const OF_SESSION =
  /^(_|PATH|PWD|OLDPWD|SHLVL|WINDOWID|GPG_TTY|(TERM|TMUX|XDG_|VSCODE_|CLAUDE|npm_).*|SSH_(AUTH_SOCK|AGENT_PID|CLIENT|CONNECTION|TTY)|.*SESSION_?ID)$/;

export interface McpProxyOptions extends McpOptions {
  upstream: UpstreamServer;
}

export interface McpGatewayOptions extends McpOptions {
  /** By name. The tools of each are `NAME__TOOL`. */
  servers: Record<string, UpstreamServer>;
  /**
   * Hears each server's tools once, before clients do: first those of all that start in time, then
   * those of each late one. The policy is read again afterwards.
   */
  onFirstList?: ((tools: (JsonObject & { name: string })[]) => Promise<void>) | undefined;
}

interface McpOptions {
  /** `gate.agent(name)`, or `connect` with a key that has the roles agent, executor and attest. */
  client: Api;
  /**
   * Tells this server from the agent's others, so that an approved call runs on no other. The
   * default is a digest of the command, its folder and its environment, or of the URL and its
   * headers. A function needs a name.
   */
  name?: string | undefined;
  /** How long a held call waits before it answers "pending": seconds, or `45s`, the default. */
  wait?: number | string | undefined;
  facts?: McpFacts | undefined;
  /** The person for whom the agent acts, who then cannot approve its calls. */
  user?: string | undefined;
  /** The folder that relative path arguments start from. */
  base?: string | undefined;
  /** More files and folders that no path argument may reach. */
  protect?: readonly string[] | undefined;
  /** Vouches that a tool which answers with an error has changed nothing. */
  cleanErrors?: boolean | undefined;
  /** Where retries are remembered across a restart; `.askfirst` by default, or `:memory:`. */
  data?: string | undefined;
  /** Hears of tools that need scoring, a gate that is down and the like. Default: stderr. */
  onNotice?: ((message: string) => void) | undefined;
}

export type Settings = ReturnType<typeof settingsOf>;

/** The options, checked and with their defaults. */
export function settingsOf(options: McpProxyOptions | McpGatewayOptions) {
  const { data = ".askfirst", protect = [], onNotice = printNotice } = options;
  const wait = waitMs(options.wait ?? 45);
  if (wait > LONGEST_WAIT_MS) throw badInput("wait: at most 24h");
  const base = options.base === undefined ? undefined : resolve(options.base);
  if (base !== undefined && !statSync(base, { throwIfNoEntry: false })?.isDirectory()) {
    throw badInput(`base: ${quote(base)} is not a folder`);
  }
  const { user } = options;
  const run = check(identifier, `mcp:${nameOf(options)}`, "name");
  const inMemory = data === ":memory:";
  return {
    api: options.client,
    run,
    user: user === undefined ? undefined : normalName(check(identifier, user, "user")),
    base,
    data,
    waitMs: wait,
    facts: options.facts,
    cleanErrors: options.cleanErrors ?? false,
    protect: [...(inMemory ? [] : [data]), ...protect].flatMap((path) =>
      realPaths(path, process.cwd()),
    ),
    files: inMemory
      ? new Map<string, JsonObject>()
      : writableFileMap(resolve(data, "mcp", shortDigest([run]))),
    notice: (message: string) => onNotice(escapeHidden(message)),
  };
}

function writableFileMap(folder: string): FileMap<JsonObject> {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (cause) {
    throw badInput(`The proxy needs a data folder that it can write to (${messageOf(cause)}).`);
  }
  return fileMapIn(folder);
}

function nameOf(options: McpProxyOptions | McpGatewayOptions): string {
  const servers = "servers" in options ? Object.values(options.servers) : [options.upstream];
  for (const server of servers) if ("url" in server) urlOf(server);
  if (options.name !== undefined) return check(identifier, options.name, "name");
  if (!("servers" in options)) return digestOfServer(options.upstream, false);
  const named = Object.entries(options.servers).map(([name, each]) => [
    name,
    digestOfServer(each, true),
  ]);
  return shortDigest([Object.fromEntries(named)]);
}

function digestOfServer(upstream: UpstreamServer, inGateway: boolean): string {
  if (typeof upstream === "function") {
    throw badInput("name: give one when upstream is a function");
  }
  // A digest, because all of these often hold a credential. Staging and production may differ in
  // nothing but a header or a variable, and one must not run what was approved for the other.
  if ("url" in upstream) return shortDigest([urlOf(upstream).href, upstream.headers ?? {}]);
  const { cwd = ".", command, args = [] } = upstream;
  const settings = Object.entries(environmentOf(upstream.env, inGateway)).filter(
    ([name]) => !OF_SESSION.test(name),
  );
  return shortDigest([resolve(cwd), command, ...args, Object.fromEntries(settings)]);
}

function shortDigest(words: Json[]): string {
  return digestOf(words).slice(0, 16);
}

function printNotice(message: string): void {
  console.error(`askfirst mcp: ${message}`);
}
