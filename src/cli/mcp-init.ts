import { existsSync, writeFileSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import type { Command } from "commander";
import { AskfirstError } from "../fault.ts";
import { draftPolicy, type PolicyDraft } from "../insight/draft-policy.ts";
import { escapeHidden } from "../json/quote.ts";
import { upstreamOf } from "./mcp-upstream.ts";
import { note } from "./output.ts";

export interface ServerDraft extends PolicyDraft {
  /** Writes the tool list that the policy names. */
  saveList(): void;
}

/**
 * Drafts a policy from a running server's tools. Their schemas are kept beside the policy, so that
 * the proxy can tell when one changes. With no `policyFile` they are written inline.
 */
export async function draftFromServer(command: Command, policyFile?: string): Promise<ServerDraft> {
  const server = upstreamOf(command);
  const { Upstream } = await import("../adapters/mcp/upstream.ts");
  const upstream = new Upstream(server);
  const tools = await upstream.tools().finally(() => upstream.close());
  if (tools.length === 0) throw new AskfirstError("invalid_request", "The server lists no tools.");

  const schemas = policyFile && `${parse(policyFile).name}.tools.json`;
  const draft = draftPolicy(tools, { schemas });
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
