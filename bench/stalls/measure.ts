import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { openGate } from "askfirst";
import { connect } from "askfirst/client";
import { kill, type Store, serve } from "../serve.ts";
import type { Flood } from "./floods.ts";

const BEAT_EVERY_MS = 40;
/** Bodies are made beforehand, so that making them delays no heartbeat in this process. */
const BODIES = 12;

export interface Measured {
  /** The slowest heartbeat of another tenant, and of another key in the flood's own, in ms. */
  otherTenant: number;
  sameTenant: number;
  /** The most that the server's thread worked during one of either. Other load does not move it. */
  worked: number;
  /** How many of the flood's requests got each status. */
  statuses: Record<number, number>;
}

async function keysFor(store: Store): Promise<string[]> {
  const gate = await openGate(store);
  const roles = ["agent", "executor", "attest"] as const;
  const callers = [
    ["loud", "flood"],
    ["quiet", "worker"],
    ["loud", "worker"],
  ];
  const keys = [];
  for (const [tenant, name = ""] of callers) {
    keys.push((await gate.admin({ tenant }).createKey({ name, roles: [...roles] })).key);
  }
  await gate.close();
  return keys;
}

/** Milliseconds that a process's main thread has had on a core. Only Linux tells. */
function threadMs(pid: number | undefined): number {
  const file = `/proc/${pid}/schedstat`;
  return existsSync(file) ? Number.parseInt(readFileSync(file, "utf8"), 10) / 1e6 : Number.NaN;
}

/** Floods a new server on loopback from one key, while two others send heartbeats. */
export async function measure(store: Store, flood: Flood, forMs: number): Promise<Measured> {
  const [key = "", ...others] = await keysFor(store);
  const bodies = Array.from({ length: BODIES }, (_, n) => flood.call?.(n) ?? flood.body).map(
    (body) => body && Buffer.from(JSON.stringify(body)),
  );
  const { url, child } = await serve(store);
  const agent = new Agent({ keepAlive: true });
  const statuses: Record<number, number> = {};
  let isOver = false;

  const send = (path: string, body?: Buffer) =>
    new Promise<void>((resolve) => {
      const authorization = `Bearer ${flood.credential ?? key}`;
      const headers = { authorization, "idempotency-key": randomUUID() };
      request(url + path, { agent, headers, method: body ? "POST" : "GET" }, (reply) => {
        const status = reply.statusCode ?? 0;
        statuses[status] = (statuses[status] ?? 0) + 1;
        reply.on("close", resolve).resume();
      })
        .on("error", () => resolve())
        .end(body);
    });

  async function running(key: string, call: object) {
    const client = connect({ url, key, timeout: 60, retryFor: 0 });
    const { id } = await client.propose({ tool: "any", ...call, claim: "mine" }, randomUUID());
    return { id, beat: () => client.heartbeat(id, { attempt: "mine" }) };
  }

  try {
    const workers = await Promise.all(others.map((other) => running(other, {})));
    const ids: string[] = [];
    for (let n = 0; flood.before && n < flood.before.count; n++) {
      ids.push((await running(key, flood.before.call(n))).id);
    }
    for (let n = 0; n < (flood.streams ?? 0); n++) void send("/v1/events");
    let sent = 0;
    const keepSending = async () => {
      while (!isOver) {
        const path = flood.path?.(ids[sent % ids.length] ?? "") ?? "/v1/actions";
        await send(path, bodies[sent++ % BODIES]);
      }
    };
    for (let n = 0; n < flood.connections; n++) void keepSending();

    let worked = 0;
    const until = performance.now() + forMs;
    const [otherTenant = 0, sameTenant = 0] = await Promise.all(
      workers.map(async ({ beat }) => {
        let slowest = 0;
        while (performance.now() < until) {
          await sleep(BEAT_EVERY_MS);
          const [sentAt, before] = [performance.now(), threadMs(child.pid)];
          await beat();
          worked = Math.max(worked, threadMs(child.pid) - before);
          slowest = Math.max(slowest, performance.now() - sentAt);
        }
        return slowest;
      }),
    );
    return { otherTenant, sameTenant, worked, statuses };
  } finally {
    isOver = true;
    await kill(child);
    agent.destroy();
  }
}
