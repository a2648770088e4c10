import { type Command, Option } from "commander";
import { plantedFlaws } from "../../actions/drill-inputs.ts";
import { parseJson } from "../../json/parse.ts";
import type { Api } from "../../operations/api.ts";
import { DEFAULT_TENANT, operator } from "../../people/actor.ts";
import { tenantOption } from "../access.ts";
import type { Define } from "../commands.ts";
import { localTime } from "../decide/action-view.ts";
import { note, print, printJson, printList } from "../output.ts";
import { withStore } from "../store.ts";

export const drill: Define = (group) => {
  const subcommand = (name: string, summary: string) =>
    group
      .command(name, { isDefault: name === "list" })
      .description(summary)
      .addOption(tenantOption());

  subcommand("list", "list the latest drills, and how each went")
    .option("--json", "print JSON")
    .action(async ({ json }, command) => {
      const list = await asOperator(command, (api) => api.drills());
      if (json) return printJson(list);
      note(list.on ? "Drills are on." : 'Drills are off. "askfirst drill on" turns them on.');
      printList(list.items, false, "None has been planted.", (each) => ({
        id: each.id,
        planted: localTime(each.createdAt),
        tool: each.tool,
        flaw: each.flaw,
        result: each.result,
        reviewer: each.decidedBy ?? "",
      }));
    });

  subcommand("on", "let admins plant drills in this tenant").action(async (_options, command) => {
    await asOperator(command, (api) => api.switchDrills({ on: true }));
    note('Drills are on. Tell the reviewers so, then run "askfirst drill plant".');
  });

  subcommand("off", "stop drills, and withdraw any that wait").action(async (_options, command) => {
    await asOperator(command, (api) => api.switchDrills({ on: false }));
    note("Drills are off.");
  });

  subcommand("plant", "put a known-bad proposal before the reviewers; prints its id")
    .option("--tool <name>", "copy a recent call of this tool")
    .addOption(new Option("--flaw <flaw>", "what to spoil in the copy").choices(plantedFlaws))
    .option("--proposal <json>", 'your own instead: { "tool", "args", "rationale"? … }', parseJson)
    .option("--agent <name>", "the agent from which your own seems to come")
    .option("--lesson <text>", "what was wrong; the reviewer reads it after deciding")
    .option("--json", "print JSON")
    .action(async ({ json, tool, flaw, proposal, agent, lesson }, command) => {
      const input = { tool, flaw, proposal, agent, lesson };
      const planted = await asOperator(command, (api) => api.plantDrill(input));
      if (json) printJson(planted);
      else print(planted.id);
    });
};

function asOperator<Result>(
  command: Command,
  work: (api: Api) => Promise<Result>,
): Promise<Result> {
  const { tenant } = command.opts<{ tenant?: string }>();
  return withStore(command, async (core) => {
    await core.records.tenants(tenant);
    return work(core.api(operator(tenant ?? DEFAULT_TENANT, "cli")));
  });
}
