import type { JsonObject } from "../../json/value.ts";
import { readValues, totalsOf } from "../../policy/decide/values.ts";
import { toMajor } from "../../policy/money.ts";
import type { Tool } from "../../policy/policy.ts";
import { wordsOf } from "./class.ts";
import type { SoundCall, Usage } from "./usage.ts";

const FEWEST_CALLS = 30;
const FEWEST_RUNS = 5;
const DAY_MS = 86_400_000;

/** A read's budget is there for a tool that was taken for one wrongly, so it leaves room to grow. */
const READ_HEADROOM = 5;
const LEAST_READS = 100;

const destinations =
  /^(?:to|recipients?|payee|account|iban|beneficiary|destination|wallet|address)$/;

export interface CarveOut {
  /** Keys to add to the tool's entry. */
  settings?: JsonObject;
  budgets?: Record<string, JsonObject>;
  /** Why it has one, or none. */
  note: string;
}

/** What may run without a person. Every limit is a round number, and never a value of a call. */
export function carveOut(tool: Tool, { sound, objections }: Usage): CarveOut {
  const calls = `${tool.name}-calls`;
  const byCalls = (limit: number) => ({
    settings: { budgets: [calls] },
    budgets: { [calls]: daily({ calls: limit }) },
  });
  if (tool.score === 0) {
    const limit = roundUp(Math.max(LEAST_READS, busiestDay(sound) * READ_HEADROOM));
    return {
      ...byCalls(limit),
      note: "Runs alone. Remove its budget once you know that it only reads.",
    };
  }
  if (objections > 0) return asks("a person objected to a call of it");
  if (tool.score === 1) {
    if (!isThick(sound)) return asks(THIN);
    return {
      ...byCalls(roundUp(busiestDay(sound))),
      note: "Runs alone, up to about its busiest day.",
    };
  }
  if (tool.class !== "money") return asks("history cannot show that a call of this class is safe");
  const [first] = tool.amount;
  const currency = first?.field.currency;
  if (typeof currency !== "string" || !tool.target) {
    return asks("a limit needs an amount in one currency, and a target");
  }
  // With an origin, a destination is the end of a journey.
  const isPayee = (word: string) =>
    destinations.test(word) && !(word === "destination" && tool.args.has("origin"));
  const choosesPayee = [...tool.args.values()].some(
    ({ path, type }) => type === "email" || wordsOf(path).some(isPayee),
  );
  if (choosesPayee) return asks("the model chooses who is paid, and a small amount is no safer");

  const amountOf = (call: SoundCall) => majorOf(tool, call, currency);
  const amounts = sound
    .map(amountOf)
    .filter((amount) => amount >= 1 && amount < Infinity)
    .sort((a, b) => a - b);
  const max = roundDown(amounts[Math.floor(amounts.length * 0.75)] ?? 1);
  const small = sound.filter((call) => amountOf(call) <= max);
  if (amounts.length === 0 || !isThick(small)) return asks(THIN);
  const [total, each] = [`${tool.name}-amount`, `${tool.name}-per-target`];
  return {
    settings: {
      rules: [{ if: { amount: { max } }, then: "allow", budgets: [calls, total, each] }],
    },
    budgets: {
      [calls]: daily({ calls: roundUp(busiestDay(small)) }),
      [total]: daily({ amount: roundUp(Math.max(max, busiestDay(small, amountOf))), currency }),
      [each]: { ...daily({ amount: max, currency }), per: "target" },
    },
    note: `The rule fits ${small.length} of the calls, up to about their busiest day. Others ask.`,
  };
}

const THIN = `a carve-out needs ${FEWEST_CALLS} calls within it that succeeded, in ${FEWEST_RUNS} runs`;

const asks = (why: string): CarveOut => ({ note: `Always asks: ${why}.` });

const daily = (limit: JsonObject): JsonObject => ({ ...limit, per: "agent", window: "24h" });

/** One looping or hijacked run must not earn a rule. A call with no run counts by its day. */
function isThick(calls: readonly SoundCall[]): boolean {
  const runs = new Set(calls.map(({ run, createdAt }) => run ?? Math.floor(createdAt / DAY_MS)));
  return calls.length >= FEWEST_CALLS && runs.size >= FEWEST_RUNS;
}

function majorOf(tool: Tool, { args }: SoundCall, currency: string): number {
  const read = tool.amount.map(({ field }) => readValues(field, args, {}));
  if (!read.every((values) => Array.isArray(values))) return Infinity;
  const [total] = totalsOf(read.flat());
  return total?.currency === currency ? Number(toMajor(total)) : Infinity;
}

/** The most that one agent used in a UTC day. */
function busiestDay(calls: readonly SoundCall[], units = (_call: SoundCall) => 1): number {
  const days = new Map<string, number>();
  for (const call of calls) {
    const key = JSON.stringify([call.tenant, call.agent, Math.floor(call.createdAt / DAY_MS)]);
    days.set(key, (days.get(key) ?? 0) + units(call));
  }
  return Math.max(0, ...days.values());
}

/** 1, 2, 5, 10, 20, 50 and so on. */
const roundNumbers = Array.from({ length: 13 }, (_, power) =>
  [1, 2, 5].map((n) => n * 10 ** power),
).flat();

const roundUp = (value: number) => roundNumbers.find((round) => round >= value) ?? Math.ceil(value);
const roundDown = (value: number) => roundNumbers.findLast((round) => round <= value) ?? 1;
