// npm run growth [-- --postgres] [--actions N]. Needs up to 8 GB of disk. Exits 1 if an aim is missed.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openGate } from "../../src/index.ts";
import { openServer } from "../../test/support/postgres.ts";
import type { Store } from "../serve.ts";
import { addHistory, policy as document } from "./fill.ts";
import { latencies } from "./latency.ts";
import { serverMemory, verifyMemory } from "./memory.ts";

const { values } = parseArgs({
  options: { postgres: { type: "boolean" }, actions: { type: "string", default: "1000000" } },
});
const [small, large] = [Number(values.actions) / 10, Number(values.actions)];
const folder = mkdtempSync(join(tmpdir(), "askfirst-growth-"));
const policy = join(folder, "policy.json");
writeFileSync(policy, JSON.stringify(document));
const server = values.postgres ? await openServer({ fsync: true }) : undefined;

async function newStore(): Promise<Store> {
  return { policy, data: mkdtempSync(join(folder, "data-")), database: await server?.newStore() };
}

function report(line: string, met: boolean): void {
  console.log(met ? line : `${line}  SHORT`);
  if (!met) process.exitCode = 1;
}

try {
  const mb = await serverMemory(await newStore(), small, 1000);
  report(`server with ${small} pending and 1000 waiters: ${mb.toFixed(0)} MB`, mb < 250);

  const stores = [await newStore(), await newStore()] as const;
  const gates = [await openGate(stores[0]), await openGate(stores[1])] as const;
  await addHistory(gates[0], small);
  await addHistory(gates[1], large);
  console.log(`from ${small} to ${large} actions:`);
  for (const [name, [before = 0, after = 0]] of await latencies(gates)) {
    const times = `${before.toFixed(2)} → ${after.toFixed(2)} ms (${(after / before).toFixed(2)}×)`;
    report(`  ${name}: ${times}`, after < 2 * before);
  }
  await Promise.all(gates.map((gate) => gate.close()));

  const [before, after] = [await verifyMemory(stores[0]), await verifyMemory(stores[1])];
  const memory = `${before.mb.toFixed(0)} → ${after.mb.toFixed(0)} MB`;
  const time = `${before.seconds.toFixed(0)} → ${after.seconds.toFixed(0)} s`;
  report(`  audit verify: ${memory}, ${time}`, after.mb < 1.5 * before.mb);
} finally {
  await server?.stop();
  rmSync(folder, { recursive: true, force: true });
}
