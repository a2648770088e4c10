// Reports on a long history: node --import tsx bench/report.ts [CALLS]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { coreOf } from "../src/gate/gate.ts";
import { definePolicy } from "../src/index.ts";
import { readPeriod } from "../src/oversight/report/period.ts";
import { buildReport } from "../src/oversight/report/report.ts";
import { type TestGate, testGate } from "../src/testing/index.ts";

export interface ReportFigures {
  calls: number;
  asks: number;
  seconds: number;
  /** The most that the live heap grew while a report ran, in millions of bytes. */
  heapGrowthMegabytes: number;
}

const BATCH = 250;

const policy = definePolicy({
  version: 1,
  classes: { money: { approvers: "finance" } },
  tools: {
    // No approval lapses while the history is written, which would only slow the writing.
    search: { class: "read", claimWithin: "90d" },
    refund: {
      class: "money",
      claimWithin: "90d",
      args: { order: "string", amount: { type: "money", currency: "USD" } },
      target: "order",
    },
  },
});

/** One call in ten asks, and is approved. */
async function writeHistory(gate: TestGate, calls: number): Promise<void> {
  const agent = gate.agent("bot");
  const reviewer = await gate.person("ana@example.com", ["finance"]);
  const call = async (n: number) => {
    if (n % 10 > 0) return agent.propose({ tool: "search", args: { query: `order ${n}` } }, `${n}`);
    const args = { order: `A-${n}`, amount: 100 };
    const { id } = await agent.propose({ tool: "refund", args }, `${n}`);
    return reviewer.approve(id, { revision: 1 });
  };
  for (let first = 0; first < calls; first += BATCH) {
    await Promise.all(Array.from({ length: BATCH }, (_, n) => call(first + n)));
    gate.clock.advance((80 * 86_400 * BATCH) / calls);
  }
}

export async function report(calls = 1_000_000): Promise<ReportFigures> {
  const data = mkdtempSync(join(tmpdir(), "askfirst-report-"));
  const gate = await testGate({ policy, data });
  try {
    await writeHistory(gate, calls);
    const options = { tenants: ["default"], period: readPeriod({}, gate.clock.now()) };
    const start = performance.now();
    const { total } = await buildReport(coreOf(gate), options);
    const seconds = (performance.now() - start) / 1000;

    // A second run, since collecting garbage to see the live heap would spoil the timing.
    setFlagsFromString("--expose-gc");
    const collect: () => void = runInNewContext("gc");
    const live = () => {
      collect();
      return process.memoryUsage().heapUsed;
    };
    const sizes = [live()];
    const sampler = setInterval(() => sizes.push(live()), 500);
    await buildReport(coreOf(gate), options).finally(() => clearInterval(sampler));
    const heapGrowthMegabytes = (Math.max(...sizes) - (sizes[0] ?? 0)) / 1e6;
    return { calls: total.allowed + total.asked, asks: total.asked, seconds, heapGrowthMegabytes };
  } finally {
    await gate.close();
    rmSync(data, { recursive: true });
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.log(await report(Number(process.argv[2] ?? 1_000_000)));
}
