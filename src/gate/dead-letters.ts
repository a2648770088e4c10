import { requireAdmin } from "../actions/access.ts";
import { check } from "../actions/inputs.ts";
import type { Notice } from "../actions/notice.ts";
import { AskfirstError } from "../fault.ts";
import { isoTime } from "../messages/view.ts";
import { DEAD_LETTERS_A_PAGE as PAGE, retryInput } from "../operations/inputs.ts";
import type { ReplyOf } from "../operations/table.ts";
import { type Actor, seesTenant } from "../people/actor.ts";
import { outboxTable } from "../store/outbox.ts";
import type { Core } from "./core.ts";

const DEAD = "SELECT * FROM outbox WHERE tenant = ? AND due_at IS NULL";

export type DeadLetter = ReplyOf<"listDeadLetters">["items"][number];

/** The notices of the actor's tenant that were given up, newest first. */
export async function listDeadLetters(
  core: Core,
  actor: Actor,
  cursor?: string,
): Promise<ReplyOf<"listDeadLetters">> {
  if (!seesTenant(actor)) requireAdmin(actor);
  const before = cursor === undefined ? [] : [cursor];
  const sql = `${DEAD} ${before.length > 0 ? "AND id < ?" : ""} ORDER BY id DESC LIMIT ?`;
  const rows = await core.database.all<Notice>(sql, [actor.tenant, ...before, PAGE + 1]);
  const people = await core.records.people(actor.tenant);
  const emails = new Map(people.map(({ id, email }) => [id, email]));
  const items = rows.slice(0, PAGE).map(({ id, channel, event, action, attempts, ...row }) => ({
    ...{ id, channel, event, action, attempts },
    recipient: row.recipient && (emails.get(row.recipient) ?? row.recipient),
    at: isoTime(row.at),
    error: row.error ?? "",
  }));
  return { items, next: rows.length > PAGE ? (items.at(-1)?.id ?? null) : null };
}

/** Puts dead letters back in the outbox, and returns how many of those named were dead. */
export function retryDeadLetters(core: Core, actor: Actor, input: unknown): Promise<number> {
  return core.write({
    actor,
    name: "retry-notices",
    run({ draft, actor, now }) {
      requireAdmin(actor);
      const ids = new Set(check(retryInput, input).ids);
      const dead = [...ids].flatMap((id) =>
        draft.tx.peek<Notice>(`${DEAD} AND id = ?`, [actor.tenant, id]),
      );
      if (dead.length === 0) {
        throw new AskfirstError(
          "not_found",
          "There is no such dead letter. It may have been retried.",
        );
      }
      for (const notice of dead) {
        draft.putRow(outboxTable, { ...notice, due_at: now, retried_at: now, attempts: 0 });
      }
      draft.note({
        event: "notice.retried",
        actor,
        details: { notices: dead.map(({ id }) => id) },
      });
      return dead.length;
    },
  });
}
