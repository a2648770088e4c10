import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { signCheckpoint } from "../../src/audit/checkpoint.ts";
import { appendEntry, emptyHead, payloadText } from "../../src/audit/entry.ts";
import { exportLine } from "../../src/audit/export-line.ts";
import { keyringInMemory } from "../../src/grants/keyring.ts";
import { randomToken } from "../../src/grants/random.ts";

export const START = Date.UTC(2026, 0, 31, 9, 30);
export const keyring = keyringInMemory();

const refund = (seq) => ({ amount: seq + 0.5, customer: "José\u202e", notes: [null, 1e21] });

/** A chain's records; given `earlier` ones, a chain that goes on from them. */
export function chain(length, { tenant = "acme", earlier = [], payloadOf = refund } = {}) {
  const records = [...earlier];
  while (records.length < length) {
    const head = records.at(-1)?.entry ?? emptyHead(tenant);
    const disclosure = { payload: payloadText(payloadOf(head.seq + 1)), salt: randomToken() };
    const at = START + head.seq;
    const fields = { tenant, at, event: "action.pending", action: "a", actor: "k", seal: "s" };
    const entry = appendEntry(head, fields, disclosure.payload, disclosure.salt);
    records.push({ entry, disclosure });
  }
  return records;
}

export const linesOf = (records) => records.map((r) => exportLine(r.entry, r.disclosure));

export const checkpointOf = ({ entry }, keys = keyring) =>
  signCheckpoint(entry.tenant, entry, START, keys.signingKey("checkpoint"));

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "askfirst-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function saved(content, name = "file") {
  const file = join(scratchFolder(), name);
  writeFileSync(file, content);
  return file;
}
