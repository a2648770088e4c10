// npm run bench [-- --check] [NAME…]. With --check, exits 1 if a row falls short or has no peer.
// The name "allowed" stands for the four ways of making one allowed call.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { canStartCluster, startCluster } from "../test/support/postgres.ts";
import {
  allowedEmbedded,
  allowedOverHttp,
  allowedThroughGateway,
  allowedThroughProxy,
} from "./allowed.ts";
import { backtest } from "./backtest.ts";
import { contest, median, type Name } from "./contest.ts";
import { refunds } from "./cycle.ts";
import { measureDecide } from "./decide.ts";
import type { OverFloor } from "./floor.ts";
import { benchHook } from "./hook.ts";
import { peers } from "./peers.ts";
import type { Store } from "./serve.ts";
import { measureWake } from "./wake.ts";

interface Row {
  work: string;
  askfirst: string;
  peer?: string;
  aim: string;
  /** Undefined if it could not be judged. */
  met: boolean | undefined;
}

const { values, positionals } = parseArgs({
  options: { check: { type: "boolean" } },
  allowPositionals: true,
});
const folder = mkdtempSync(join(tmpdir(), "askfirst-bench-"));
const policy = join(folder, "policy.json");
writeFileSync(policy, JSON.stringify(refunds));

const newStore = (database?: string): Store => ({
  policy,
  data: mkdtempSync(join(folder, "data-")),
  database,
});
const whole = (value: number) => Math.round(value).toLocaleString("en");

function allowed(way: string, { ms, floorMs, carryMs }: OverFloor, times = 1.5): Row {
  const ratio = ms / floorMs;
  const carry = carryMs > 0 ? `, ${carryMs.toFixed(2)} of it transport` : "";
  return {
    work: `Allowed call, ${way}`,
    askfirst: `${ms.toFixed(2)} ms`,
    peer: `floor ${floorMs.toFixed(2)} ms${carry} (${ratio.toFixed(2)}×)`,
    aim: `at most ${times}× the floor`,
    met: ratio <= times,
  };
}

async function race(work: string, store: Store, inFlight: number, times: number): Promise<Row> {
  const rivals: Name[] = store.database ? ["LangGraph", "DBOS"] : ["LangGraph"];
  const names: Name[] = ["askfirst", ...(peers ? rivals : [])];
  const entrants = names.map((name) => ({ name, store, inFlight }));
  const results = await contest(entrants, { rounds: 7, ms: 2000 });
  const [ours = 0, ...theirs] = results.map((rounds) => median(rounds.map((r) => r.perSecond)));
  const row = { work, askfirst: `${whole(ours)}/s`, aim: `${times}× the peer` };
  if (theirs.length === 0) return { ...row, met: undefined };
  const ratio = ours / Math.max(...theirs);
  const rates = theirs.map((rate, index) => `${rivals[index]} ${whole(rate)}/s`);
  return { ...row, peer: `${rates.join(", ")} (${ratio.toFixed(1)}×)`, met: ratio >= times };
}

async function onPostgres(
  work: string,
  measure: (work: string, url: string) => Promise<Row>,
): Promise<Row> {
  if (!canStartCluster)
    return { work, askfirst: "not run", aim: "install postgresql", met: undefined };
  const cluster = await startCluster({ fsync: true });
  return measure(work, cluster.url).finally(cluster.stop);
}

const allowedCalls: Record<string, () => Promise<Row>> = {
  embedded: async () => allowed("embedded", await allowedEmbedded(folder)),
  http: async () => allowed("over HTTP", await allowedOverHttp(folder)),
  proxy: async () => allowed("through the MCP proxy", await allowedThroughProxy(folder)),
  gateway: async () =>
    allowed("through a gateway of one server", await allowedThroughGateway(folder, 1), 1.25),
  "gateway-7": async () =>
    allowed("through a gateway of seven", await allowedThroughGateway(folder, 7), 1.25),
  async hook() {
    const { allowed: call, bareNode } = await benchHook();
    const times = { ms: call.wallMs, floorMs: bareNode.wallMs, carryMs: 0 };
    return allowed("through the Claude Code hook", times, 2.5);
  },
};

const benchmarks: Record<string, () => Promise<Row>> = {
  ...allowedCalls,
  async decide() {
    const cedar = peers?.cedarRound();
    const rounds = [1, 2, 3, 4, 5].map(() => [measureDecide(), cedar?.() ?? Number.NaN] as const);
    const [ours = 0, theirs = 0] = ([0, 1] as const).map((side) =>
      median(rounds.map((round) => round[side])),
    );
    const row = {
      work: "Decision, 50 tools",
      askfirst: `${ours.toFixed(1)} µs`,
      aim: "under 10 µs, 5× the peer",
    };
    if (!cedar) return { ...row, met: undefined };
    const peer = `Cedar ${theirs.toFixed(1)} µs (${(theirs / ours).toFixed(1)}×)`;
    return { ...row, peer, met: ours < 10 && theirs / ours >= 5 };
  },
  single: () => race("Cycle on SQLite, one at a time", newStore(), 1, 1),
  sqlite: () => race("Cycle on SQLite, 32 in flight", newStore(), 32, 2),
  postgres: () =>
    onPostgres("Cycle on PostgreSQL, 32 in flight", (work, url) =>
      race(work, newStore(url), 32, 3),
    ),
  wake: () =>
    onPostgres("Approval to waking, across nodes", async (work, url) => {
      const ms = await measureWake(newStore(url));
      return { work, askfirst: `${ms.toFixed(1)} ms at p99`, aim: "under 50 ms", met: ms < 50 };
    }),
  async backtest() {
    const { seconds, peakMegabytes: mb } = await backtest();
    const askfirst = `${seconds.toFixed(0)} s, ${mb.toFixed(0)} MB`;
    const met = seconds < 60 && mb < 200;
    return { work: "Backtest of a million calls", askfirst, aim: "under 60 s and 200 MB", met };
  },
};

try {
  console.error(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
  if (!peers)
    console.error("No peers to compare with. To add them: npm install --prefix bench/peers");
  console.log("| Work | askfirst | Floor or peer | Aim | |\n| --- | --- | --- | --- | --- |");
  const named = positionals.flatMap((name) =>
    name === "allowed" ? Object.keys(allowedCalls) : name,
  );
  for (const name of named.length > 0 ? named : Object.keys(benchmarks)) {
    const benchmark = benchmarks[name];
    if (!benchmark) throw new Error(`The benchmarks are ${Object.keys(benchmarks).join(", ")}.`);
    const { work, askfirst, peer = "", aim, met } = await benchmark();
    const verdict = met === undefined ? "not judged" : met ? "met" : "SHORT";
    console.log(`| ${[work, askfirst, peer, aim, verdict].join(" | ")} |`);
    if (values.check && !met) process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
