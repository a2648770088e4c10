import { randomBytes } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { dirname, join, parse, resolve } from "node:path";
import type { Command } from "commander";
import { AskfirstError } from "../../../fault.ts";
import { escapeHidden } from "../../../json/quote.ts";
import { draftServers, type PolicyDraft } from "../../../tuning/draft/policy.ts";
import { mainProgram } from "../../main-program.ts";
import { note } from "../../output.ts";
import type { Globals } from "../../program.ts";
import { toolList } from "./tool-lists.ts";
import { upstreamOf } from "./upstream.ts";

export interface ServerDraft extends PolicyDraft {
  /** Writes the tool list that the policy names. */
  saveList(): void;
}

/**
 * Drafts a policy from a running server's tools. Their schemas are kept beside the policy, so that
 * the proxy can tell when one changes. With no `policyFile` they are written inline.
 */
export async function draftFromServer(command: Command, policyFile?: string): Promise<ServerDraft> {
  const server = await toolList(upstreamOf(command));
  const { tools } = server;
  if (tools.length === 0) throw new AskfirstError("invalid_request", "The server lists no tools.");

  const schemas = policyFile && `${parse(policyFile).name}.tools.json`;
  const draft = draftServers([server], { schemas });
  for (const warning of draft.warnings) note(`warning: ${warning}`);
  const saveList = () => {
    if (!policyFile || !schemas) return;
    const file = join(dirname(policyFile), schemas);
    if (existsSync(file)) {
      throw new AskfirstError("invalid_request", `${file} exists already. Move it away first.`);
    }
    writeFileSync(file, `${JSON.stringify(tools, null, 2)}\n`);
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
