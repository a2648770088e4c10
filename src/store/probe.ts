import { randomBytes } from "node:crypto";
import { randomToken } from "../grants/random.ts";
import type { Database } from "./database.ts";

/** No tenant can have this name, since a name holds no control character. */
const PROBE_LOCK = "\tprobe";
const PROBE_BYTES = 512 * 1024;

/** Throws unless the store takes a write of some size. Random bytes cannot be compressed. */
export async function probeWrite(database: Database): Promise<void> {
  const row = [randomToken(), randomBytes(PROBE_BYTES).toString("base64")];
  await database.transact(PROBE_LOCK, (tx) =>
    tx.all("INSERT INTO probes (id, filler) VALUES (?, ?)", row),
  );
  await database.all("DELETE FROM probes");
}
