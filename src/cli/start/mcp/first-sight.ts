import { existsSync } from "node:fs";
import type { Command } from "commander";
import { loadPolicy } from "../../../files/load-policy.ts";
import { readSeen, type SeenTool, seenFileOf } from "../../../files/seen-tools.ts";
import { activateAtStart } from "../../../gate/activate.ts";
import type { Core } from "../../../gate/core.ts";
import { escapeHidden } from "../../../json/quote.ts";
import { DEFAULT_TENANT, operator } from "../../../people/actor.ts";
import { standInsOf } from "../../../policy/patterns/table.ts";
import { hasUsableSchema } from "../../../tuning/draft/policy.ts";
import { note } from "../../output.ts";
import { loadWithWarnings } from "../../policy/apply.ts";
import type { Globals } from "../../program.ts";
import { recordAsSeen } from "./tool-lists.ts";

/** A policy with patterns and no list of tools covers those that its first start finds. */
export async function needsFirstSight(policyFile: string): Promise<boolean> {
  if (existsSync(seenFileOf(policyFile))) return false;
  const policy = await loadPolicy(policyFile);
  return policy.document.schemas === undefined && standInsOf(policy).length > 0;
}

export function recordFirstSight(policyFile: string, tools: readonly SeenTool[]): void {
  const seen = readSeen(policyFile);
  const fresh = tools.filter((tool) => !seen.has(tool.name) && hasUsableSchema(tool));
  if (fresh.length === 0) return;
  recordAsSeen(policyFile, fresh);
  note(escapeHidden(`Wrote ${seenFileOf(policyFile)}: the tools that the patterns cover.`));
}

/** A gateway waits for no server, so it applies the policy again as they list their tools. */
export function firstSightOn(core: Core, command: Command) {
  const { policy: file } = command.optsWithGlobals<Globals>();
  let hasWarned = false;
  return async (tools: readonly SeenTool[]): Promise<void> => {
    // A late server must not bring in an edit that nobody has applied.
    const isActive = (await loadPolicy(file)).hash === (await core.policy()).hash;
    recordFirstSight(file, tools);
    const policy = await (hasWarned ? loadPolicy(file) : loadWithWarnings(command));
    hasWarned = true;
    const warning = isActive
      ? await activateAtStart(core, { policy, named: file, by: operator(DEFAULT_TENANT, "cli") })
      : `${file} is not the active policy. Its patterns cover these tools after "askfirst policy apply".`;
    if (warning) note(escapeHidden(`warning: ${warning}`));
  };
}
