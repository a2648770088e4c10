import { type Command, Option } from "commander";
import { AskfirstError } from "../../fault.ts";
import { quote } from "../../json/quote.ts";
import type { Api, IncidentView } from "../../operations/api.ts";
import { DEFAULT_TENANT, operator } from "../../people/actor.ts";
import { tenantOption } from "../access.ts";
import { card } from "../card.ts";
import type { Define } from "../commands.ts";
import { localTime } from "../decide/action-view.ts";
import { note, print, printJson } from "../output.ts";
import { withStore } from "../store.ts";

export const incident: Define = (group) => {
  const subcommand = (name: string, summary: string) =>
    group
      .command(name, { isDefault: name === "list" })
      .description(summary)
      .addOption(new Option("--token <token>", "your own token").env("ASKFIRST_TOKEN"))
      .addOption(tenantOption());

  subcommand("list", "list the latest incidents")
    .option("--json", "print JSON")
    .action(async ({ json }, command) => {
      const all = await withIncidents(command, (api) => api.incidents());
      if (json) printJson(all);
      else if (all.length > 0) print(all.map(incidentCard).join("\n\n"));
      else note("No action is marked as an incident.");
    });

  subcommand("mark", "record that an action should not have run")
    .argument("<id>")
    .option("--reason <text>", "what went wrong")
    .option("--json", "print JSON")
    .action(async (id, { reason, json }, command) => {
      const marked = await withIncidents(command, (api) => api.markIncident(id, { reason }));
      if (json) return printJson(marked);
      print(incidentCard(marked));
      note('The policy is unchanged. "askfirst recalibrate" proposes a stricter one.');
    });

  subcommand("clear", "take a mistaken mark back")
    .argument("<id>")
    .option("--reason <text>", "why")
    .action(async (id, { reason }, command) => {
      await withIncidents(command, (api) => api.clearIncident(id, { reason }));
      note("It is no longer marked as an incident.");
    });
};

function incidentCard({ action, tool, agent, unattended, ...mark }: IncidentView): string {
  return card(action, [
    ["Tool", `${tool}, ${unattended ? "unattended" : "after an approval"}`],
    ["Agent", agent],
    ["Marked", localTime(mark.markedAt)],
    ["By", mark.markedBy],
    ["Reason", mark.reason],
  ]);
}

/** As the token's holder or, without one, as the store's operator. */
function withIncidents<Result>(
  command: Command,
  work: (api: Api) => Promise<Result>,
): Promise<Result> {
  const { tenant, token } = command.opts<{ tenant?: string; token?: string }>();
  return withStore(command, async (core) => {
    await core.records.tenants(tenant);
    const actor = token?.trim()
      ? await core.authenticate(token.trim(), "cli")
      : operator(tenant ?? DEFAULT_TENANT, "cli");
    if (tenant === undefined || actor.tenant === tenant) return work(core.api(actor));
    throw new AskfirstError("invalid_request", `The token is not of tenant ${quote(tenant)}.`);
  });
}
