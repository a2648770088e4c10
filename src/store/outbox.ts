import { appealEvents } from "../actions/appeal-record.ts";
import type { ChannelName, Notice, Subscription } from "../actions/notice.ts";
import type { ActionRecord } from "../actions/record.ts";
import type { AuditEntry } from "../audit/entry.ts";
import { keyEvents } from "../audit/signatures.ts";
import type { StoredEntry } from "./audit-log.ts";
import type { Write } from "./collection.ts";
import type { Table } from "./database.ts";

export const outboxTable: Table = {
  name: "outbox",
  key: ["id"],
  fixed: ["tenant", "channel", "event", "action", "seq", "at", "recipient", "digest"],
  changing: ["due_at", "lease", "attempts", "retried_at", "error"],
};

type Cause = Pick<AuditEntry, "tenant" | "event" | "action" | "seq" | "at" | "hash">;

export function newNotice(channel: ChannelName, cause: Cause): Notice {
  const { tenant, event, action, seq, at, hash } = cause;
  const unique = hash.slice(0, 20).replace(/[-_]/g, "0");
  return {
    id: `ntc_${at.toString(36).padStart(8, "0")}${channel[0]}${unique}`,
    ...{ tenant, channel, event, action, seq, at },
    recipient: null,
    digest: null,
    due_at: at,
    lease: null,
    attempts: 0,
    retried_at: null,
    error: null,
  };
}

/** The rows that commit together with these entries. */
export function outboxWrite(
  subscriptions: readonly Subscription[] | undefined,
  entries: readonly StoredEntry[],
  actionOf: (id: string) => ActionRecord | undefined,
): Write {
  const put: Notice[] = [];
  for (const { channel, events, reaches } of subscriptions ?? []) {
    for (const entry of entries) {
      if (reaches === "people" && keyEvents.includes(entry.event)) {
        const recipient: string = JSON.parse(entry.payload ?? "{}").person;
        put.push({ ...newNotice(channel, entry), recipient });
      }
      if (entry.action === null || !events.includes(entry.event)) continue;
      const action = actionOf(entry.action);
      if (action && concerns(reaches, action, entry.event)) put.push(newNotice(channel, entry));
    }
  }
  return { table: outboxTable, put };
}

/** People hear of asks, unknown outcomes and appeals. No program hears of a drill, or acts on one. */
function concerns(reaches: Subscription["reaches"], action: ActionRecord, event: string): boolean {
  if (reaches === "programs") return !action.drill;
  if (action.decision === "observe") return appealEvents.includes(event);
  const inDoubt = action.state === "unknown" || action.lateReport !== undefined;
  return action.askedAt !== undefined || inDoubt || appealEvents.includes(event);
}
