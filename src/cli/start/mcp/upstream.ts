import type { Command } from "commander";
import type { UpstreamCommand, UpstreamUrl } from "../../../adapters/mcp/upstream-transport.ts";
import { badInput } from "../../../fault.ts";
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
  return { url, headers: Object.fromEntries(lines.map(headerOf)) };
}

/** The message does not repeat the line, which may hold a credential. */
function headerOf(line: string): [string, string] {
  const [, name, value] = /^\s*([\w-]+)\s*:([ -~]*)$/.exec(line) ?? [];
  if (name && value?.trim()) return [name.toLowerCase(), value.trim()];
  throw badInput('Write each header as "Name: value", on one line and in ASCII.');
}
