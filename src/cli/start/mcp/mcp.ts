import { Console } from "node:console";
import { once } from "node:events";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { InvalidArgumentError, Option } from "commander";
import {
  type McpFacts,
  type McpGatewayOptions,
  type McpListenOptions,
  type McpProxyOptions,
  mcpGateway,
  mcpProxy,
} from "../../../adapters/mcp/index.ts";
import { badInput, messageOf } from "../../../fault.ts";
import { tenantOption } from "../../access.ts";
import type { Define } from "../../commands.ts";
import { print } from "../../output.ts";
import type { Globals } from "../../program.ts";
import { untilStopped } from "../../signals.ts";
import { repeated, wholeNumber } from "../../values.ts";
import { keptFor } from "./adopt.ts";
import { withAgent } from "./gate.ts";
import { clientSettings } from "./settings.ts";
import { configOf, upstreamOf, withUpstreamOptions } from "./upstream.ts";

interface McpOptions {
  config?: string;
  wait: string;
  name?: string;
  user?: string;
  facts?: string;
  base?: string;
  protect?: string[];
  cleanErrors?: boolean;
  listen?: { host: string | undefined; port: number };
  origin?: string[];
}

export const mcp: Define = (command) => {
  withUpstreamOptions(command)
    .usage("[options] (--config FILE | -- COMMAND…)")
    .option("--config <file>", "front every server of this mcpServers file, as one")
    .option("--wait <time>", 'how long a held call waits before it answers "pending"', "45s")
    .option("--facts <module>", "a module whose default export looks up a call's facts")
    .option("--name <name>", "tells this server from the agent's others")
    .option("--user <email>", "the person for whom the agent acts")
    .option("--base <folder>", "where relative path arguments start")
    .option("--protect <path>", "a file or folder that no path may reach; repeatable", repeated)
    .option("--clean-errors", "a tool that answers with an error has changed nothing")
    .option("--listen <[host:]port>", "serve HTTP, to holders of ASKFIRST_MCP_TOKEN", addressOf)
    .option("--origin <origin>", "a web page that may call over HTTP; repeatable", repeated)
    .option("--agent <name>", 'the agent, on a local store (default: "mcp")')
    .addOption(tenantOption())
    .addOption(new Option("--url <url>", "a remote gate").env("ASKFIRST_URL"))
    .addOption(new Option("--key <key>", "the proxy's key to that gate").env("ASKFIRST_KEY"))
    .action(async (_words: string[], options: McpOptions) => {
      const config = options.config === undefined ? undefined : configOf(command, options.config);
      const behind: Pick<McpGatewayOptions, "servers"> | Pick<McpProxyOptions, "upstream"> = config
        ? { servers: config.servers }
        : { upstream: upstreamOf(command) };
      const listening = listenOptionsOf(options);
      // Stdout belongs to the protocol, and a facts module may well log.
      globalThis.console = new Console(process.stderr);
      const facts = options.facts === undefined ? undefined : await loadFacts(options.facts);
      const { policy, data } = command.optsWithGlobals<Globals>();
      const protect = [
        policy,
        options.facts ?? [],
        options.protect ?? [],
        clientSettings(),
        config?.files.flatMap((file) => [file, keptFor(file).folder]) ?? [],
      ].flat();

      await withAgent(command, (client, onFirstList) =>
        untilStopped(async ({ signal }) => {
          const stopped = once(signal, "abort");
          const settings = { ...options, ...behind, client, facts, protect, data, onFirstList };
          const proxy = "servers" in settings ? mcpGateway(settings) : mcpProxy(settings);
          try {
            if (listening) print(`askfirst is listening on ${(await proxy.listen(listening)).url}`);
            await (listening ? stopped : Promise.race([stopped, proxy.serveStdio()]));
          } finally {
            await proxy.close();
          }
        }),
      );
      // A facts module may hold connections open, which would keep the process alive.
      if (facts) setTimeout(() => process.exit(), 100).unref();
    });
};

function addressOf(text: string): McpOptions["listen"] {
  const [, host, port = ""] = /^(?:\[?(.*?)\]?:)?(\d+)$/.exec(text) ?? [];
  if (port === "") throw new InvalidArgumentError("Write a port, or HOST:PORT.");
  return { host, port: wholeNumber(0, 65_535)(port) };
}

function listenOptionsOf({ listen, origin }: McpOptions): McpListenOptions | undefined {
  const token = process.env.ASKFIRST_MCP_TOKEN;
  if (listen && token) return { ...listen, token, origins: origin };
  if (listen)
    throw badInput("--listen needs ASKFIRST_MCP_TOKEN: a long secret for clients to send.");
  if (origin) throw badInput("--origin needs --listen.");
  return undefined;
}

async function loadFacts(file: string): Promise<McpFacts> {
  const module = await import(pathToFileURL(resolve(file)).href).catch((cause) => {
    throw badInput(`--facts: ${file} cannot be loaded. ${messageOf(cause)}`);
  });
  const facts = module.facts ?? module.default;
  if (typeof facts === "function") return facts;
  throw badInput(`--facts: the default export of ${file} must be a function.`);
}
