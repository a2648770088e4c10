import type { ConsoleReplies } from "../../operations/console-replies.ts";
import type { Actor } from "../../people/actor.ts";
import type { Core } from "../core.ts";
import { listDeadLetters } from "../dead-letters.ts";
import { requireAuditor } from "./audit.ts";
import { rowsById } from "./rows.ts";

/** A sender looks for notices every second or so. After this long, none is looking. */
const UNSENT_AFTER_MS = 60_000;

/** Each with the action that it was about. */
export async function deadLetters(
  core: Core,
  actor: Actor,
  cursor: string | undefined,
): Promise<ConsoleReplies["deadLetters"]> {
  const { items, next } = await listDeadLetters(core, actor, cursor);
  const rowOf = rowsById({ core, actor, people: [] });
  const named = [];
  for (const letter of items) {
    named.push({ ...letter, summary: (await rowOf(letter.action))?.summary });
  }
  return { items: named, next };
}

/** Notices that are not getting through and have not been given up, which can take days. */
export function failingDeliveries(
  core: Core,
  actor: Actor,
): Promise<ConsoleReplies["failingDeliveries"]> {
  requireAuditor(actor);
  return core.database.all(
    `SELECT channel, CAST(COUNT(*) AS BIGINT) AS count, MIN(at) AS since, MAX(error) AS error
     FROM outbox WHERE due_at IS NOT NULL AND tenant = ? AND (attempts > 0 OR due_at < ?)
     GROUP BY channel ORDER BY channel`,
    [actor.tenant, core.now() - UNSENT_AFTER_MS],
  );
}
