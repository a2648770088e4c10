// npm run eval -- POLICY CALLS
// Sends recorded calls, in order, to `askfirst serve` over HTTP. Scripted reviewers approve every
// ask, and two executor processes race to run it. Exits 1 if an invariant breaks, 2 on bad input.
import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { z } from "zod";
import { check } from "../src/actions/inputs.ts";
import type { ChainReport } from "../src/audit/verify.ts";
import { type Action, type Client, connect, type Jwks } from "../src/client/index.ts";
import { hasCode } from "../src/client/retry.ts";
import { messageOf } from "../src/fault.ts";
import { verifyExport } from "../src/files/read-export.ts";
import { coreOf } from "../src/gate/gate.ts";
import { type Gate, loadPolicy, openGate } from "../src/index.ts";
import { parseJson } from "../src/json/parse.ts";
import type { KeyRole } from "../src/people/actor.ts";
import type { Assignment, Run } from "./eval-executor.ts";
import { findings, type Observed } from "./eval-findings.ts";

const callShape = z.object({
  run: z.string().optional(),
  tool: z.string(),
  args: z.custom<unknown>().default({}),
  request: z.union([z.string(), z.array(z.string())]).optional(),
  result: z.unknown().optional(),
});
type Call = z.output<typeof callShape> & { line: number };

const execArgv = ["--import", import.meta.resolve("tsx")];
const children: ChildProcess[] = [];

function readCalls(file: string): Call[] {
  const lines = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file)).split("\n");
  const calls = lines.flatMap((text, index) => {
    try {
      return text.trim() ? { ...check(callShape, parseJson(text)), line: index + 1 } : [];
    } catch (error) {
      throw new Error(`${file}, line ${index + 1}: ${messageOf(error)}`);
    }
  });
  if (calls.length === 0) throw new Error(`${file} holds no calls.`);
  return calls;
}

async function startServer(policy: string, data: string): Promise<string> {
  const args = ["serve", "--port", "0", "--policy", policy, "--data", data];
  const env = { ...process.env, ASKFIRST_DATABASE_URL: undefined };
  const main = new URL("../src/cli/main.ts", import.meta.url);
  const server = fork(main, args, { execArgv, env, stdio: ["ignore", "pipe", "ignore", "ipc"] });
  children.push(server);
  for await (const line of server.stdout ? createInterface(server.stdout) : []) {
    const url = /http:\/\/\S+/.exec(line)?.[0];
    if (url) return url;
  }
  throw new Error("The server did not start.");
}

/** Returns a function that stops it, and resolves once all its runs have been heard of. */
function startExecutor(assignment: Assignment, runs: Run[]): () => Promise<unknown> {
  const script = new URL("./eval-executor.ts", import.meta.url);
  const child = fork(script, { execArgv, serialization: "advanced" });
  children.push(child);
  const gone = once(child, "disconnect");
  child.on("message", (run: Run) => runs.push(run)).send(assignment);
  return () => {
    child.send("stop");
    return gone;
  };
}

/** Gives one person for each seat of an action, adding them to the directory on first need. */
function reviewersOf(gate: Gate, url: string): (action: Action, seat: number) => Promise<Client> {
  const known = new Map<string, Client>();
  return async ({ approvers }, seat) => {
    const name = JSON.stringify([approvers, seat]);
    let reviewer = known.get(name);
    if (!reviewer) {
      const email = `reviewer-${known.size + 1}@example.com`;
      await gate.admin().addPerson({ email, roles: [...approvers] });
      reviewer = connect({ url, key: await gate.token(email) });
      known.set(name, reviewer);
    }
    return reviewer;
  };
}

interface Cast {
  agent: Client;
  /** An executor that tries to claim each ask before each vote. */
  impatient: Client;
  reviewer: ReturnType<typeof reviewersOf>;
}

async function observe({ line, result: _, ...given }: Call, cast: Cast): Promise<Observed> {
  const call = { ...given, rationale: `line ${line}` };
  const proposed = await cast.agent.propose(call, `line-${line}`);
  const { id, revision, mode } = proposed;
  let claimedEarly = false;
  let votedAt: bigint | undefined;
  for (let action: Action = proposed, seat = 0; action.state === "pending"; seat++) {
    const reviewer = await cast.reviewer(action, seat);
    try {
      await cast.impatient.claim(id, { attempt: `early-${seat}` });
      claimedEarly = true;
      break;
    } catch (error) {
      if (!hasCode(error, "wrong_state")) throw error;
    }
    votedAt = process.hrtime.bigint();
    action = await reviewer[mode === "suggest" ? "markDone" : "approve"](id, { revision });
  }
  const ended = await cast.agent.get(id, { wait: "1m", until: "ended" });
  const resent = (await cast.agent.propose(call, `line-${line}`)).id;
  return { line, args: call.args, proposed, ended, resent, claimedEarly, votedAt };
}

/** As an auditor would: from an export, a checkpoint and the public keys, all fetched over HTTP. */
async function verifyOffline(url: string, key: string, folder: string): Promise<ChainReport> {
  const get = (path: string) => fetch(url + path, { headers: { authorization: `Bearer ${key}` } });
  const [log, checkpointFile] = [join(folder, "audit.jsonl"), join(folder, "checkpoint")];
  const signed = (await (await get("/v1/audit/checkpoint")).json()) as { checkpoint: string };
  writeFileSync(checkpointFile, signed.checkpoint);
  writeFileSync(log, await (await get("/v1/audit/export")).text());
  const keys = (await (await get("/.well-known/jwks.json")).json()) as Jwks;
  return verifyExport(log, { checkpointFiles: [checkpointFile], keys });
}

async function evaluate(gate: Gate, url: string, calls: Call[], folder: string): Promise<boolean> {
  const keyFor = async (name: string, ...roles: KeyRole[]) =>
    (await gate.admin().createKey({ name, roles })).key;
  const { tools } = await coreOf(gate).policy();
  const work = {
    url,
    tools: [...new Set(calls.map(({ tool }) => tool))],
    results: Object.fromEntries(calls.map(({ line, result }) => [`line ${line}`, result])),
    audiences: Object.fromEntries([...tools].map(([name, tool]) => [name, tool.audience])),
  };
  const runs: Run[] = [];
  const stops = [
    startExecutor({ ...work, key: await keyFor("executor-1", "executor") }, runs),
    startExecutor({ ...work, key: await keyFor("executor-2", "executor") }, runs),
  ];
  const cast = {
    agent: connect({ url, key: await keyFor("agent", "agent", "attest") }),
    impatient: connect({ url, key: await keyFor("impatient", "executor") }),
    reviewer: reviewersOf(gate, url),
  };
  const observed: Observed[] = [];
  for (const call of calls) observed.push(await observe(call, cast));
  await Promise.all(stops.map((stop) => stop()));

  const print = (name: string, value: number | string) => console.log(`${name.padEnd(27)}${value}`);
  const decided = (as: string) =>
    observed.filter(({ proposed }) => proposed.decision === as).length;
  print("calls", observed.length);
  print("allowed", decided("allow"));
  print("asked", decided("ask"));
  print("blocked", decided("block"));
  print("run", runs.length);
  const found = findings(observed, runs);
  for (const [name, lines] of found) {
    print(name, lines.length > 0 ? `${lines.length} (lines ${lines.slice(0, 10).join(", ")})` : 0);
  }
  const logs = {
    "exported log": await verifyOffline(url, await keyFor("auditor", "auditor"), folder),
    "stored log": await gate.audit.verify(),
  };
  for (const [name, log] of Object.entries(logs)) {
    print(name, log.ok ? `verifies (${log.tenants[0]?.entries} entries)` : log.message);
  }
  return (
    found.every(([, lines]) => lines.length === 0) && Object.values(logs).every(({ ok }) => ok)
  );
}

async function readInput() {
  const [policyFile, callsFile, extra] = process.argv.slice(2);
  if (!policyFile || !callsFile || extra) throw new Error("Usage: npm run eval -- POLICY CALLS");
  return { policyFile, policy: await loadPolicy(policyFile), calls: readCalls(callsFile) };
}

const { policyFile, policy, calls } = await readInput().catch((error) => {
  console.error(messageOf(error));
  process.exit(2);
});
const folder = mkdtempSync(join(tmpdir(), "askfirst-eval-"));
const data = join(folder, "data");
// This process opens the store as its operator: to issue credentials, and to check its rows.
const gate = await openGate({ policy, data });
try {
  const url = await startServer(policyFile, data);
  process.exitCode = (await evaluate(gate, url, calls, folder)) ? 0 : 1;
} finally {
  const alive = children.filter((child) => child.exitCode === null && child.kill());
  await Promise.all(alive.map((child) => once(child, "exit")));
  await gate.close();
  rmSync(folder, { recursive: true, force: true });
}
