import { resolve } from "node:path";
import type { Command } from "commander";
import { Backtest, type BacktestReport } from "../../analysis/backtest/backtest.ts";
import type { RecordedCall } from "../../analysis/backtest/recorded.ts";
import { badInput } from "../../fault.ts";
import { hasStore } from "../../files/data-folder.ts";
import { hasKeys, openKeyring } from "../../files/keyring.ts";
import { loadPolicy } from "../../files/load-policy.ts";
import { realPaths } from "../../files/real-path.ts";
import { openRecords, type Records } from "../../gate/records.ts";
import { escapeHidden, quote } from "../../json/quote.ts";
import { readEnd } from "../../oversight/report/period.ts";
import { unenforcedBy } from "../../policy/observe/scope.ts";
import { note, print, printJson, printList, printStream } from "../output.ts";
import type { Globals } from "../program.ts";

interface Options extends Globals {
  history?: boolean;
  tenant?: string;
  since?: number;
  against?: string;
  perRun?: boolean;
  standing?: boolean;
  each?: boolean;
  json?: boolean;
}

type Calls = AsyncIterable<RecordedCall & { line?: number; action?: { id: string } }>;

export function addPolicyBacktest(policy: Command): void {
  policy
    .command("backtest")
    .description("replay recorded calls through the policy file, and change nothing")
    .argument(
      "[file]",
      "JSON Lines of { tool, args, run?, at?, request?, result? }, or - for standard input",
    )
    .option("--history", "replay the gate's own history instead of a file")
    .option("--tenant <name>", "with --history, only this tenant")
    .option("--since <time>", "with --history, from 2026-01-31 on, or for the last 30d", readSince)
    .option("--against <file>", "compare with this policy, instead of the store's active one")
    .option("--per-run", "start each run with fresh budgets")
    .option("--standing", "take each standing approval that is offered, for the run")
    .option("--each", "print each call's decision as a line of JSON")
    .option("--json", "print the result as JSON")
    .action(async (file: string | undefined, _options, command: Command) => {
      const options = command.optsWithGlobals<Options>();
      if ((file === undefined) !== Boolean(options.history)) {
        throw badInput("Give either a file of calls or --history.");
      }
      if (!options.history && (options.tenant ?? options.since) !== undefined) {
        throw badInput("--tenant and --since apply only to --history.");
      }
      const candidate = await loadPolicy(options.policy);
      const compares = !options.against && !options.each;
      const store = options.history || compares ? await storeOf(options) : undefined;
      try {
        const against = options.against
          ? await loadPolicy(options.against)
          : await (compares ? store : undefined)?.activePolicy();
        const protect = realPaths(options.data, ".");
        const { perRun, standing } = options;
        const backtest = new Backtest(candidate, { against, perRun, standing, protect });
        await printStream(replay(backtest, await callsOf(file, store, options), options));
        conclude(backtest.report(), options);
        if ([candidate, against].some((each) => each && unenforcedBy(each))) {
          note('"observe" is left aside here: these are the decisions if every tool is enforced.');
        }
      } finally {
        await store?.close();
      }
    });
}

export function readSince(text: string): number {
  return readEnd("--since", text, Date.now());
}

export async function storeOf({ data, database }: Globals) {
  const place = { data, database: database || undefined };
  return hasStore(place) ? openRecords(place) : undefined;
}

async function callsOf(file: string | undefined, store: Records | undefined, options: Options) {
  if (file !== undefined)
    return (await import("../../analysis/backtest/calls-file.ts")).readCalls(file);
  return historyOf(store, options);
}

export async function historyOf(store: Records | undefined, options: Options) {
  if (!store) throw badInput(`There is no store in ${resolve(options.data)}. Check --data.`);
  if (options.tenant !== undefined && !(await store.tenants()).includes(options.tenant)) {
    throw badInput(`The log has no tenant ${quote(options.tenant)}.`);
  }
  const keys = resolve(options.data, "keys");
  const keyring = hasKeys(keys) ? openKeyring(keys) : undefined;
  const { readHistory } = await import("../../gate/history/history.ts");
  return readHistory(store, { ...options, keyring });
}

/** Gives the lines of `--each` in batches, since a write for each would take most of the time. */
async function* replay(backtest: Backtest, calls: Calls, { each }: Options) {
  const progress = progressLine(Boolean(each));
  const lines: string[] = [];
  let count = 0;
  try {
    for await (const call of calls) {
      count++;
      const { line = count, tool, action } = call;
      const { decision, reason, was } = backtest.add(call, action?.id ?? line);
      if (each) {
        const row = { line, tool, decision, code: reason.code, was, action: action?.id };
        lines.push(escapeHidden(JSON.stringify(row)));
      }
      if (count % 1000 > 0) continue;
      progress.show(count);
      if (each) yield lines.splice(0).join("\n");
    }
  } finally {
    progress.clear();
    // Also after a bad line, so that the output runs right up to it.
    if (lines.length > 0) yield lines.join("\n");
  }
}

/** One line that a terminal redraws, or a line now and then in a log. */
function progressLine(printing: boolean) {
  const redraws = process.stderr.isTTY && !(printing && process.stdout.isTTY);
  let last = performance.now();
  let drawn = false;
  return {
    show(count: number) {
      if (performance.now() - last < (redraws ? 200 : 5000)) return;
      last = performance.now();
      drawn = redraws;
      process.stderr.write(`Replayed ${whole(count)} calls…${redraws ? "\r" : "\n"}`);
    },
    clear: () => drawn && process.stderr.write("\x1b[K"),
  };
}

function whole(number: number): string {
  return number.toLocaleString("en", { maximumFractionDigits: 2 });
}

function counted(number: number, noun: string): string {
  return `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
}

function conclude(report: BacktestReport, options: Options): void {
  const { calls, undated, outOfOrder } = report;
  if (calls === 0) throw badInput("There are no calls to replay.");
  if (options.json && !options.each) printJson(report);
  else if (!options.each) printReport(report, options);
  if (outOfOrder > 0) {
    const late = `Out of order: ${counted(outOfOrder, "call")}, replayed at the latest time so far.`;
    note(`${late} Sort the file by "at", or budgets will seem fuller than they were.`);
  }
  const spent = report.tools.some(
    ({ reasons }) => reasons.allowance_exceeded || reasons.cap_exceeded,
  );
  if (undated > 0 && spent && !options.perRun) {
    const cause = `Budgets ran out, and with no "at" on ${counted(undated, "call")} no time passed.`;
    note(`${cause} Add times, or use --per-run.`);
  }
}

function printReport(report: BacktestReport, options: Options): void {
  const { calls, asksPerRun: runs, asksPerDay: days, differences } = report;
  const shares = (["allow", "ask", "block"] as const).map(
    (verdict) =>
      `${whole(report[verdict])} ${verdict} (${((100 * report[verdict]) / calls).toFixed(1)}%)`,
  );
  print(`${counted(calls, "call")}: ${shares.join(", ")}\n`);
  if (options.standing)
    print(`Standing approvals covered ${whole(report.standing ?? 0)} of those allowed.\n`);
  printList(report.tools, false, "", ({ tool, allow, ask, block, reasons }) => ({
    tool,
    allow: whole(allow),
    ask: whole(ask),
    block: whole(block),
    why: Object.entries(reasons)
      .map(([code, count]) => `${code} ${whole(count)}`)
      .join(", "),
  }));
  const spread = ({ mean, most }: { mean: number; most: number }) =>
    `${whole(mean)} on average, ${whole(most)} at most`;
  const perRun =
    runs && `${spread(runs)}; ${whole(runs.runsThatAsk)} of ${whole(runs.runs)} runs ask`;
  const perDay = days && `${spread(days)}, over ${counted(days.days, "day")} (UTC)`;
  print(`\nAsks per run  ${perRun ?? 'unknown: no call has a "run"'}`);
  print(`Asks per day  ${perDay ?? 'unknown: no call has an "at"'}\n`);

  const other = escapeHidden(options.against ?? "the active policy");
  const changed = (differences ?? []).reduce((sum, difference) => sum + difference.calls, 0);
  if (!differences) print("There is no active policy to compare with. Name one with --against.");
  else if (changed === 0) print(`Every decision is the same as under ${other}.`);
  else {
    print(`Decided differently from ${other}: ${counted(changed, "call")}\n`);
    printList(differences, false, "", ({ tool, from, to, calls, examples }) => ({
      tool,
      was: from,
      now: to,
      calls: whole(calls),
      [options.history ? "first actions" : "first lines"]: examples.join(", "),
    }));
  }
}
