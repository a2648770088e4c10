import { setTimeout as sleep } from "node:timers/promises";
import type { Core } from "../gate/core.ts";
import { watchConsole } from "../gate/watchers.ts";
import type { Actor } from "../people/actor.ts";
import { onDeparture, type RequestContext } from "./context.ts";

const KEEP_ALIVE_MS = 15_000;
/** However busy the gate is, a page reads again at most this often. */
const PAGE_PAUSE_MS = 500;
/** What one slow reader may leave unread, in characters. Past it, the stream ends. */
const MAX_UNREAD = 8 * 1024 * 1024;

interface Source {
  first: string;
  /** Each change says what becomes of the text that is still unread. Resolves to how to stop. */
  follow(tell: (change: (unread: string) => string) => void): Promise<() => void>;
  /** Whether the stream goes on for its credential as that is now. */
  admits(actor: Actor): boolean;
  pauseMs?: number;
  keepAliveMs?: number | undefined;
}

/** Every change to an action that the caller may see. */
export function actionEvents(c: RequestContext, core: Core, keepAliveMs?: number) {
  const { actor } = c.var;
  return eventStream(c, {
    first: ": connected\n\n",
    follow: (tell) =>
      core.watch(actor, (change) => {
        const { seq, event } = change;
        tell(
          (unread) => `${unread}id: ${seq}\nevent: ${event}\ndata: ${JSON.stringify(change)}\n\n`,
        );
      }),
    // The watch has the scope of the roles that it started with.
    admits: ({ roles }) => JSON.stringify(roles) === JSON.stringify(actor.roles),
    keepAliveMs,
  });
}

/** Says only that something changed. The page then reads what it shows, in its own scope. */
export function pageEvents(c: RequestContext, core: Core) {
  const changed = "data: changed\n\n";
  return eventStream(c, {
    // It covers whatever happened before the stream was open.
    first: changed,
    follow: (tell) => watchConsole(core, c.var.actor, () => tell(() => changed)),
    admits: () => true,
    pauseMs: PAGE_PAUSE_MS,
  });
}

async function eventStream(c: RequestContext, source: Source): Promise<Response> {
  const headers = { "content-type": "text/event-stream", "x-accel-buffering": "no" };
  if (c.req.method === "HEAD") return c.body(null, 200, headers);
  const { pauseMs = 0, keepAliveMs = KEEP_ALIVE_MS } = source;
  let unread = source.first;
  let pause: Promise<void> | undefined;
  let ended = false;
  let cancelled = false;
  let wake = () => {};

  const letGo = c.var.holdStream();
  const watching = source.follow((change) => {
    if (unread.length > MAX_UNREAD) return end();
    unread = change(unread);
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
    await pause;
    if (unread === "" && !ended) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
    const text = unread;
    unread = "";
    // Checked after the text is taken, so that nothing from after a revocation goes out.
    if (!ended && !(await c.var.identifyAgain().then(source.admits, () => false))) end();
    if (pauseMs > 0) pause = sleep(pauseMs);
    return text;
  }

  const stream = new ReadableStream<Uint8Array>(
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
  return c.body(stream, 200, headers);
}
