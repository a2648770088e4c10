import { badInput } from "../../fault.ts";
import { loadPolicy } from "../../files/load-policy.ts";
import { quote } from "../../json/quote.ts";
import { readPeriod } from "../../oversight/report/period.ts";
import { inline } from "../../tuning/recalibrate/patch.ts";
import * as library from "../../tuning/recalibrate/recalibrate.ts";
import { card, type Row } from "../card.ts";
import type { Define } from "../commands.ts";
import { note, print, printJson } from "../output.ts";
import { moneyText, numberText } from "../policy/exposure.ts";
import type { Globals } from "../program.ts";
import { withStore } from "../store.ts";
import { commaList } from "../values.ts";

interface Options extends Globals {
  since?: string;
  tenant?: string;
  tool?: string[];
  patch?: boolean;
  json?: boolean;
}

export const recalibrate: Define = (command) => {
  command
    .option("--since <time>", "learn from 2026-10-01 on, or from the last 30d (default: 90d)")
    .option("--tenant <name>", "only this tenant's history")
    .option("--tool <names>", "propose only for these tools", commaList)
    .option("--patch", 'print only the patch, for "git apply"')
    .option("--json", "print the proposals and the patch as JSON")
    .action(async () => {
      const options = command.optsWithGlobals<Options>();
      const { policy: file, tenant, tool: tools } = options;
      if (options.patch && options.json) throw badInput("Give either --patch or --json.");
      const declared = (await loadPolicy(file)).tools;
      const unknown = tools?.find((name) => !declared.has(name));
      if (unknown !== undefined) throw badInput(`The policy has no tool ${quote(unknown)}.`);
      const result = await withStore(command, async (core) => {
        await core.records.tenants(tenant);
        const { since } = readPeriod(options, core.now());
        return library.recalibrate(core.records, {
          file,
          since,
          tenant,
          tools,
          keyring: core.keyring,
        });
      });
      if (options.json) return printJson(result);
      (options.patch ? note : print)(describe(result));
      if (options.patch) process.stdout.write(result.patch);
      if (!result.patch) return;
      const folder = library.patchFolder(file);
      if (!options.patch)
        note('\nNothing was changed. Add "--patch | git apply" to edit the file.');
      if (folder !== ".") note(`The policy is elsewhere, so use: git -C ${quote(folder)} apply`);
    });
};

function describe({ since, proposals, skipped, exposure }: library.Recalibration): string {
  const parts = proposals.map(proposalCard);
  if (proposals.length === 0) parts.push(`Nothing to propose from ${since.slice(0, 10)} on.`);
  else parts.push(card("The whole policy", [["Exposure", changeIn(exposure)]]));
  const reasons = skipped.map(({ tool, why }): Row => [tool, why]);
  if (reasons.length > 0) parts.push(card("Not proposed", reasons));
  return parts.join("\n\n");
}

function changeIn({ before, after }: library.ExposureChange): string[] {
  const change = (was: string, now: string) =>
    was === now ? `${was}, unchanged` : `${was} → ${now}`;
  const money = change(moneyText(before.money), moneyText(after.money));
  return [
    ...(Object.keys(after.money).length > 0 ? [`money in 24 hours: ${money}`] : []),
    `writes in 24 hours: ${change(numberText(before.writes), numberText(after.writes))}`,
  ];
}

function proposalCard(proposal: library.Proposal): string {
  const { tool, rules, budgets, backtest, exposure } = proposal;
  const { calls, asksBefore, asksAfter } = backtest;
  const [more, fewer] = [asksAfter - asksBefore, asksBefore - asksAfter];
  const effect = fewer > 0 ? `${numberText(fewer)} saved` : `${numberText(more)} more`;
  const asks = `${numberText(asksBefore)} → ${numberText(asksAfter)}`;
  return card(`${proposal.kind === "loosen" ? "Loosen" : "Tighten"} ${tool}`, [
    ...rules.map((rule): Row => ["Rule", inline(rule, false)]),
    ...Object.entries(budgets).map(
      ([name, each]): Row => ["Budget", `${name}: ${inline(each, false)}`],
    ),
    ...evidenceRows(proposal),
    ["Backtest", `Asks ${asks} (${effect}), in ${numberText(calls)} calls.`],
    ["Exposure", changeIn(exposure)],
    ["By hand", proposal.inPatch ? undefined : "Not in the patch: the file's layout forbids it."],
  ]);
}

function evidenceRows(proposal: library.Proposal): Row[] {
  if (proposal.kind === "tighten") {
    return [
      ["Incidents", proposal.incidents],
      ["Sample", `${numberText(proposal.sample.soundCalls)} calls that ran without an incident.`],
    ];
  }
  const { sample, backtest, unlimited, erasedRefusals } = proposal;
  const bound = ((1 - 0.05 ** (1 / sample.approvals)) * 100).toFixed(1);
  const by = `${sample.reviewers} ${sample.reviewers === 1 ? "reviewer" : "reviewers"}`;
  const erased = erasedRefusals > 0 ? ` ${erasedRefusals} more were erased, and not replayed.` : "";
  const { refusals, refusalsPassed, undecidedSpared } = backtest;
  const passed = `It allows ${refusalsPassed} of the ${refusals} ever refused, edited or stopped.`;
  return [
    [
      "Sample",
      sample.standing
        ? `${numberText(sample.approvals)} standing approvals, given on ${sample.days} days by ${by}.`
        : `${numberText(sample.approvals)} asks on ${sample.days} days, all approved, by ${by}. At 95% confidence they would refuse under ${bound}%.`,
    ],
    [
      "Refusals",
      (refusals > 0 ? passed : "No call of it was ever refused, edited or stopped.") + erased,
    ],
    [
      "Undecided",
      undecidedSpared > 0 ? `It allows ${undecidedSpared} that nobody decided.` : undefined,
    ],
    ["Not limited", unlimited.length > 0 ? unlimited.join(", ") : undefined],
  ];
}
