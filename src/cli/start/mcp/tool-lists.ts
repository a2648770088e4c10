import type { Command } from "commander";
import { within } from "../../../adapters/mcp/timeout.ts";
import type { UpstreamServer } from "../../../adapters/mcp/upstream-transport.ts";
import { badInput, messageOf } from "../../../fault.ts";
import { replaceFile } from "../../../files/durable.ts";
import { listedIn, readSeen, type SeenTool, seenFileOf } from "../../../files/seen-tools.ts";
import { escapeHidden } from "../../../json/quote.ts";
import type { ServerTools } from "../../../tuning/draft/policy.ts";
import { note } from "../../output.ts";
import { configOf, upstreamOf } from "./upstream.ts";

/** A first start by `npx` or `uvx` downloads the server. */
const PATIENCE_MS = 30_000;

export type ToolList = ServerTools & { tools: SeenTool[] };

/** Starts each server, lists its tools and stops it. One that fails is left out, with a warning. */
export async function toolLists(servers: Record<string, UpstreamServer>) {
  const lists = Object.entries(servers).map(([name, server]) =>
    toolList(server, name, PATIENCE_MS).catch((error) => {
      note(escapeHidden(`warning: ${messageOf(error)} Its tools were not read.`));
      return [];
    }),
  );
  return (await Promise.all(lists)).flat();
}

export async function toolList(
  server: UpstreamServer,
  name?: string,
  ms = 2 * PATIENCE_MS,
): Promise<ToolList> {
  const { ownNameOf, Upstream } = await import("../../../adapters/mcp/upstream.ts");
  const upstream = new Upstream(server, {}, name);
  try {
    const done = await within(ms, upstream.tools());
    if (!done) {
      const which = ["The MCP server", name ?? []].flat().join(" ");
      throw badInput(`${which} did not answer in ${ms / 1000} s.`);
    }
    const tools = [...new Map(done.value.map((tool) => [tool.name, tool])).values()];
    const ownNames = new Map(tools.map((tool) => [tool.name, ownNameOf(tool)]));
    const product = (await upstream.connection()).getServerVersion()?.name;
    return { name, product, tools, ownNames };
  } finally {
    await upstream.close();
  }
}

/** The tools of the servers in `config`, or else of the one that the command line names. */
export async function offeredTools(command: Command, config: string | undefined) {
  const lists =
    config === undefined
      ? [await toolList(upstreamOf(command))]
      : await toolLists(configOf(command, config).servers);
  return lists.flatMap(({ tools }): SeenTool[] => tools);
}

/** Adds tools to those seen, each in place of any of its name. */
export function recordAsSeen(policyFile: string, tools: readonly SeenTool[]): void {
  const all = new Map([...readSeen(policyFile), ...listedIn([...tools])]);
  replaceFile(seenFileOf(policyFile), `${JSON.stringify([...all.values()], null, 2)}\n`);
}
