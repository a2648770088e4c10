import { check } from "../../actions/inputs.ts";
import { AskfirstError } from "../../fault.ts";
import type { Page } from "../../operations/api.ts";
import type { Entry } from "../../operations/console-replies.ts";
import { searchQuery } from "../../operations/inputs.ts";
import { type Actor, seesTenant } from "../../people/actor.ts";
import type { StoredEntry } from "../../store/audit-log.ts";
import { readEntriesBefore } from "../../store/history.ts";
import type { Core } from "../core.ts";
import { disclosureOf } from "../privacy/disclosure.ts";
import { matcher, scan } from "./scan.ts";

export function requireAuditor(actor: Actor): void {
  if (!seesTenant(actor))
    throw new AskfirstError("forbidden", "This needs the admin or auditor role.");
}

/** Values flagged as personal stay out of the console's log: opening their action is audited. */
async function shownOf(core: Core, entry: StoredEntry) {
  if (entry.event === "action.details" && entry.payload !== null) return "withheld";
  return disclosureOf(core.policies, entry, { personal: true, oneTenant: true });
}

export function entryOf(entry: StoredEntry): Entry {
  const { seq, at, event, action } = entry;
  let payload: Record<string, unknown> = {};
  try {
    payload = JSON.parse((entry.event !== "action.details" && entry.payload) || "{}") ?? {};
  } catch {
    // The entry of a tampered log must still be listed, beside the verifier's complaint.
  }
  const text = (name: string) => (typeof payload[name] === "string" ? payload[name] : undefined);
  const said = {
    by: text("by"),
    channel: text("channel"),
    text: text("reason"),
    code: text("code"),
  };
  return { seq, at, event, action, ...said };
}

export function searchLog(core: Core, actor: Actor, given: unknown): Promise<Page<Entry>> {
  requireAuditor(actor);
  const { q, cursor } = check(searchQuery, given);
  const action = /^\s*(act_\w+)\s*$/.exec(q)?.[1];
  const matches = matcher(q);
  return scan(
    cursor,
    async ([before = Number.MAX_SAFE_INTEGER], limit) => {
      const { rows, more } = await readEntriesBefore(core.database, actor.tenant, {
        before,
        limit,
        action,
      });
      return { rows: rows.map((entry) => ({ entry, place: [entry.seq] })), more };
    },
    async ({ entry }) => {
      const shown = await shownOf(core, entry);
      const payload = typeof shown === "string" ? undefined : shown.payload;
      return matches(entry.event, entry.action, payload) ? entryOf(entry) : undefined;
    },
  );
}

export async function readEntry(core: Core, actor: Actor, seq: number) {
  requireAuditor(actor);
  const { rows } = await readEntriesBefore(core.database, actor.tenant, {
    before: seq + 1,
    limit: 1,
  });
  const [entry] = rows;
  if (entry?.seq !== seq) throw new AskfirstError("not_found", "There is no such entry.");
  const disclosure = await shownOf(core, entry);
  const shown =
    typeof disclosure === "string" ? { absent: disclosure } : { payload: disclosure.payload };
  return { hash: entry.hash, ...shown };
}
