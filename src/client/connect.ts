import type { Agent } from "node:http";
import type { Action } from "../actions/action.ts";
import { isOpen } from "../actions/state.ts";
import { AskfirstError } from "../fault.ts";
import { snapshot } from "../json/snapshot.ts";
import { isJsonObject, type Json } from "../json/value.ts";
import type { Api, WaitOptions } from "../operations/api.ts";
import { listOver } from "../operations/pages.ts";
import type { ToolView } from "../operations/tool-view.ts";
import { type Client, clientOver } from "./client.ts";
import { isTransient, pause, retryAfterOf, retrying, wasTurnedAway } from "./retry.ts";
import { PARAMETER, type Route, routes } from "./routes.ts";
import { type Exchange, exchange } from "./transport.ts";
import { timerMs, waitMs } from "./wait.ts";

/** Under the idle time-outs of common proxies and load balancers. */
const LONG_POLL_MS = 25_000;
const PAUSE_BETWEEN_POLLS_MS = 50;

export interface ConnectOptions {
  /** The gate's address, such as `http://127.0.0.1:8080`. It may end in a path. */
  url: string | URL;
  /** An API key, or a person's token. Undefined, as from an unset variable, throws at once. */
  key: string | undefined;
  /** How long one request may take, beyond any wait that it asks for. Default 10 s. */
  timeout?: number | string | undefined;
  /** How long to keep repeating a request that is safe to repeat. Default 2 s. */
  retryFor?: number | string | undefined;
  /** For a proxy, a private certificate authority or a client certificate. */
  agent?: Agent | undefined;
}

interface Parts {
  /** Fills the route's parameter. */
  id?: string;
  query?: object;
  body?: unknown;
  headers?: Record<string, string>;
  /** How long the gate is asked to hold the request. */
  holdMs?: number;
  signal?: AbortSignal | undefined;
}

const isAction = (reply: Json | undefined) =>
  isJsonObject(reply) && typeof reply.id === "string" && typeof reply.state === "string";

const isGranted = (grant: Json | undefined, action: Json | undefined) =>
  typeof grant === "string" && isJsonObject(action) && action.state === "running";

/** A handler runs on these replies, so a mere success from something else must not pass for one. */
const shapes: Partial<Record<keyof Api, Exchange["fits"]>> = {
  whoami: (reply) => Array.isArray(reply.roles),
  propose: (reply) => isAction(reply) && (!("grant" in reply) || isGranted(reply.grant, reply)),
  get: isAction,
  claim: (reply) => isGranted(reply.grant, reply.action),
  report: isAction,
};

type Call = <Reply>(name: keyof Api, parts?: Parts) => Promise<Reply>;

/**
 * A client of a remote gate, with the same interface as an embedded one. It opens no connection
 * until it is used, and needs no closing.
 *
 * @example
 * const agent = connect({ url: "https://gate.example", key: process.env.ASKFIRST_KEY });
 */
export function connect(options: ConnectOptions): Client {
  const call = callerOf(options);
  const on =
    <Reply>(name: keyof Api) =>
    (id: string, body?: unknown) =>
      call<Reply>(name, { id, body });

  return clientOver({
    whoami: () => call("whoami"),
    tools: async () => (await call<{ items: ToolView[] }>("tools")).items,
    propose: async (body, key) => call("propose", { body, headers: idempotencyHeader(key) }),
    get: (id, wait) => longPoll(call, id, wait),
    list: (query) => call("list", { query }),
    cancel: on("cancel"),
    preview: on("preview"),
    approve: on("approve"),
    reject: on("reject"),
    requestChanges: on("requestChanges"),
    edit: on("edit"),
    markDone: on("markDone"),
    resolve: on("resolve"),
    stop: on("stop"),
    reveal: (id) => call("reveal", { id }),
    claim: on("claim"),
    heartbeat: on("heartbeat"),
    report: on("report"),
    fileAppeal: on("fileAppeal"),
    getAppeal: (id, query) => call("getAppeal", { id, query }),
    appeals: (query) => call("appeals", { query }),
    answerAppeal: on("answerAppeal"),
    holds: listOver((query) => call("holds", { query })),
    liftHold: on("liftHold"),
    freezes: listOver((query) => call("freezes", { query })),
    freeze: (body) => call("freeze", { body }),
    unfreeze: (id) => call("unfreeze", { id }),
    people: listOver((query) => call("people", { query })),
    addPerson: (body) => call("addPerson", { body }),
    changePerson: (id, body) => call("changePerson", { id, body }),
    removePerson: (id) => call("removePerson", { id }),
    revokeTokens: (id) => call("revokeTokens", { id }),
    setPreferences: (body) => call("setPreferences", { body }),
    keys: listOver((query) => call("keys", { query })),
    createKey: (body) => call("createKey", { body }),
    revokeKey: (id) => call("revokeKey", { id }),
  });
}

function callerOf(options: ConnectOptions): Call {
  const gate = URL.canParse(String(options.url)) ? new URL(options.url) : undefined;
  if (gate?.protocol !== "http:" && gate?.protocol !== "https:") {
    throw new AskfirstError("invalid_request", "url: give the gate's http:// or https:// address");
  }
  // A key that was read from a file ends in a newline.
  const key = String(options.key ?? "").trim();
  if (!/^[!-~]+$/.test(key)) {
    throw new AskfirstError("unauthorized", "key: give an API key or a personal token");
  }
  const timeoutMs = timerMs(options.timeout ?? 10, "timeout");
  const retryMs = waitMs(options.retryFor ?? 2, "retryFor");
  const common = { authorization: `Bearer ${key}`, "content-type": "application/json" };

  return async <Reply>(name: keyof Api, parts: Parts = {}) => {
    const route: Route = routes[name];
    const { body, signal } = parts;
    const request = {
      method: route.method,
      path: route.path.replace(PARAMETER, () => segment(parts.id)) + search(parts.query),
      headers: { ...common, ...parts.headers },
      body: body === undefined ? undefined : Buffer.from(JSON.stringify(snapshot(body))),
      timeoutMs: timeoutMs + (parts.holdMs ?? 0),
      agent: options.agent,
      fits: shapes[name],
      signal,
    };
    return (await retrying(() => exchange(gate, request), {
      forMs: retryMs,
      when: route.repeatable ? isTransient : wasTurnedAway,
      signal,
    })) as Reply;
  };
}

/** A long wait is a series of short ones, and outlasts a restart of the gate. */
async function longPoll(call: Call, id: string, options: WaitOptions = {}): Promise<Action> {
  const { until, signal } = options;
  signal?.throwIfAborted();
  const deadline = performance.now() + waitMs(options.wait);
  const left = () => Math.max(0, Math.ceil(deadline - performance.now()));
  const waiting = ({ state }: Action) => (until === "ended" ? isOpen(state) : state === "pending");

  for (;;) {
    const holdMs = Math.min(left(), LONG_POLL_MS);
    const query = { wait: holdMs / 1000 || undefined, until };
    try {
      const action = await call<Action>("get", { id, query, holdMs, signal });
      if (!waiting(action) || left() === 0) return action;
    } catch (error) {
      if (signal?.aborted) return call("get", { id });
      if (!isTransient(error) || left() === 0) throw error;
      await pause(Math.min(retryAfterOf(error), left()), signal);
    }
    await pause(PAUSE_BETWEEN_POLLS_MS, signal);
  }
}

function segment(id: unknown): string {
  if (typeof id !== "string" || id === "") {
    throw new AskfirstError("invalid_request", "id: must be text that is not empty");
  }
  // A URL drops these segments, which would send the request to another route.
  if (id === "." || id === "..") throw new AskfirstError("not_found", "Nothing has that id.");
  return encodeURIComponent(id.toWellFormed());
}

function search(query: object = {}): string {
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    // An empty list is sent as an empty value, which is refused; left out, it would match all.
    const values = Array.isArray(value) && value.length > 0 ? value : [value];
    for (const one of values) if (one !== undefined) params.append(name, String(one));
  }
  return params.size > 0 ? `?${params}` : "";
}

function idempotencyHeader(key: string): Record<string, string> {
  // HTTP drops the spaces around a value, which would make two keys one.
  if (typeof key !== "string" || /\p{Cc}|^ | $/u.test(key)) {
    const problem = "must be text with no control characters and no space at either end";
    throw new AskfirstError("invalid_request", `key: ${problem}`);
  }
  // Node writes a header as Latin-1, so this puts the key's UTF-8 bytes on the wire.
  return { "idempotency-key": Buffer.from(key).toString("latin1") };
}
