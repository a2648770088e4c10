// Backtests a million calls with the built command: npm run build && node --import tsx bench/backtest.ts
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const inRepository = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** Linux only. `maxRSS` will not do, since a child's starts at the size of its parent. */
const REPORT_PEAK = `import { readFileSync } from "node:fs";
  process.on("exit", () => console.error(readFileSync("/proc/self/status", "utf8")));`;

export interface BacktestFigures {
  calls: number;
  seconds: number;
  /** The most memory that the whole process held, in millions of bytes. */
  peakMegabytes: number;
}

/** Ten agents over a month. Every refund is on a new order, which a 30-day budget must remember. */
function callAt(index: number, calls: number): object {
  const order = `A-${index}`;
  const kinds = [
    { tool: "find_order", args: { order } },
    { tool: "search_catalogue", args: { query: "atlas of remote islands" } },
    { tool: "refund_order", args: { order, amount: (index % 40) / 100 } },
    { tool: "add_note", args: { order, text: "The customer called about a late parcel." } },
    { tool: "refund_order", args: { order, amount: index % 60 }, confidence: 0.9 },
    { tool: "send_email", args: { to: `p${index}@books.example`, subject: order, text: "Hello." } },
    {
      tool: "run_diagnostic",
      args: { command: "df -h" },
      user: "a@books.example",
      roles: ["engineer"],
    },
    { tool: "erase_reviews", args: { account: `u-${index}`, reviews: [1, 2, 3] } },
  ];
  const run = Math.floor(index / 5);
  const at = new Date(Date.UTC(2026, 0, 1) + (index / calls) * 30 * 86_400_000).toISOString();
  return { ...kinds[index % kinds.length], run: `run-${run}`, agent: `bot-${run % 10}`, at };
}

/** Each call is decided twice: by the example policy, and by a variant to compare it with. */
export async function backtest(
  calls = 1_000_000,
  main = inRepository("dist/cli/main.js"),
): Promise<BacktestFigures> {
  const folder = mkdtempSync(join(tmpdir(), "askfirst-backtest-"));
  try {
    const policy = inRepository("examples/policies/support-desk.yaml");
    const [file, other] = [join(folder, "calls.jsonl"), join(folder, "other.yaml")];
    writeFileSync(other, readFileSync(policy, "utf8").replace("max: 30", "max: 20"));
    for (let first = 0; first < calls; first += 10_000) {
      const length = Math.min(10_000, calls - first);
      const lines = Array.from({ length }, (_, at) => JSON.stringify(callAt(first + at, calls)));
      appendFileSync(file, `${lines.join("\n")}\n`);
    }
    const command = ["--policy", policy, "policy", "backtest", file, "--against", other, "--json"];
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      ["--import", `data:text/javascript,${encodeURIComponent(REPORT_PEAK)}`, main, ...command],
      { encoding: "utf8", cwd: folder },
    );
    const seconds = (performance.now() - start) / 1000;
    if (status !== 0) throw new Error(`The backtest failed: ${stderr}`);
    const peakKibibytes = Number(/VmHWM:\s*(\d+)/.exec(stderr)?.[1]);
    return {
      calls: JSON.parse(stdout).calls,
      seconds,
      peakMegabytes: (peakKibibytes * 1024) / 1e6,
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log(await backtest());
