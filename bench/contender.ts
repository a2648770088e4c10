// One contender's process. It answers each message from contest.ts with a round's cycles a second.
import { join } from "node:path";
import type { Contender } from "./contest.ts";
import type { Store } from "./serve.ts";

const ROUND_MS = 2000;

const [name, storeJson = "", inFlight] = process.argv.slice(2);
const { data, database }: Store = JSON.parse(storeJson);

async function open(): Promise<Contender> {
  if (name === "askfirst") return (await import("./cycle.ts")).openAskfirst({ data, database });
  const { peers } = await import("./peers.ts");
  if (!peers) throw new Error("The peers are not installed.");
  if (!database) return peers.langGraphOnSqlite(join(data, "langgraph.db"));
  return name === "DBOS" ? peers.dbosOnPostgres(database) : peers.langGraphOnPostgres(database);
}

const contender = await open();
let serial = 0;

async function cyclesPerSecond(): Promise<number> {
  const start = performance.now();
  let done = 0;
  const lane = async () => {
    for (; performance.now() - start < ROUND_MS; done++) await contender(`c${serial++}`);
  };
  await Promise.all(Array.from({ length: Number(inFlight) }, lane));
  return (done * 1000) / (performance.now() - start);
}

process.on("message", async () => process.send?.(await cyclesPerSecond()));
process.on("disconnect", () => process.exit());
process.send?.(0);
