import { type Command, InvalidArgumentError } from "commander";
import { permitText } from "../../analysis/diff/standing.ts";
import { wordingIn } from "../../analysis/diff/wording.ts";
import { anyCurrency } from "../../analysis/exposure/amounts.ts";
import {
  type Bounds,
  type Exposure,
  exposureOf,
  type StandingExposure,
} from "../../analysis/exposure/exposure.ts";
import { reachKinds } from "../../analysis/exposure/reach.ts";
import { loadPolicy } from "../../files/load-policy.ts";
import { wordUnenforced } from "../../messages/unenforced.ts";
import { visible } from "../../messages/visible.ts";
import { currencyCode } from "../../policy/money.ts";
import type { Policy } from "../../policy/policy.ts";
import { note, print, printJson, printList } from "../output.ts";
import type { Globals } from "../program.ts";

/** Major units by currency. `*` is the limit for each currency that has none of its own. */
type Limits = Record<string, number>;

interface Options extends Globals {
  maxMoney?: Limits;
  agent?: string;
  tenant?: string;
  trustFacts?: boolean;
  json?: boolean;
}

export function addPolicyExposure(policy: Command): void {
  policy
    .command("exposure")
    .description("say the most that one hijacked agent can do unattended in 24 hours")
    .argument("[file]", "the policy, instead of --policy")
    .option("--max-money <limit>", "fail above it: 500, or USD=500 for each currency", readLimit)
    .option("--agent <name>", "leave out the rules for other agents")
    .option("--tenant <name>", "leave out the rules for other tenants")
    .option("--trust-facts", "take an amount that comes from a fact as true")
    .option("--json", "print the result as JSON")
    .action(async (file: string | undefined, _options, command: Command) => {
      const options = command.optsWithGlobals<Options>();
      const loaded = await loadPolicy(file ?? options.policy);
      const exposure = exposureOf(loaded, options);
      if (options.json) printJson(exposure);
      else printExposure(exposure, loaded);
      for (const [currency, most] of options.maxMoney ? Object.entries(exposure.money) : []) {
        const limit = options.maxMoney?.[currency] ?? options.maxMoney?.[anyCurrency] ?? 0;
        if (most !== null && most <= limit) continue;
        note(`Exposure is ${moneyText({ [currency]: most })}, above the limit of ${limit}.`);
        process.exitCode = 1;
      }
    });
}

function readLimit(text: string, earlier: Limits = {}): Limits {
  const [, before, amount, after] =
    /^(?:([a-z]{3})[=: ]?)?(\d+(?:\.\d{1,2})?)(?: ?([a-z]{3}))?$/i.exec(text.trim()) ?? [];
  const code = before ?? after;
  const currency = code === undefined ? anyCurrency : currencyCode(code);
  if (amount === undefined || currency === undefined || (before && after)) {
    throw new InvalidArgumentError("Write it like 500, 499.99 or USD=500, without grouping.");
  }
  return { ...earlier, [currency]: Number(amount) };
}

export function numberText(number: number | null): string {
  return number?.toLocaleString("en", { maximumFractionDigits: 4 }) ?? "unbounded";
}

export function moneyText(money: Bounds["money"]): string {
  const each = Object.entries(money).map(([currency, most]) =>
    currency === anyCurrency
      ? `${numberText(most)} in any currency`
      : `${numberText(most)}${most === null ? " in" : ""} ${currency}`,
  );
  return each.join(", ") || "none";
}

function reachLines({ reach }: Bounds): string[] {
  return reachKinds
    .filter((kind) => reach[kind]?.length !== 0)
    .map((kind) => `${kind}: ${reach[kind]?.join(", ") ?? "any"}`);
}

function printExposure(exposure: Exposure, policy: Policy): void {
  const { tools, unbounded } = exposure;
  const isPlainRead = (tool: Exposure["tools"][number]) =>
    tool.score === 0 && tool.calls === null && !Object.keys(tool.money).length;
  const reads = tools.filter((tool) => isPlainRead(tool) && reachLines(tool).length === 0);
  const closed = tools.filter(({ calls }) => calls === 0);
  const open = tools.filter((tool) => !reads.includes(tool) && !closed.includes(tool));
  const names = (list: typeof tools) => visible(list.map(({ tool }) => tool).join(", "));

  print("The most that one agent can do unattended in 24 hours, if it forges its user and facts.");
  if (policy.usesOrigins) print("It also gets any value named by the user, or vouched for.");
  const unenforced = wordUnenforced(policy);
  if (unenforced) print(unenforced);
  print("");
  print(`Money   ${moneyText(exposure.money)}`);
  print(`Writes  ${numberText(exposure.writes)} calls of tools that score above 0`);
  if (open.length > 0) {
    print("");
    printList(open, false, "", (tool) => ({
      tool: tool.tool,
      calls: numberText(tool.calls),
      money: Object.keys(tool.money).length > 0 ? moneyText(tool.money) : "",
      reach: reachLines(tool).join("; "),
    }));
  }
  if (exposure.standing) printStanding(exposure.standing, policy);
  const named = unbounded.filter(({ tool }) => !reads.some((read) => read.tool === tool));
  if (named.length > 0) print("\nUnbounded");
  for (const { tool, rule, standing, what, why } of named) {
    const place = rule?.startsWith(`${tool}#`) ? rule : `${tool}${rule ? `, rule ${rule}` : ""}`;
    print(visible(`  ${place}${standing ? ", standing approvals" : ""}, ${what}: ${why}.`));
  }
  if (reads.length > 0) print(`\nScore 0, with no limit on calls: ${names(reads)}`);
  const never = closed.map((each) =>
    policy.tools.get(each.tool)?.unseen ? { ...each, tool: `${each.tool} (until seen)` } : each,
  );
  if (never.length > 0) print(`\nNever unattended: ${names(never)}`);
}

function printStanding({ inForce, tools, without }: StandingExposure, policy: Policy): void {
  print(`\nStanding approvals, counted as ${numberText(inForce)} in force. One can grant`);
  for (const permit of tools) {
    const tool = policy.tools.get(permit.tool);
    if (tool) print(visible(`  ${tool.name}: ${permitText(permit, tool, wordingIn("en"))}`));
  }
  print(
    `With none in force: money ${moneyText(without.money)}, writes ${numberText(without.writes)}.`,
  );
}
