import { InvalidArgumentError } from "commander";
import { inGroups, LARGEST_GROUP, totalsOf } from "../../actions/group.ts";
import type { GroupOutcome } from "../../actions/group-view.ts";
import type { ApproveGroupInput, GroupInput } from "../../actions/inputs.ts";
import { badInput } from "../../fault.ts";
import { readAmount } from "../../messages/amount.ts";
import { formatMoney } from "../../messages/format.ts";
import type { Api } from "../../operations/api.ts";
import { toMajor } from "../../policy/money.ts";
import { withAccessOptions, withApi } from "../access.ts";
import { card } from "../card.ts";
import type { Define } from "../commands.ts";
import { note, print, printJson } from "../output.ts";
import { ask, onTerminal } from "../questions.ts";
import { wholeNumber } from "../values.ts";
import { briefView } from "./action-view.ts";
import { everyAction } from "./actions.ts";
import { groupView, rowsOf } from "./group-view.ts";

type Items = GroupInput["items"];

export const approveGroup: Define = (command) => {
  withAccessOptions(command)
    .argument("[id...]", "each as ID, or as ID@REVISION if it was edited", itemsOf)
    .option("--run <run>", "in a terminal: what waits in this run, instead of ids")
    .option("--tool <name>", "with --run: only this tool's")
    .option(
      "--total <currency=amount>",
      "their total, such as USD=1234.56; may be repeated",
      totalOf,
    )
    .option("--count <n>", "how many they are, if they have no amount", wholeNumber(1))
    .option("--reason <text>", "why; the agent is told")
    .option("--json", "print JSON")
    .action(async (items: Items, { run, tool, total: totals, count, reason, json }) => {
      if (items.length > 0 === (run !== undefined)) throw badInput("Give either ids or --run.");
      const typed = totals !== undefined || count !== undefined;
      if (run !== undefined ? typed || !onTerminal() : !typed && !onTerminal()) {
        throw badInput(
          "A script gives ids, with --total or --count. In a terminal, --run asks for it.",
        );
      }
      const vote = async (api: Api) => {
        const agreed = typed ? { items, totals, count } : await agree(api, items, run, tool);
        return agreed && api.approveGroup({ ...agreed, reason });
      };
      const outcome = await withApi(command, vote, { personal: true });
      if (!outcome) note("Nothing was changed.");
      else if (json) printJson(outcome);
      else print(outcomeView(outcome));
      if (!outcome || outcome.skipped.length > 0) process.exitCode = 1;
    });
};

/** Shows the table, and takes the totals of the rows that are in it. */
async function agree(
  api: Api,
  named: Items,
  run: string | undefined,
  tool: string | undefined,
): Promise<ApproveGroupInput | undefined> {
  const ids = new Set(named.map(({ id }) => id));
  const waiting = await everyAction(api, {
    state: "pending",
    run,
    tools: tool ? [tool] : undefined,
  });
  const [group, ...others] = inGroups(waiting.filter(({ id }) => run || ids.has(id)));
  if (!group) throw badInput("None of that waits for a decision.");
  if (others.length > 0) {
    throw badInput("A group is the asks of one agent, run and tool. Narrow it with --tool or ids.");
  }
  for (const { id } of group) ids.delete(id);
  for (const id of ids) note(card(`${id}  left out`, [["Why", "It does not wait for you."]]));
  if (group.length > LARGEST_GROUP)
    note(`These are the first ${LARGEST_GROUP} of ${group.length}.`);
  const rows = await rowsOf(api, group.slice(0, LARGEST_GROUP));
  note(`${groupView(group[0], rows)}\n`);
  const together = rows.filter(({ leftOut }) => !leftOut);
  if (together.length === 0) return undefined;

  const question = (what: string) =>
    ask(`Approve ${together.length}? Type ${what}, or nothing to leave them: `);
  const totals: Record<string, string | number> = {};
  for (const total of totalsOf(together)) {
    const typed = await question(`their total (${formatMoney(total, "en")})`);
    if (!typed) return undefined;
    // The question shows it in English, and the gate would read text in the person's language.
    const asShown = readAmount(typed, "en", total.currency) === total.minor;
    totals[total.currency] = asShown ? Number(toMajor(total)) : typed;
  }
  const items = together.map(({ id, revision }) => ({ id, revision }));
  if (together.every(({ amount }) => amount)) return { items, totals };
  const count = await question("that number");
  return count ? { items, totals, count: Number(count) } : undefined;
}

function outcomeView({ decided, skipped }: GroupOutcome): string {
  const drills = decided.filter(({ reason }) => reason.code.startsWith("drill_"));
  return [
    `Approved ${decided.length - drills.length}, skipped ${skipped.length}.`,
    ...drills.map(briefView),
    ...skipped.map(({ id, summary, message }) =>
      card(`${id}  skipped`, [
        ["Summary", summary],
        ["Why", message],
      ]),
    ),
  ].join("\n\n");
}

/** With no revision, an id stands for the call as it was proposed. */
function itemsOf(text: string, earlier: Items = []): Items {
  const [id = "", revision = "1"] = text.split("@");
  return [...earlier, { id, revision: wholeNumber(1)(revision) }];
}

function totalOf(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const [, currency, amount] = /^([a-z]{3})=(\d+(?:\.\d+)?)$/i.exec(text) ?? [];
  if (!currency) throw new InvalidArgumentError("Write it like USD=1234.56.");
  return { ...earlier, [currency.toUpperCase()]: Number(amount) };
}
