import { existsSync } from "node:fs";
import type { Command } from "commander";
import { within } from "../../../adapters/mcp/timeout.ts";
import type { UpstreamServer } from "../../../adapters/mcp/upstream-transport.ts";
import { badInput, messageOf } from "../../../fault.ts";
import { replaceFile } from "../../../files/durable.ts";
import { loadPolicy } from "../../../files/load-policy.ts";
import { listedIn, readSeen, type SeenTool, seenFileOf } from "../../../files/seen-tools.ts";
import { escapeHidden } from "../../../json/quote.ts";
import { standInsOf } from "../../../policy/patterns/table.ts";
import { hasUsableSchema, type ServerTools } from "../../../tuning/draft/policy.ts";
import { note } from "../../output.ts";
import { configOf, upstreamOf } from "./upstream.ts";

/** A first start by `npx` or `uvx` downloads the server. */
const PATIENCE_MS = 30_000;

export type ToolList = ServerTools & { tools: SeenTool[] };

/** Starts each server, lists its tools and stops it. One that fails is left out, with a warning. */
export async function toolLists(servers: Record<string, UpstreamServer>, ms = PATIENCE_MS) {
  const lists = Object.entries(servers).map(([name, server]) =>
    toolList(server, name, ms).catch((error) => {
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
export async function offeredTools(command: Command, config: string | undefined, ms?: number) {
  const lists =
    config === undefined
      ? [await toolList(upstreamOf(command), undefined, ms)]
      : await toolLists(configOf(command, config).servers, ms);
  return lists.flatMap(({ tools }): SeenTool[] => tools);
}

/** Adds tools to those seen, each in place of any of its name. */
export function recordAsSeen(policyFile: string, tools: readonly SeenTool[]): void {
  const all = new Map([...readSeen(policyFile), ...listedIn([...tools])]);
  replaceFile(seenFileOf(policyFile), `${JSON.stringify([...all.values()], null, 2)}\n`);
}

/** A policy with patterns and no list of tools is applied with those that are offered now. */
export async function recordFirstSight(command: Command, policyFile: string): Promise<void> {
  if (existsSync(seenFileOf(policyFile))) return;
  const policy = await loadPolicy(policyFile);
  if (policy.document.schemas !== undefined || standInsOf(policy).length === 0) return;
  // The client is waiting for its first answer.
  const tools = await offeredTools(command, command.opts().config, PATIENCE_MS / 2);
  if (tools.length === 0) return;
  recordAsSeen(policyFile, tools.filter(hasUsableSchema));
  note(escapeHidden(`Wrote ${seenFileOf(policyFile)}: the tools that the patterns cover.`));
}
