import type { Command } from "commander";
import { diffLines } from "diff";
import { badInput } from "../../fault.ts";
import { loadPolicy } from "../../files/load-policy.ts";
import { listedIn, readSeen, type SeenTool, seenFileOf } from "../../files/seen-tools.ts";
import { canonical } from "../../json/canonical.ts";
import { escapeHidden, quote } from "../../json/quote.ts";
import type { Tool } from "../../policy/policy.ts";
import { suggest } from "../../policy/read/suggest.ts";
import { hasUsableSchema } from "../../tuning/draft/policy.ts";
import type { Define } from "../commands.ts";
import { note, print } from "../output.ts";
import type { Globals } from "../program.ts";
import { offeredTools, recordAsSeen } from "../start/mcp/tool-lists.ts";
import { withUpstreamOptions } from "../start/mcp/upstream.ts";
import { repeated } from "../values.ts";

interface Options {
  mcpConfig?: string;
  accept?: string[];
  acceptAll?: boolean;
}

export const addPolicyReview: Define = (group) => {
  withUpstreamOptions(group.command("review"))
    .description("show the MCP tools that are new or have changed, and accept them")
    .option("--mcp-config <file>", "every server of this mcpServers file, instead of one")
    .option("--accept <tool>", "record this tool as seen; repeatable", repeated)
    .option("--accept-all", "record all of them as seen")
    .action(async (_words: string[], options: Options, command: Command) => {
      const file = command.optsWithGlobals<Globals>().policy;
      const policy = await loadPolicy(file);
      const [listed, seen] = [listedIn(policy.document.schemas), readSeen(file)];
      const found = [...listedIn(await offeredTools(command, options.mcpConfig)).values()]
        .map((now) => ({ now, was: listed.get(now.name), tool: policy.tools.get(now.name) }))
        .filter(({ now, was, tool }) =>
          was ? canonical(was) !== canonical(now) : !tool || tool.pattern,
        );
      const names = found.map(({ now }) => now.name);
      for (const name of options.accept?.filter((each) => !names.includes(each)) ?? []) {
        throw badInput(`${quote(name)} is not new or changed. ${suggest(name, names)}`);
      }
      if (found.length === 0) return print("No tool that was read is new or has changed.");

      const accepted: SeenTool[] = [];
      for (const { now, was, tool } of found) {
        if (options.accept && !options.accept.includes(now.name)) continue;
        const obstacle = obstacleTo(now, tool, was !== undefined && !seen.has(now.name));
        const entry = `${tool?.pattern ?? "its entry"} gives it the class ${tool?.class}.`;
        const heading = `${now.name} ${was ? "has changed" : "is new"}: ${obstacle ?? entry}`;
        print(`${[heading, ...changeOf(was, now)].map(escapeHidden).join("\n")}\n`);
        if (!obstacle) accepted.push(now);
      }
      if (accepted.length === 0) return;
      if (!options.accept && !options.acceptAll) {
        return note("If a tool fits its class, run this again with --accept TOOL or --accept-all.");
      }
      recordAsSeen(file, accepted);
      const where = `Recorded ${accepted.length} as seen in ${seenFileOf(file)}.`;
      note(escapeHidden(`${where} To make that count, run "askfirst policy apply".`));
    });
};

function obstacleTo(now: SeenTool, tool: Tool | undefined, isInOtherList: boolean) {
  if (!tool) return 'it is not in the policy. "askfirst init --mcp-config FILE" drafts an entry.';
  if (isInOtherList) return 'update it in the list that "schemas" names.';
  return hasUsableSchema(now) ? undefined : "its schema is unusable, so it needs its own entry.";
}

function changeOf(was: SeenTool | undefined, now: SeenTool): string[] {
  const textOf = ({ description, inputSchema = {} }: SeenTool) =>
    `${JSON.stringify({ description, schema: JSON.parse(canonical(inputSchema)) }, null, 2)}\n`;
  return diffLines(was ? textOf(was) : "", textOf(now)).flatMap(({ added, removed, value }) => {
    const mark = added ? "+" : removed ? "-" : " ";
    return value
      .trimEnd()
      .split("\n")
      .map((line) => `${mark} ${line}`);
  });
}
