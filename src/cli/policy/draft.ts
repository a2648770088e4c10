import { existsSync, writeFileSync } from "node:fs";
import type { Command } from "commander";
import { Backtest, type BacktestReport } from "../../analysis/backtest/backtest.ts";
import { type Exposure, exposureOf } from "../../analysis/exposure/exposure.ts";
import { badInput } from "../../fault.ts";
import { escapeHidden } from "../../json/quote.ts";
import { draftFromHistory } from "../../tuning/draft/history.ts";
import { note, print } from "../output.ts";
import type { Globals } from "../program.ts";
import { historyOf, readSince, storeOf } from "./backtest.ts";
import { moneyText, numberText } from "./exposure.ts";

interface Options extends Globals {
  history?: boolean;
  tenant?: string;
  since?: number;
  out?: string;
}

const ADVICE = [
  "Nobody reviewed these calls: they show what the agent does, not what is safe. Check every class,",
  "limit and currency. Arguments are personal, and so masked in lists and notices, until you say not.",
  "A tool or an argument that was not seen is blocked.",
  'To enforce one tool at a time, add "observe: true" here, and "observe: false" to that tool.',
];

export function addPolicyDraft(policy: Command): void {
  policy
    .command("draft")
    .description("write a policy from the calls that were observed, and change nothing")
    .requiredOption("--history", "draft from the gate's own history")
    .option("--tenant <name>", "only this tenant's calls")
    .option("--since <time>", "from 2026-01-31 on, or for the last 30d", readSince)
    .option("--out <file>", "write it to this new file, instead of printing it")
    .action(async (_options, command: Command) => {
      const options = command.optsWithGlobals<Options>();
      const { out } = options;
      if (out !== undefined && existsSync(out))
        throw badInput(`${out} exists already. Name a new file.`);
      if (/\.json$/i.test(out ?? ""))
        throw badInput("The draft is YAML with comments. Give --out a .yaml name.");
      const { text, figures } = await draft(options);
      if (out === undefined) return print(text.trimEnd());
      writeFileSync(out, text, { flag: "wx" });
      const next = `Check it, then: askfirst policy backtest --history --policy ${out}`;
      note([`Wrote ${out}.`, ...figures, next].map(escapeHidden).join("\n"));
    });
}

async function draft(options: Options) {
  const store = await storeOf(options);
  try {
    const calls = await historyOf(store, options);
    const active = await store?.activePolicy();
    if (!active)
      throw badInput("No policy has been active, so no call is on record. Run the agent first.");
    const { policy, text, leftOut } = await draftFromHistory(active, calls);
    if (leftOut > 0) note(`warning: Calls left out for the names of their tools: ${leftOut}.`);
    const backtest = new Backtest(policy);
    for await (const call of await historyOf(store, options)) backtest.add(call);
    const figures = figuresOf(backtest.report(), exposureOf(policy));
    return {
      text: text(["A draft from observed calls. It enforces every tool.", ...figures, ...ADVICE]),
      figures,
    };
  } finally {
    await store?.close();
  }
}

function figuresOf({ calls, allow, ask, block, asksPerDay }: BacktestReport, exposure: Exposure) {
  const [mean, most] = [Number(asksPerDay?.mean.toFixed(1) ?? 0), asksPerDay?.most ?? 0];
  const n = numberText;
  return [
    `Of ${n(calls)} calls on record it would allow ${n(allow)}, ask about ${n(ask)} and block ${n(block)}.`,
    `Asks a day: ${n(mean)} on average, ${n(most)} at most. Days on record: ${n(asksPerDay?.days ?? 0)}.`,
    `Exposure, unattended in 24 hours: money ${moneyText(exposure.money)}; writes ${n(exposure.writes)}.`,
  ];
}
