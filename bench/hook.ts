import { execFileSync, spawnSync } from "node:child_process";
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
} from "node:fs";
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
  /** The same for Codex, by the installed line, with the two shells that it starts. */
  guarded: Cost;
  /** `allowed` over `bareNode`. */
  ratio: { wall: number; cpu: number };
  guardedRatio: { wall: number; cpu: number };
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
    for (const agent of ["claude-code", "codex"]) {
      const args = [main, "hook", "install", "--for", agent];
      execFileSync(process.execPath, args, { ...place, stdio: "ignore" });
    }
    const codex = JSON.parse(readFileSync(join(cwd, ".codex/hooks.json"), "utf8"));

    let calls = 0;
    const call = (...words: string[]) => {
      const input = JSON.stringify({
        ...{ hook_event_name: "PreToolUse", session_id: "bench", tool_use_id: `call-${calls++}` },
        ...{ cwd, tool_name: "Bash", tool_input: { command: "git status && npm test | tail" } },
      });
      return timed(words, { ...place, input }, "{}");
    };
    const hook = (...more: string[]) =>
      call(process.execPath, main, "hook", "claude-code", ...more);
    const line = () => call("sh", "-c", codex.hooks.PreToolUse[0].hooks[0].command);
    hook();
    line();
    const sockets = () =>
      readdirSync(join(cwd, ".askfirst/hook")).filter((f) => f.endsWith(".sock"));
    for (let tries = 0; sockets().length < 2; tries++) {
      if (tries > 600) throw new Error("The resident process did not start.");
      await sleep(50);
    }
    hook();
    line();

    const costs = Array.from({ length: rounds }, () => ({
      bare: timed([process.execPath, "-e", "0"], place, ""),
      hooked: hook(),
      lined: line(),
    }));
    const bareNode = median(costs.map(({ bare }) => bare));
    const allowed = median(costs.map(({ hooked }) => hooked));
    const guarded = median(costs.map(({ lined }) => lined));
    const firstCall = median(Array.from({ length: 5 }, () => hook("--no-resident")));
    await requireClaimed(join(cwd, ".askfirst"), calls);
    const over = (cost: Cost, key: keyof Cost) =>
      Math.round((100 * cost[key]) / bareNode[key]) / 100;
    const ratioOf = (cost: Cost) => ({ wall: over(cost, "wallMs"), cpu: over(cost, "cpuMs") });
    return {
      bareNode,
      allowed,
      firstCall,
      guarded,
      ratio: ratioOf(allowed),
      guardedRatio: ratioOf(guarded),
    };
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
  const line = ['TIMEFORMAT="%3R %3U %3S"; time "$@"', "bash", ...args];
  const run = spawnSync("bash", ["--norc", "-c", ...line], { ...options, encoding: "utf8" });
  if (run.status !== 0 || run.stdout.trim() !== expected) throw new Error(run.stdout + run.stderr);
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
