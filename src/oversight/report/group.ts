import { type Decided, type Outcome, type Outcomes, outcomes, type Row } from "./shape.ts";

const STEP = Math.log(1.02);

export function noOutcomes(): Outcomes {
  return { approved: 0, edited: 0, rejected: 0, expired: 0 };
}

/** The counts of one tool, class, tenant, queue or reviewer. Its size does not grow with them. */
export class Group {
  readonly calls = { allowed: 0, covered: 0, observed: 0, asked: 0, blocked: 0 };
  readonly outcomes = noOutcomes();
  /** Waits in bands 2% wide, each with the longest that fell in it. */
  readonly #waits = new Map<number, { count: number; longest: number }>();

  settle(outcome: Outcome, wait: number): void {
    this.outcomes[outcome]++;
    if (outcome === "expired") return;
    const key = Math.floor(Math.log(wait + 1) / STEP);
    const { count = 0, longest = 0 } = this.#waits.get(key) ?? {};
    this.#waits.set(key, { count: count + 1, longest: Math.max(longest, wait) });
  }

  decided(name: string): Decided {
    const all = outcomes.reduce((sum, outcome) => sum + this.outcomes[outcome], 0);
    const rates = noOutcomes();
    for (const outcome of outcomes) rates[outcome] = this.outcomes[outcome] / all;
    const timeToDecide =
      this.#waits.size > 0 ? { median: this.#quantile(0.5), p90: this.#quantile(0.9) } : null;
    return { name, ...this.outcomes, rates: all > 0 ? rates : null, timeToDecide };
  }

  #quantile(share: number): number {
    const bands = [...this.#waits.values()].sort((a, b) => a.longest - b.longest);
    let left = Math.ceil(bands.reduce((sum, { count }) => sum + count, 0) * share);
    for (const { count, longest } of bands) {
      left -= count;
      if (left <= 0) return longest;
    }
    return 0;
  }

  row(name: string): Row {
    return { ...this.decided(name), ...this.calls };
  }
}

export class Groups {
  readonly #groups = new Map<string, Group>();

  of(name: string): Group {
    const group = this.#groups.get(name) ?? new Group();
    this.#groups.set(name, group);
    return group;
  }

  /** Those that cost people the most first. */
  rows(): Row[] {
    return [...this.#groups]
      .map(([name, group]) => group.row(name))
      .sort((a, b) => b.asked - a.asked || b.allowed - a.allowed || a.name.localeCompare(b.name));
  }
}
