import type { Command } from "commander";
import { type Config, readConfig } from "../../../adapters/mcp/config.ts";
import type { UpstreamCommand, UpstreamUrl } from "../../../adapters/mcp/upstream-transport.ts";
import { badInput } from "../../../fault.ts";
import { escapeHidden } from "../../../json/quote.ts";
import { note } from "../../output.ts";
import type { Globals } from "../../program.ts";
import { repeated } from "../../values.ts";

interface UpstreamOptions {
  upstream?: string;
  header?: string[];
}

/** Adds the two ways to name an MCP server: a command after `--`, or an address. */
export function withUpstreamOptions(command: Command): Command {
  return command
    .argument("[command...]", "after --, the command that starts the MCP server")
    .option("--upstream <url>", "a Streamable HTTP server, instead of a command")
    .option("--header <line>", 'a header for that server, as "Name: value"; repeatable', repeated);
}

export function upstreamOf(command: Command): UpstreamCommand | UpstreamUrl {
  const { upstream: url, header = [] } = command.opts<UpstreamOptions>();
  const [program, ...args] = command.args;
  if (url === undefined && program && header.length === 0) return { command: program, args };
  if (url === undefined || program !== undefined) {
    throw badInput(
      "Name one MCP server: its command after --, or --upstream URL and any --header.",
    );
  }
  const token = process.env.ASKFIRST_UPSTREAM_TOKEN?.trim();
  const lines = token ? [`Authorization: Bearer ${token}`, ...header] : header;
  const { data } = command.optsWithGlobals<Globals>();
  return { url, headers: Object.fromEntries(lines.map(headerOf)), data };
}

/** The servers of a client's settings. Says which of them cannot be used. */
export function configOf(command: Command, file: string): Config {
  const { upstream, header } = command.opts<UpstreamOptions>();
  if (command.args.length > 0 || upstream !== undefined || header) {
    throw badInput("Give a file of servers or one server, not both.");
  }
  const config = readConfig(file);
  const { data } = command.optsWithGlobals<Globals>();
  for (const server of Object.values(config.servers)) if ("url" in server) server.data = data;
  for (const [name, why] of config.unusable) {
    note(escapeHidden(`warning: The server ${name} is left out: ${why.replace(/\.$/, "")}.`));
  }
  if (Object.keys(config.servers).length > 0) return config;
  throw badInput(`${file} has no server that is enabled and can be used.`);
}

/** The message does not repeat the line, which may hold a credential. */
function headerOf(line: string): [string, string] {
  const [, name, value] = /^\s*([\w-]+)\s*:([ -~]*)$/.exec(line) ?? [];
  if (name && value?.trim()) return [name.toLowerCase(), value.trim()];
  throw badInput('Write each header as "Name: value", on one line and in ASCII.');
}
