import type { ChildProcess } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { isTransient, retrying } from "../../src/client/retry.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { definePolicy, type Gate, openGate } from "../../src/index.ts";
import type { Database } from "../../src/store/database.ts";
import { freePort, sql, startCluster } from "../../test/support/postgres.ts";
import { addressOf, kill, serveArgs, startNode } from "../serve.ts";
import { type Effect, findingsOf, storedActions } from "./findings.ts";
import { type Cast, policy, startLoad } from "./load.ts";

export interface StormOptions {
  dialect: "sqlite" | "postgres";
  kills: number;
  seed: number;
  /** The folder of the built package. */
  dist: string;
}

const WRITTEN_TABLES = [
  "actions",
  "aliases",
  "marks",
  "counters",
  "charges",
  "audit",
  "tenants",
  "holds",
  "standing",
  "run_memory",
];
const AFTER_A_CRASH = { forMs: 30_000, when: isTransient };
const EXECUTOR = fileURLToPath(new URL("executor.js", import.meta.url));
const DROP_CONNECTIONS = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
  WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()`;

function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

async function started(args: readonly string[]): Promise<ChildProcess> {
  for (let attempt = 0; attempt < 5; attempt++) {
    const child = startNode(args);
    if (await addressOf(child)) return child;
  }
  throw new Error("A process would not start again.");
}

/** Makes the database itself refuse every write to one table, for a moment. */
async function failWritesTo(database: Database, table: string): Promise<void> {
  const [create, drop] =
    database.dialect === "sqlite"
      ? [
          `CREATE TRIGGER fault BEFORE INSERT ON ${table} BEGIN SELECT RAISE(ABORT, 'fault'); END`,
          "DROP TRIGGER fault",
        ]
      : [
          `ALTER TABLE ${table} ADD CONSTRAINT fault CHECK (false) NOT VALID`,
          `ALTER TABLE ${table} DROP CONSTRAINT fault`,
        ];
  const run = (statement: string) => database.transact("default", (tx) => tx.script(statement));
  await run(create);
  await sleep(300);
  await run(drop);
}

async function castOf(gate: Gate, urls: readonly string[]): Promise<Cast> {
  const tokens = new Map<string, string>();
  for (const email of ["ana@example.com", "ben@example.com"]) {
    await gate.admin().addPerson({ email, roles: ["finance"] });
    tokens.set(email, await gate.token(email));
  }
  const { key } = await gate.admin().createKey({ name: "support", roles: ["agent", "attest"] });
  return { urls, agentKey: key, tokens };
}

/** Three servers and three executors under load, while processes, connections and writes fail. */
export async function storm({ dialect, kills, seed, dist }: StormOptions) {
  const random = seeded(seed);
  const data = mkdtempSync(join(tmpdir(), "askfirst-faults-"));
  const cluster = dialect === "postgres" ? await startCluster() : undefined;
  const store = { policy: join(data, "policy.json"), data, database: cluster?.url };
  const ledger = join(data, "ledger.jsonl");
  writeFileSync(store.policy, JSON.stringify(policy));
  writeFileSync(ledger, "");
  const gate = await openGate(store);
  const children: ChildProcess[] = [];
  let load: ReturnType<typeof startLoad> | undefined;
  try {
    const ports = await Promise.all([freePort(), freePort(), freePort()]);
    const urls = ports.map((port) => `http://127.0.0.1:${port}`);
    const { key } = await gate.admin().createKey({ name: "worker", roles: ["executor"] });
    const programs = [
      ...ports.map((port) => [
        join(dist, "cli/main.js"),
        ...serveArgs(store, port),
        "--max-pending",
        "100000",
      ]),
      ...urls.map((url) => [EXECUTOR, dist, url, key, ledger]),
    ];
    for (const program of programs) children.push(await started(program));
    load = startLoad(await castOf(gate, urls), seeded(seed + 1));

    const done = { kills, policies: 0, failedTables: 0, droppedConnections: 0, databaseCrashes: 0 };
    const every = (longest: number, atLeast: number, turn: number) =>
      turn % Math.min(longest, Math.max(1, Math.floor(kills / atLeast))) === 0;
    for (let turn = 1; turn <= kills; turn++) {
      await sleep(random() * 300);
      const victim = Math.floor(random() * programs.length);
      await kill(children[victim] as ChildProcess);
      if (every(3, 4, turn)) {
        const tools = { ...policy.tools, [`search_${++done.policies}`]: { class: "read" } };
        await retrying(() => gate.applyPolicy(definePolicy({ ...policy, tools })), AFTER_A_CRASH);
      }
      if (every(5, WRITTEN_TABLES.length, turn)) {
        const table = WRITTEN_TABLES[done.failedTables++ % WRITTEN_TABLES.length] ?? "";
        await failWritesTo(coreOf(gate).database, table);
      }
      if (cluster && every(10, 4, turn)) {
        await sql(cluster.url, DROP_CONNECTIONS);
        done.droppedConnections++;
      }
      if (cluster && every(20, 2, turn)) {
        await cluster.crash();
        await cluster.start();
        done.databaseCrashes++;
      }
      children[victim] = await started(programs[victim] ?? []);
    }

    const { retries } = await load.stop();
    await Promise.all(children.map(kill));
    const lines = readFileSync(ledger, "utf8").split("\n").filter(Boolean);
    const effects = lines.map((line): Effect => JSON.parse(line));
    const findings = await findingsOf(gate, load.traces, effects);
    const states: Record<string, number> = {};
    const actions = [...(await storedActions(gate)).values()];
    for (const { state } of actions) states[state] = (states[state] ?? 0) + 1;
    return {
      ...done,
      retries,
      acknowledged: load.traces.size,
      effects: effects.length,
      covered: actions.filter(({ basis }) => basis.code === "standing").length,
      states,
      findings,
    };
  } finally {
    await load?.stop().catch(() => {});
    await Promise.all(children.map(kill));
    await gate.close();
    await cluster?.stop();
    rmSync(data, { recursive: true, force: true });
  }
}
