import { streamSSE } from "hono/streaming";
import { canSee } from "../../actions/access.ts";
import type { ActionRecord } from "../../actions/record.ts";
import type { Core } from "../../gate/core.ts";
import type { Change } from "../../gate/feed.ts";
import { type Actor, seesTenant } from "../../people/actor.ts";
import { onDeparture, type RequestContext } from "../context.ts";

/** However busy the gate is, a page reads again at most this often. */
const PAUSE_MS = 500;
const KEEP_ALIVE_MS = 15_000;

/** Says only that something changed. The page then reads what it shows, in its own scope. */
export function changes(c: RequestContext, core: Core): Response {
  if (c.req.method === "HEAD") return c.body(null);
  const letGo = c.var.holdStream();
  c.header("x-accel-buffering", "no");
  return streamSSE(c, async (stream) => {
    // The first message covers whatever happened before the stream was open.
    let changed = true;
    let ended = false;
    let wake = () => {};
    const release = onDeparture(c, () => {
      ended = true;
      wake();
    });
    const keepAlive = setInterval(() => wake(), KEEP_ALIVE_MS);
    let unfollow = () => {};
    try {
      unfollow = await core.feed.follow(c.var.actor.tenant, null, (change, action) => {
        if (!concerns(c.var.actor, change, action)) return;
        changed = true;
        wake();
      });
      while (!ended) {
        const message = changed ? "data: changed\n\n" : ": keep-alive\n\n";
        changed = false;
        await stream.write(message);
        if (!(await c.var.identifyAgain().catch(() => undefined))) break;
        await stream.sleep(PAUSE_MS);
        if (changed || ended) continue;
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    } finally {
      unfollow();
      letGo();
      release();
      clearInterval(keepAlive);
    }
  });
}

/** Events after which someone who saw the action may see it no more. */
const MAY_HIDE = /^action\.(edited|redecided|updated|erased|appeal_answered)$/;
/** Entries that change nothing, and show only in the log. */
const ONLY_LOGGED = /^(command\.refused|action\.(replayed|joined|revealed|details))$/;

function concerns(actor: Actor, { event }: Change, changed: ActionRecord | undefined): boolean {
  if (!changed) return seesTenant(actor) || !ONLY_LOGGED.test(event);
  return canSee(actor, changed) || changed.revision > 1 || MAY_HIDE.test(event);
}
