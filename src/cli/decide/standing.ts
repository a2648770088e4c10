import { type Command, InvalidArgumentError, Option } from "commander";
import type { StandingInput } from "../../actions/inputs.ts";
import { badInput } from "../../fault.ts";
import { formatDuration, formatMoney } from "../../messages/format.ts";
import type { StandingOffer, StandingView } from "../../operations/api.ts";
import { withAccessOptions, withApi } from "../access.ts";
import { card } from "../card.ts";
import type { Define } from "../commands.ts";
import { note, print, printJson } from "../output.ts";
import { wholeNumber } from "../values.ts";
import { localTime } from "./action-view.ts";

export const standing: Define = (group) => {
  withAccessOptions(group.command("list", { isDefault: true }))
    .description("list the standing approvals in force, and what each has used")
    .option("--json", "print JSON")
    .action(async ({ json }, command) => {
      const all = await withApi(command, (api) => api.standing());
      if (json) printJson(all);
      else if (all.length > 0) print(all.map(standingView).join("\n\n"));
      else note("No standing approval is in force.");
    });

  withAccessOptions(group.command("revoke"))
    .description("end a standing approval")
    .argument("<id>")
    .action(async (id, _, command) => {
      await withApi(command, (api) => api.revokeStanding(id));
      note(`Revoked ${id}. Calls like it ask again.`);
    });
};

function standingView(approval: StandingView): string {
  const { id, covers, by, action, calls, amount, used, expiresAt } = approval;
  const spent = amount && used.amount && [used.amount, amount].map((m) => formatMoney(m, "en"));
  return card(id, [
    ["Covers", covers],
    ["In", approval.for === "run" ? `the run ${action.run}` : "any run"],
    ["Calls", `${used.calls} of ${calls}`],
    ["Amount", spent?.join(" of ")],
    ["Given by", by],
    ["With", [action.summary, action.id]],
    ["Until", localTime(expiresAt)],
  ]);
}

export function withStandingOptions(command: Command): Command {
  const scope = new Option("--standing <for>", "also cover later calls like it");
  return command
    .addOption(scope.choices(["run", "agent"]))
    .option("--until <duration>", "with --standing: for how long, such as 2h")
    .option("--calls <n>", "with --standing: the most calls", wholeNumber(1))
    .option("--amount <amount>", "with --standing: the most in all, if the tool has one", amountOf);
}

function amountOf(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a number such as 1234.56.");
}

export function termsOf(command: Command): StandingInput | undefined {
  const { standing, until, calls, amount } = command.opts<
    Partial<StandingInput> & { standing?: StandingInput["for"] }
  >();
  if ([standing, until, calls, amount].every((given) => given === undefined)) return undefined;
  if (standing && until && calls) return { for: standing, until, calls, amount };
  throw badInput("A standing approval needs --standing, --until and --calls.");
}

/** What the person is about to grant or, if they named no terms, what they could. */
export function offerView(offer: StandingOffer, terms: StandingInput | undefined): string {
  const { until, calls, amount } = terms ?? offer;
  const lasts = typeof until === "number" ? formatDuration(until * 1000, "en") : until;
  const limits = `${calls} more ${calls === 1 ? "call" : "calls"} within ${lasts}`;
  const sum = amount !== undefined && offer.currency ? `, ${amount} ${offer.currency} in all` : "";
  const flags = `--standing ${offer.for.join("|")} --until … --calls …${sum && " --amount …"}`;
  return card(`This approval ${terms ? "also covers" : "could also cover"} later calls`, [
    ["Covers", offer.covers],
    ["In", terms && (terms.for === "run" ? "this run" : "any run")],
    ["At most", limits + sum],
    ["Add", terms ? undefined : flags],
  ]);
}
