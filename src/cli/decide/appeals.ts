import { Argument } from "commander";
import { appealOutcomes } from "../../actions/appeal-record.ts";
import type { Appeal } from "../../actions/appeal-view.ts";
import { withAccessOptions, withApi } from "../access.ts";
import type { Define } from "../commands.ts";
import { note, print, printJson } from "../output.ts";
import { wholeNumber } from "../values.ts";
import { appealView, localeOption } from "./appeals-view.ts";

const LARGEST_PAGE = 200;

export const appeals: Define = (group) => {
  const subcommand = (name: string, summary: string) =>
    withAccessOptions(group.command(name, { isDefault: name === "list" }))
      .description(summary)
      .option("--json", "print JSON");

  subcommand("list", "list open appeals, the nearest deadline first")
    .option("--answered", "list answered ones instead, the latest first")
    .option("--limit <count>", "the most to list", wholeNumber(1), 50)
    .action(async ({ answered, limit, json }, command) => {
      const state = answered ? "answered" : "open";
      const all: Appeal[] = [];
      const more = await withApi(command, async (api) => {
        let cursor: string | undefined;
        do {
          const room = Math.min(limit - all.length, LARGEST_PAGE);
          const page = await api.appeals({ state, cursor, limit: room });
          all.push(...page.items);
          cursor = page.next ?? undefined;
        } while (cursor !== undefined && all.length < limit);
        return cursor !== undefined;
      });
      if (json) printJson(all);
      else if (all.length > 0) print(all.map((appeal) => appealView(appeal)).join("\n\n"));
      else note(`No appeal is ${state}.`);
      if (more) note("There are more. Raise --limit to see them.");
    });

  subcommand("show", "show an appeal, with the rule and the inputs; audited")
    .argument("<id>", "the action's id")
    .addOption(localeOption())
    .action(async (id, { locale, json }, command) => {
      const appeal = await withApi(command, (api) => api.getAppeal(id, { locale }));
      if (json) printJson(appeal);
      else print(appealView(appeal, locale));
    });

  subcommand("file", "file a person's appeal of a decision that no human took")
    .argument("<id>", "the action's id")
    .requiredOption("--requester <id>", "the person who asks: an address or a customer id")
    .option("--reason <text>", "their own words")
    .action(async (id, { requester, reason, json }, command) => {
      const appeal = await withApi(command, (api) => api.fileAppeal(id, { requester, reason }), {
        administers: true,
      });
      if (json) printJson(appeal);
      else print(appealView(appeal));
    });

  subcommand("answer", "uphold or overturn the decision")
    .argument("<id>", "the action's id")
    .addArgument(new Argument("<outcome>", "what becomes of the decision").choices(appealOutcomes))
    .requiredOption("--reason <text>", "why; the requester may be shown this")
    .action(async (id, outcome, { reason, json }, command) => {
      const appeal = await withApi(command, (api) => api.answerAppeal(id, { outcome, reason }), {
        personal: true,
      });
      if (json) return printJson(appeal);
      print(appealView({ ...appeal, explanation: undefined }));
      if (outcome === "overturned")
        note("This runs and undoes nothing. Someone must put it right.");
    });
};
