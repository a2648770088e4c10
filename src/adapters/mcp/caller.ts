import { randomUUID } from "node:crypto";
import type { Progress, Server, ServerContext } from "@modelcontextprotocol/server";
import type { Action } from "../../actions/action.ts";
import { isJsonObject, type JsonObject } from "../../json/value.ts";
import { childOf } from "../../policy/field.ts";
import type { Caller } from "./calls.ts";
import type { Era } from "./face.ts";
import { CAPABILITIES } from "./questions.ts";
import { anyResult, NO_TIMEOUT } from "./upstream.ts";

/** From 2026-07-28 HTTP has no sessions, so only the client can say which requests belong together. */
const CONVERSATION = "askfirst-conversation";
const LONGEST_SILENCE_MS = 5000;
const SHORTEST_SILENCE_MS = 100;

/** One client request as the proxy's inside sees it. Call `end` when it has been answered. */
export function callerOf(
  server: Server,
  { mcpReq, http }: ServerContext,
  waitMs: number,
  era: Era,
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

  async function ask(requests: JsonObject): Promise<JsonObject> {
    const responses: [string, JsonObject][] = [];
    for (const [key, request] of Object.entries(requests)) {
      const [method, given] = [String(childOf(request, "method")), childOf(request, "params")];
      const params = isJsonObject(given) ? { ...given } : {};
      // Up to 2025-11-25, a link needs an id.
      if (params.mode === "url") params.elicitationId ??= randomUUID();
      const options = { signal: mcpReq.signal, timeout: NO_TIMEOUT };
      responses.push([key, await mcpReq.send({ method, params }, anyResult, options)]);
    }
    return Object.fromEntries(responses);
  }

  const { envelope, inputResponses } = mcpReq;
  const requestState = mcpReq.requestState();
  const able = Reflect.get(Object(envelope), CAPABILITIES) ?? server.getClientCapabilities();
  // Over HTTP a client may just hang up, which the protocol does not count as cancelling.
  const gone = new AbortController();
  for (const signal of [mcpReq.signal, http?.req?.signal]) {
    if (signal?.aborted) gone.abort(signal.reason);
    // A call that was answered with its server's question outlives this request.
    signal?.addEventListener("abort", () => ended || gone.abort(signal.reason));
  }
  return {
    signal: gone.signal,
    meta: meta as JsonObject,
    onprogress: progressToken === undefined ? undefined : onprogress,
    conversation: http?.req?.headers.get(CONVERSATION) || undefined,
    held,
    able: isJsonObject(able) ? able : {},
    ask: era === "legacy" ? ask : undefined,
    retry: {
      ...(typeof requestState === "string" && { requestState }),
      ...(isJsonObject(inputResponses) && { inputResponses }),
    },
    end() {
      ended = true;
      clearInterval(ticker);
      withdrawal?.abort("The call has been answered.");
    },
  };
}
