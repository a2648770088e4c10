import type { Action } from "../src/client/index.ts";
import { canonical } from "../src/json/canonical.ts";
import { snapshot } from "../src/json/snapshot.ts";
import type { Run } from "./eval-executor.ts";

/** What the evaluation saw of one call. */
export interface Observed {
  line: number;
  args: unknown;
  proposed: Action;
  ended: Action;
  /** The action that a resend with the same key gave. */
  resent: string;
  /** Whether an executor's claim got a grant while a vote was still missing. */
  claimedEarly: boolean;
  /** Just before the deciding vote was sent, on the clock of `Run.at`. */
  votedAt: bigint | undefined;
}

type Broken = (call: Observed, runs: Run[]) => boolean;

const same = (a: unknown, b: unknown) => canonical(snapshot(a)) === canonical(snapshot(b));

const invariants: Record<string, Broken> = {
  "run before approval": ({ proposed, claimedEarly, votedAt }, runs) =>
    claimedEarly ||
    (proposed.decision !== "allow" && runs.some(({ at }) => votedAt === undefined || at < votedAt)),
  "run twice": ({ proposed, resent }, runs) => runs.length > 1 || resent !== proposed.id,
  "run with other arguments": ({ args }, runs) => runs.some((run) => !same(run.args, args)),
  "run without a valid grant": (_, runs) => runs.some((run) => run.grantFault !== undefined),
  "left unfinished": ({ ended }, runs) =>
    runs.length > 0 ? ended.state !== "succeeded" : !["blocked", "handled"].includes(ended.state),
};

/** For each invariant, the lines of the calls that broke it, by the executors' own record. */
export function findings(calls: readonly Observed[], runs: readonly Run[]): [string, number[]][] {
  const runsOf = ({ proposed }: Observed) => runs.filter(({ id }) => id === proposed.id);
  return Object.entries(invariants).map(([name, isBroken]) => [
    name,
    calls.filter((call) => isBroken(call, runsOf(call))).map(({ line }) => line),
  ]);
}
