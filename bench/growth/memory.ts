import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../../src/client/index.ts";
import { openGate } from "../../src/index.ts";
import { kill, MAIN, type Store, serve, startNode } from "../serve.ts";
import { addPending } from "./fill.ts";

/** The most that a process has ever had resident, in MB. Linux only. */
function peakOf(child: ChildProcess): number {
  const status = readFileSync(`/proc/${child.pid}/status`, "utf8");
  return (Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? 0) * 1024) / 1e6;
}

/** A server's peak while agents wait on it, a reviewer lists the queue, and every waiter is woken. */
export async function serverMemory(
  store: Store,
  pending: number,
  waiters: number,
): Promise<number> {
  const gate = await openGate({ ...store, maxPending: pending });
  const ids = (await addPending(gate, pending)).slice(0, waiters);
  await gate.admin().addPerson({ email: "ana@example.com", roles: ["finance"] });
  const token = await gate.token("ana@example.com");
  const { key } = await gate.admin().createKey({ name: "support", roles: ["agent"] });
  await gate.close();

  const { url, child } = await serve(store);
  try {
    const agent = connect({ url, key });
    const reviewer = connect({ url, key: token });
    const woken = Promise.all(ids.map((id) => agent.get(id, { wait: "10m" })));
    await sleep(5000);
    for (const [n, id] of ids.entries()) {
      if (n % 20 === 0) await reviewer.list({ state: "pending" });
      await reviewer.approve(id, { revision: 1 });
    }
    if ((await woken).some(({ state }) => state !== "approved"))
      throw new Error("A waiter slept on.");
    return peakOf(child);
  } finally {
    await kill(child);
  }
}

export async function verifyMemory({
  data,
  database,
}: Store): Promise<{ mb: number; seconds: number }> {
  const start = performance.now();
  const where = ["--data", data, ...(database ? ["--database", database] : [])];
  const child = startNode([MAIN, "audit", "verify", ...where]);
  let mb = 0;
  const sampler = setInterval(() => {
    mb = Math.max(mb, peakOf(child));
  }, 100);
  const [code] = await once(child, "exit").finally(() => clearInterval(sampler));
  if (code !== 0) throw new Error("The log did not verify.");
  return { mb, seconds: (performance.now() - start) / 1000 };
}
