import type { Verdict } from "../../policy/decision.ts";
import type { Locale } from "../../policy/locale.ts";

/** What can run unattended in 24 hours: major units by currency, and calls. Null is unbounded. */
export type ExposureTotals = { money: Record<string, number | null>; writes: number | null };

/** One place in a policy's document that changed. The values are JSON. */
export type PolicyEdit = { at: string; was?: string; now?: string };

/** The arguments of a waiting change of policy. */
export type PolicyWeighing = {
  policy: string;
  replaces: string;
  /** What is looser, or not provably as strict. */
  looser: string[];
  /** The same for approvers who read another language. */
  translated: Record<Exclude<Locale, "en">, string[]>;
  diff: PolicyEdit[];
  /** Null if it could not be worked out in time. */
  exposure: { before: ExposureTotals | null; after: ExposureTotals | null };
  /** The latest calls, replayed through both policies. */
  backtest: Record<Verdict | "calls", number> & {
    differences: {
      tool: string;
      from: Verdict | "observe";
      to: Verdict | "observe";
      calls: number;
    }[];
  };
};
