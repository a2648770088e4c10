import { z } from "zod";
import type { Core } from "../gate/core.ts";
import { onDeparture, type RequestContext } from "./context.ts";
import type { Operation } from "./operation.ts";

const MEDIA = "text/event-stream";

/** What one slow reader may leave unread, in characters. Past it, the stream ends. */
const MAX_UNREAD = 8 * 1024 * 1024;

export function eventsOperation(core: Core, keepAliveMs: number): Operation {
  return {
    name: "events",
    method: "GET",
    path: "/v1/events",
    summary: "Follow changes to actions; the stream has no history, so list after connecting",
    who: "Any credential, in its own scope",
    reply: z.string().describe("Server-sent events, each with `{ seq, event, action }` as data."),
    media: MEDIA,
    async handle(c) {
      const headers = { "content-type": MEDIA, "x-accel-buffering": "no" };
      if (c.req.method === "HEAD") return c.body(null, 200, headers);
      return c.body(await changes(c, core, keepAliveMs), 200, headers);
    },
  };
}

async function changes(c: RequestContext, core: Core, keepAliveMs: number) {
  let unread = ": connected\n\n";
  let ended = false;
  let cancelled = false;
  let wake = () => {};

  const letGo = c.var.holdStream();
  const watching = core.watch(c.var.actor, (change) => {
    if (unread.length > MAX_UNREAD) return end();
    unread += `id: ${change.seq}\nevent: ${change.event}\ndata: ${JSON.stringify(change)}\n\n`;
    wake();
  });
  const unwatch = await watching.catch((error) => {
    letGo();
    throw error;
  });
  const keepAlive = setInterval(() => {
    unread ||= ": keep-alive\n\n";
    wake();
  }, keepAliveMs);
  const release = onDeparture(c, end);

  function end(): void {
    if (ended) return;
    ended = true;
    unread = "";
    unwatch();
    letGo();
    release();
    clearInterval(keepAlive);
    wake();
  }

  async function next(): Promise<string> {
    if (unread === "" && !ended) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
    const text = unread;
    unread = "";
    // Checked after the text is taken, so that nothing from after a revocation goes out.
    if (!ended && !(await keepsItsRoles(c))) end();
    return text;
  }

  return new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const text = await next();
        if (!ended) controller.enqueue(Buffer.from(text));
        else if (!cancelled) controller.close();
      },
      cancel() {
        cancelled = true;
        end();
      },
    },
    { highWaterMark: 0 },
  );
}

/** The watch has the scope of the roles that it started with. */
function keepsItsRoles(c: RequestContext): Promise<boolean> {
  return c.var.identifyAgain().then(
    ({ roles }) => JSON.stringify(roles) === JSON.stringify(c.var.actor.roles),
    () => false,
  );
}
