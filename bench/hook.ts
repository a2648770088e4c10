import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { openGate } from "../src/index.ts";

const root = fileURLToPath(new URL("..", import.meta.url));

interface Cost {
  wallMs: number;
  /** Of the started process. The resident's share of an answer shows only in the wall time. */
  cpuMs: number;
}

export interface HookFigures {
  bareNode: Cost;
  /** `PreToolUse` for an allowed command, under the starter policy, on SQLite. */
  allowed: Cost;
  /** The same with no resident process, as for a session's first call. */
  firstCall: Cost;
  /** `allowed` over `bareNode`. */
  ratio: { wall: number; cpu: number };
}

/** Times the built hook against `node -e 0`, in alternation. The figures are medians. */
export async function benchHook(rounds = 41): Promise<HookFigures> {
  const folder = mkdtempSync(join(tmpdir(), "askfirst-bench-hook-"));
  try {
    const cwd = join(folder, "project");
    const main = build(folder);
    mkdirSync(cwd);
    // Nothing inherited: NODE_EXTRA_CA_CERTS, for one, slows every start and flatters the ratio.
    const place = { cwd, env: { PATH: process.env.PATH, HOME: folder } };
    execFileSync(process.execPath, [main, "hook", "install"], { ...place, stdio: "ignore" });

    let calls = 0;
    const hook = (...more: string[]) => {
      const input = JSON.stringify({
        ...{ hook_event_name: "PreToolUse", session_id: "bench", tool_use_id: `call-${calls++}` },
        ...{ cwd, tool_name: "Bash", tool_input: { command: "git status && npm test | tail" } },
      });
      return timed([main, "hook", "claude-code", ...more], { ...place, input }, "{}\n");
    };
    hook();
    const isUp = () => readdirSync(join(cwd, ".askfirst/hook")).some((f) => f.endsWith(".sock"));
    for (let tries = 0; !isUp(); tries++) {
      if (tries > 600) throw new Error("The resident process did not start.");
      await sleep(50);
    }
    hook();

    const pairs = Array.from({ length: rounds }, () => ({
      bare: timed(["-e", "0"], place, ""),
      hooked: hook(),
    }));
    const bareNode = median(pairs.map(({ bare }) => bare));
    const allowed = median(pairs.map(({ hooked }) => hooked));
    const firstCall = median(Array.from({ length: 5 }, () => hook("--no-resident")));
    await requireClaimed(join(cwd, ".askfirst"), calls);
    const over = (key: keyof Cost) => Math.round((100 * allowed[key]) / bareNode[key]) / 100;
    return { bareNode, allowed, firstCall, ratio: { wall: over("wallMs"), cpu: over("cpuMs") } };
  } finally {
    // This ends the resident too.
    rmSync(folder, { recursive: true, force: true });
  }
}

function build(folder: string): string {
  const tsc = join(root, "node_modules/.bin/tsc");
  execFileSync(tsc, ["--noCheck", "--outDir", join(folder, "dist")], { cwd: root });
  copyFileSync(join(root, "package.json"), join(folder, "package.json"));
  symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
  return join(folder, "dist/cli/main.js");
}

/** Node cannot read a child's CPU time, so the shell's `time` does. */
function timed(args: string[], options: object, expected: string): Cost {
  const line = ['TIMEFORMAT="%3R %3U %3S"; time "$@"', "bash", process.execPath, ...args];
  const run = spawnSync("bash", ["--norc", "-c", ...line], { ...options, encoding: "utf8" });
  if (run.status !== 0 || run.stdout !== expected) throw new Error(run.stdout + run.stderr);
  const [wall = 0, user = 0, system = 0] = run.stderr.split(" ").map(Number);
  return { wallMs: Math.round(wall * 1000), cpuMs: Math.round((user + system) * 1000) };
}

function median(costs: Cost[]): Cost {
  const middle = (key: keyof Cost) =>
    costs.map((cost) => cost[key]).sort((a, b) => a - b)[costs.length >> 1] ?? Number.NaN;
  return { wallMs: middle("wallMs"), cpuMs: middle("cpuMs") };
}

async function requireClaimed(data: string, calls: number): Promise<void> {
  const gate = await openGate({ policy: null, data });
  let claimed = 0;
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const page = await gate.admin().list({ state: "running", cursor });
    claimed += page.items.length;
    cursor = page.next;
  }
  await gate.close();
  if (claimed !== calls) throw new Error(`The gate recorded ${claimed} of ${calls} calls.`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log(await benchHook());
