import type { Verdict } from "../../policy/decision.ts";
import type { Policy } from "../../policy/policy.ts";
import type { RecordedCall } from "./recorded.ts";
import { type Replayed, type ReplayOptions, replayer } from "./replay.ts";
import { keyOf, Tally } from "./tally.ts";

export interface BacktestOptions extends ReplayOptions {
  /** A policy to compare with, usually the active one. It keeps budgets of its own. */
  against?: Policy | undefined;
}

export type Counts = Record<Verdict, number>;

/** The calls of one tool that the two policies decide differently in the same way. */
export interface Difference {
  tool: string;
  from: Verdict;
  to: Verdict;
  calls: number;
  /** Where the first few are, as given to `add`. */
  examples: (number | string)[];
}

export interface BacktestReport extends Counts {
  calls: number;
  /** `reasons` counts the asks and blocks by their code. */
  tools: (Counts & { tool: string; reasons: Record<string, number> })[];
  /** Over the calls that name a run. Null if none does. */
  asksPerRun: { runs: number; runsThatAsk: number; mean: number; most: number } | null;
  /** Over every UTC day from the first dated call to the last. Null if none is dated. */
  asksPerDay: { days: number; mean: number; most: number; byDay: Record<string, number> } | null;
  /** Null if there was no policy to compare with. */
  differences: Difference[] | null;
  /** The allowed calls that a standing approval covered, if the replay gave any. */
  standing?: number | undefined;
  undated: number;
  outOfOrder: number;
}

const day = 86_400_000;
const mostExamples = 3;

/** A model can make up any number of tool names, so past this many they share one row. */
const mostUndeclared = 100;
const otherTools = "(other undeclared tools)";

/**
 * Replays calls through a policy and totals the decisions. It keeps no call and writes nothing.
 *
 * @example
 * const backtest = new Backtest(candidate, { against: active });
 * for await (const call of readCalls("calls.jsonl")) backtest.add(call, call.line);
 * const { ask, differences } = backtest.report();
 */
export class Backtest {
  readonly #policy: Policy;
  readonly #against: Policy | undefined;
  readonly #replay: (call: RecordedCall) => Replayed;
  readonly #replayAgainst: ((call: RecordedCall) => Replayed) | undefined;
  readonly #tools = new Map<string, BacktestReport["tools"][number]>();
  readonly #differences = new Map<string, Difference>();
  readonly #asksByRun = new Tally();
  readonly #asksByDay = new Map<number, number>();
  #calls = 0;
  #undeclared = 0;
  #standing: number | undefined;
  #undated = 0;
  #outOfOrder = 0;

  constructor(policy: Policy, options: BacktestOptions = {}) {
    const { against } = options;
    this.#policy = policy;
    this.#against = against;
    this.#replay = replayer(policy, options);
    this.#replayAgainst =
      against && against.hash !== policy.hash ? replayer(against, options) : undefined;
  }

  /** Decides the next call. `was` is the other policy's decision, if there is one. */
  add(call: RecordedCall, place?: number | string): Replayed & { was?: Verdict | undefined } {
    const { decision, reason, late } = this.#replay(call);
    const was = this.#against && (this.#replayAgainst?.(call).decision ?? decision);
    const asks = Number(decision === "ask");
    const row = this.#rowOf(call.tool);
    this.#calls++;
    row[decision]++;
    if (decision !== "allow") row.reasons[reason.code] = (row.reasons[reason.code] ?? 0) + 1;
    if (reason.code === "standing") this.#standing = (this.#standing ?? 0) + 1;
    if (late) this.#outOfOrder++;
    if (call.run !== undefined) this.#asksByRun.add(keyOf(`${call.tenant}\n${call.run}`), asks);
    if (call.at === undefined) this.#undated++;
    else {
      const date = Math.floor(call.at / day);
      this.#asksByDay.set(date, (this.#asksByDay.get(date) ?? 0) + asks);
    }
    if (was && was !== decision) this.#differ(row.tool, was, decision, place ?? this.#calls);
    return { decision, reason, late, was };
  }

  report(): BacktestReport {
    const tools = structuredClone([...this.#tools.values()]);
    const total = (verdict: Verdict) => tools.reduce((sum, row) => sum + row[verdict], 0);
    const differences = structuredClone([...this.#differences.values()]);
    return {
      calls: this.#calls,
      allow: total("allow"),
      ask: total("ask"),
      block: total("block"),
      tools: tools.sort((a, b) => b.ask - a.ask || b.block - a.block || b.allow - a.allow),
      asksPerRun: this.#perRun(),
      asksPerDay: this.#perDay(),
      differences: this.#against ? differences.sort((a, b) => b.calls - a.calls) : null,
      standing: this.#standing,
      undated: this.#undated,
      outOfOrder: this.#outOfOrder,
    };
  }

  #rowOf(name: string): BacktestReport["tools"][number] {
    const known = this.#tools.get(name);
    if (known) return known;
    const declared = this.#policy.tools.has(name) || this.#against?.tools.has(name);
    const tool = declared || this.#undeclared++ < mostUndeclared ? name : otherTools;
    const row = this.#tools.get(tool) ?? { tool, allow: 0, ask: 0, block: 0, reasons: {} };
    this.#tools.set(tool, row);
    return row;
  }

  #differ(tool: string, from: Verdict, to: Verdict, place: number | string): void {
    const key = `${from} ${to} ${tool}`;
    const difference = this.#differences.get(key) ?? { tool, from, to, calls: 0, examples: [] };
    this.#differences.set(key, difference);
    if (difference.calls++ < mostExamples) difference.examples.push(place);
  }

  #perRun(): BacktestReport["asksPerRun"] {
    let [runs, runsThatAsk, asks, most] = [0, 0, 0, 0];
    for (const sum of this.#asksByRun.sums()) {
      runs++;
      runsThatAsk += Number(sum > 0);
      asks += sum;
      most = Math.max(most, sum);
    }
    return runs > 0 ? { runs, runsThatAsk, mean: asks / runs, most } : null;
  }

  #perDay(): BacktestReport["asksPerDay"] {
    const dates = [...this.#asksByDay].sort(([a], [b]) => a - b);
    const [first, last] = [dates[0], dates.at(-1)];
    if (!first || !last) return null;
    const days = last[0] - first[0] + 1;
    return {
      days,
      mean: dates.reduce((sum, [, asks]) => sum + asks, 0) / days,
      most: dates.reduce((most, [, asks]) => Math.max(most, asks), 0),
      byDay: Object.fromEntries(
        dates.map(([date, asks]) => [new Date(date * day).toISOString().slice(0, 10), asks]),
      ),
    };
  }
}
