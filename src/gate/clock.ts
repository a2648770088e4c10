import { readFileSync } from "node:fs";
import { uptime } from "node:os";
import { randomToken } from "../grants/random.ts";
import type { ClockReading } from "../store/clock.ts";
import type { Database } from "../store/database.ts";

/** PostgreSQL's time comes in a reply, which a busy node may read up to 15 s late. */
const tolerances = { sqlite: 2000, postgres: 20_000 } as const;

const UPTIME_GOOD_FOR_MS = 1000;
const JITTER_MS = 10;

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
  let last = { steady: -Infinity, offset: 0, asleep: 0 };
  return () => {
    const steady = Number(process.hrtime.bigint() / 1_000_000n);
    const at = Math.floor(given ? given() : database.now());
    const offset = at - steady;
    // The uptime is read from a file. It gains on the other counter only when the time does too.
    if (steady - last.steady > UPTIME_GOOD_FOR_MS || Math.abs(offset - last.offset) > JITTER_MS) {
      last = { steady, offset, asleep: Math.round(uptime() * 1000) - steady };
    }
    const offsets = [offset, offset - last.asleep];
    return { at, boot, offsets, tolerance, given: given !== undefined };
  };
}
