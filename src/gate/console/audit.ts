import { check } from "../../actions/inputs.ts";
import { AskfirstError } from "../../fault.ts";
import { readerFor } from "../../messages/reader.ts";
import type { Page } from "../../operations/api.ts";
import type { Entry } from "../../operations/console-replies.ts";
import { searchQuery } from "../../operations/inputs.ts";
import { type Actor, seesTenant } from "../../people/actor.ts";
import type { StoredEntry } from "../../store/audit-log.ts";
import { readEntriesBefore } from "../../store/history.ts";
import { readCredential } from "../../store/lists.ts";
import { words } from "../../words/index.ts";
import type { Core } from "../core.ts";
import { disclosureOf } from "../privacy/disclosure.ts";
import { rowsById, textsOf, type Viewer, viewerOf } from "./rows.ts";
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

function payloadOf(entry: StoredEntry): Record<string, unknown> {
  try {
    return JSON.parse((entry.event !== "action.details" && entry.payload) || "{}") ?? {};
  } catch {
    // The entry of a tampered log must still be listed, beside the verifier's complaint.
    return {};
  }
}

/** A text in the entry's payload, by its name. */
function textsIn(entry: StoredEntry): (name: string) => string | undefined {
  const payload = payloadOf(entry);
  return (name) => (typeof payload[name] === "string" ? payload[name] : undefined);
}

export function entryOf(entry: StoredEntry): Entry {
  const { seq, at, event, action } = entry;
  const text = textsIn(entry);
  const said = {
    by: text("by"),
    channel: text("channel"),
    group: text("group"),
    text: text("reason"),
    code: text("code"),
  };
  return { seq, at, event, action, ...said };
}

/** The person, key or agent that an entry is about. */
async function subjectOf({ core, actor, people }: Viewer, entry: StoredEntry) {
  const text = textsIn(entry);
  const id = text("credential") ?? text("key");
  const credential = id === undefined ? id : await readCredential(core.database, actor.tenant, id);
  if (credential?.kind === "key") return `${credential.name} (${credential.id})`;
  const person = credential?.person ?? text("person");
  const listed = people.find((each) => each.id === person)?.email;
  return text("email") ?? text("to") ?? listed ?? person ?? text("agent");
}

/** Finds an entry by all that its line shows, by its action, and by what its payload holds. */
export async function searchLog(core: Core, actor: Actor, given: unknown): Promise<Page<Entry>> {
  requireAuditor(actor);
  const viewer = await viewerOf({ core, actor });
  const { q, cursor } = check(searchQuery, given);
  const action = /^\s*(act_\w+)\s*$/.exec(q)?.[1];
  const matches = matcher(q);
  const { events, groups } = words[readerFor(actor, await core.policy()).locale];
  const labels: Record<string, string | undefined> = { ...events.names, ...events.channels };
  const rowOf = rowsById(viewer);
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
      // A row that was tampered with may not be readable, and its entries must still be listed.
      const row = await rowOf(entry.action).catch(() => undefined);
      const line = { ...entryOf(entry), about: row?.summary ?? (await subjectOf(viewer, entry)) };
      const { event, channel = "", about, by } = line;
      const texts = [event, labels[event], labels[channel], about, by, entry.action, payload];
      if (line.group) texts.push(groups.inGroup);
      if (!matches(...texts, ...(row && q ? textsOf(row) : []))) return undefined;
      const revisedSince = row && Number(payloadOf(entry).revision) < row.revision;
      return { ...line, revisedSince };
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
