import { setImmediate as nextTurn } from "node:timers/promises";
import type { PolicyWeighing } from "../../actions/changes/weighing.ts";
import { Backtest } from "../../analysis/backtest/backtest.ts";
import { comparing, type Loosening } from "../../analysis/diff/diff.ts";
import { rewrites } from "../../analysis/diff/written.ts";
import { exposureOf } from "../../analysis/exposure/exposure.ts";
import { pacer } from "../../pace.ts";
import type { Verdict } from "../../policy/decision.ts";
import type { Locale } from "../../policy/locale.ts";
import { observes } from "../../policy/observe/scope.ts";
import type { Policy } from "../../policy/policy.ts";
import { LONGEST_CHECK_MS, withinTime } from "../../policy/time-limit.ts";
import { words } from "../../words/index.ts";
import type { Core } from "../core.ts";
import { readHistory } from "../history/history.ts";

const LATEST_ENTRIES = 20_000;
const LONGEST_BACKTEST_MS = 3000;

/** A model can make up any number of tool names, so past this many lines they share one. */
const MOST_MOVED = 100;

type Moved = PolicyWeighing["backtest"]["differences"][number];

/** What `policy diff` finds, as sentences. A comparison that is broken off proves nothing. */
export async function looserIn(before: Policy, after: Policy, locale: Locale): Promise<string[]> {
  const worded = ({ tool, message }: Loosening) => (tool ? `${tool}: ${message}` : message);
  const [steps, pause] = [comparing(before, after, locale), pacer()];
  for (;;) {
    const step = withinTime(LONGEST_CHECK_MS, () => steps.next())?.value;
    if (!step) return [words[locale].looser.tooIntricate];
    if (step.done) return step.value.map(worded);
    await pause();
  }
}

async function totalsOf(policy: Policy) {
  await nextTurn();
  const exposure = withinTime(LONGEST_CHECK_MS, () => exposureOf(policy))?.value;
  return exposure ? { money: exposure.money, writes: exposure.writes } : null;
}

/** A replay enforces everything, and so would show no effect of turning `observe` on. */
function courseOf(policy: Policy, tool: string, verdict: Verdict): Moved["to"] {
  return verdict !== "allow" && observes(policy, tool) ? "observe" : verdict;
}

async function backtestOf(core: Core, against: Policy, policy: Policy) {
  const { records, keyring, settings } = core;
  const backtest = new Backtest(policy, { against, protect: settings.protect });
  const [pause, until] = [pacer(), performance.now() + LONGEST_BACKTEST_MS];
  const moved = new Map<string, Moved>();
  for await (const call of readHistory(records, { latest: LATEST_ENTRIES, keyring })) {
    const { decision, was = decision } = backtest.add(call);
    const [from, to] = [courseOf(against, call.tool, was), courseOf(policy, call.tool, decision)];
    if (from !== to) {
      const tool =
        moved.has(`${from} ${to} ${call.tool}`) || moved.size < MOST_MOVED ? call.tool : "…";
      const key = `${from} ${to} ${tool}`;
      moved.set(key, { tool, from, to, calls: (moved.get(key)?.calls ?? 0) + 1 });
    }
    await pause();
    if (performance.now() > until) break;
  }
  const { calls, allow, ask, block } = backtest.report();
  const differences = [...moved.values()].sort((a, b) => b.calls - a.calls);
  return { calls, allow, ask, block, differences };
}

/** All that an approver is shown of a looser policy. It takes no lock. */
export async function weigh(
  core: Core,
  before: Policy,
  after: Policy,
): Promise<PolicyWeighing | undefined> {
  const looser = await looserIn(before, after, "en");
  if (looser.length === 0) return undefined;
  return {
    policy: after.hash,
    replaces: before.hash,
    looser,
    translated: { "pt-BR": await looserIn(before, after, "pt-BR") },
    diff: rewrites(before, after),
    exposure: { before: await totalsOf(before), after: await totalsOf(after) },
    backtest: await backtestOf(core, before, after),
  };
}
