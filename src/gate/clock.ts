import { readFileSync } from "node:fs";
import { uptime } from "node:os";
import { randomToken } from "../grants/random.ts";
import type { ClockReading } from "../store/clock.ts";
import type { Database } from "../store/database.ts";

/** PostgreSQL's time comes in a reply, which a busy node may read up to 15 s late. */
const tolerances = { sqlite: 2000, postgres: 20_000 } as const;

let thisBoot: string | undefined;

/** Where the system does not name its boot, only one process's readings can be compared. */
function bootName(): string {
  try {
    thisBoot ??= readFileSync("/proc/sys/kernel/random/boot_id", "utf8").slice(0, 13);
  } catch {
    thisBoot = randomToken();
  }
  return thisBoot;
}

/** Returns how to read the store's clock, or the program's own, beside counters that nobody sets. */
export function clockReader(database: Database, given?: () => number): () => ClockReading {
  const boot = `${given ? "given" : database.dialect} ${bootName()}`;
  const tolerance = tolerances[given ? "sqlite" : database.dialect];
  return () => {
    const counters = [Number(process.hrtime.bigint() / 1_000_000n), Math.round(uptime() * 1000)];
    const at = Math.floor(given ? given() : database.now());
    const offsets = counters.map((counter) => at - counter);
    return { at, boot, offsets, tolerance, given: given !== undefined };
  };
}
