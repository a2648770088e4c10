import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Command } from "commander";
import { badInput } from "../../../fault.ts";
import { type SeenTool, seenFileOf } from "../../../files/seen-tools.ts";
import { escapeHidden } from "../../../json/quote.ts";
import { draftServers, type PolicyDraft } from "../../../tuning/draft/policy.ts";
import { mainProgram } from "../../main-program.ts";
import { note } from "../../output.ts";
import type { Globals } from "../../program.ts";
import { recordAsSeen, type ToolList, toolList } from "./tool-lists.ts";
import { upstreamOf } from "./upstream.ts";

export interface ServerDraft extends PolicyDraft {
  /** Writes the tool list that the policy names. */
  saveList(): void;
}

export async function readServer(command: Command) {
  const server = await toolList(upstreamOf(command));
  if (server.tools.length === 0) throw badInput("The server lists no tools.");
  return server;
}

/**
 * Drafts a policy from running servers' tools. Their schemas are kept beside the policy, so that
 * the proxy can tell when one changes. With no `policyFile` they are written inline.
 */
export function draftFromServers(lists: readonly ToolList[], policyFile?: string): ServerDraft {
  const draft = draftServers(lists, { schemas: policyFile && basename(seenFileOf(policyFile)) });
  const saveList = () => {
    if (!policyFile) return;
    const file = seenFileOf(policyFile);
    if (existsSync(file)) throw badInput(`${file} exists already. Move it away first.`);
    recordAsSeen(
      policyFile,
      lists.flatMap(({ tools }): SeenTool[] => tools),
    );
    note(escapeHidden(`Wrote ${file}.`));
  };
  return { ...draft, saveList };
}

/** The client's entry for the proxy. A client chooses its own folder, so every path is absolute. */
export function proxyEntry(command: Command, name: string, more: string[]) {
  const { policy, data, tenant } = command.optsWithGlobals<Globals & { tenant?: string }>();
  const args = [
    ...process.execArgv,
    ...[mainProgram, "mcp", "--name", name, "--policy", resolve(policy), "--data", resolve(data)],
    ...(tenant === undefined ? [] : ["--tenant", tenant]),
    ...more,
  ];
  return { command: process.execPath, args };
}

export function clientSettings(command: Command): string {
  const { database } = command.optsWithGlobals<Globals>();
  const server = upstreamOf(command);
  const upstream =
    "url" in server
      ? ["--upstream", String(server.url)]
      : ["--", ...[server.command, ...(server.args ?? [])].map(absoluteIfPath)];
  const name = `server-${randomBytes(2).toString("hex")}`;
  const entry = JSON.stringify(proxyEntry(command, name, upstream));
  const hasSecrets = database || ("url" in server && Object.keys(server.headers ?? {}).length > 0);
  const secrets = hasSecrets ? "\nAdd the database URL, token or headers that you gave here." : "";
  return `{ "mcpServers": {\n  "${name}": ${escapeHidden(entry)}\n} }${secrets}`;
}

/** A bare word may be a subcommand or a package that shares a file's name. */
function absoluteIfPath(word: string): string {
  return /[./]/.test(word) && existsSync(word) ? resolve(word) : word;
}
