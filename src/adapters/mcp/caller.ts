import type { Progress, Server, ServerContext } from "@modelcontextprotocol/server";
import type { Action } from "../../actions/action.ts";
import type { JsonObject } from "../../json/value.ts";
import type { Caller } from "./calls.ts";
import { NO_TIMEOUT } from "./upstream.ts";

const LONGEST_SILENCE_MS = 5000;
const SHORTEST_SILENCE_MS = 100;

/** One client request as the proxy's inside sees it. Call `end` when it has been answered. */
export function callerOf(
  server: Server,
  { mcpReq, http }: ServerContext,
  waitMs: number,
): Caller & { end(): void } {
  const { progressToken, ...meta } = mcpReq._meta ?? {};
  let last: number | undefined;
  let ended = false;
  let ticker: NodeJS.Timeout | undefined;
  let ticks = 0;
  let withdrawal: AbortController | undefined;

  function send(update: Progress): void {
    // Progress must only ever rise, also where the server's own follows the proxy's.
    if (ended || progressToken === undefined || update.progress <= (last ?? -1)) return;
    last = update.progress;
    const params = { ...update, progressToken };
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  }

  function onprogress({ progress, total, ...rest }: Progress): void {
    clearInterval(ticker);
    send({ ...rest, progress: progress + ticks, total: total && total + ticks });
  }

  function held(action: Action, isNew: boolean): void {
    const message = [action.userMessage, action.url].filter(Boolean).join(" ");
    const tick = () => send({ progress: ++ticks, message });
    tick();
    const every = Math.max(SHORTEST_SILENCE_MS, Math.min(LONGEST_SILENCE_MS, waitMs / 4));
    ticker = setInterval(tick, every);
    if (!isNew || !action.url || !server.getClientCapabilities()?.elicitation?.url) return;
    // This only delivers the link. A client can accept with no person there, so its answer is dropped.
    withdrawal = new AbortController();
    const params = { mode: "url", url: action.url, elicitationId: action.id, message };
    const options = { signal: withdrawal.signal, timeout: NO_TIMEOUT };
    Promise.resolve()
      .then(() => mcpReq.send({ method: "elicitation/create", params }, options))
      .catch(() => {});
  }

  // Over HTTP a client may just hang up, which the protocol does not count as cancelling.
  const hangUp = http?.req?.signal;
  return {
    signal: hangUp ? AbortSignal.any([mcpReq.signal, hangUp]) : mcpReq.signal,
    meta: meta as JsonObject,
    onprogress: progressToken === undefined ? undefined : onprogress,
    held,
    end() {
      ended = true;
      clearInterval(ticker);
      withdrawal?.abort("The call has been answered.");
    },
  };
}
