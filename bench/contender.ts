// One contender's process. Each message from contest.ts gives a round's length, and gets its figures.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Contender, Entrant, Round } from "./contest.ts";
import { DIST } from "./serve.ts";

const { name, store, inFlight, work, dist = DIST }: Entrant = JSON.parse(process.argv[2] ?? "");
const { data, database } = store;

async function openAskfirst(): Promise<Contender> {
  const built: typeof import("askfirst") = await import(pathToFileURL(join(dist, "index.js")).href);
  const { cycleOn, refunds } = await import("./cycle.ts");
  const { readBy, reads } = await import("./read.ts");
  const policy = built.definePolicy(work === "read" ? reads : refunds);
  const gate = await built.openGate({ data, database, policy });
  return work === "read" ? readBy(gate.agent("support")) : cycleOn(gate);
}

async function openPeer(): Promise<Contender> {
  const { peers } = await import("./peers.ts");
  if (!peers) throw new Error("The peers are not installed.");
  if (!database) return peers.langGraphOnSqlite(join(data, "langgraph.db"));
  return name === "DBOS" ? peers.dbosOnPostgres(database) : peers.langGraphOnPostgres(database);
}

const contender = await (name === "askfirst" ? openAskfirst() : openPeer());
let serial = 0;

async function round(ms: number): Promise<Round> {
  const start = performance.now();
  const before = process.cpuUsage();
  let done = 0;
  const lane = async () => {
    for (; performance.now() - start < ms; done++) await contender(`c${serial++}`);
  };
  await Promise.all(Array.from({ length: inFlight }, lane));
  const { user, system } = process.cpuUsage(before);
  const perSecond = (done * 1000) / (performance.now() - start);
  return { perSecond, cpuMs: (user + system) / 1000 / done };
}

process.on("message", async (ms: number) => process.send?.(await round(ms)));
process.on("disconnect", () => process.exit());
process.send?.("ready");
