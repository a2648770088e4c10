import type { Agent } from "node:http";
import type { Action } from "../actions/action.ts";
import { isOpen } from "../actions/state.ts";
import { AskfirstError } from "../fault.ts";
import { snapshot } from "../json/snapshot.ts";
import { isJsonObject, type Json } from "../json/value.ts";
import type { WaitOptions } from "../operations/api.ts";
import { apiOver, type Parts, requestOf } from "../operations/methods.ts";
import { type Method, rows } from "../operations/table.ts";
import { type Client, clientOver } from "./client.ts";
import { isTransient, pause, retryAfterOf, retrying, wasTurnedAway } from "./retry.ts";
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

interface Held extends Parts {
  /** How long the gate is asked to hold the request. */
  holdMs?: number;
  signal?: AbortSignal | undefined;
}

const isAction = (reply: Json | undefined) =>
  isJsonObject(reply) && typeof reply.id === "string" && typeof reply.state === "string";

const isGranted = (grant: Json | undefined, action: Json | undefined) =>
  typeof grant === "string" && isJsonObject(action) && action.state === "running";

/** A handler runs on these replies, so a mere success from something else must not pass for one. */
const shapes: Partial<Record<Method, Exchange["fits"]>> = {
  whoami: (reply) => Array.isArray(reply.roles),
  propose: (reply) => isAction(reply) && (!("grant" in reply) || isGranted(reply.grant, reply)),
  get: isAction,
  claim: (reply) => isGranted(reply.grant, reply.action),
  report: isAction,
};

type Call = <Reply>(name: Method, parts: Held) => Promise<Reply>;

/**
 * A client of a remote gate, with the same interface as an embedded one. It opens no connection
 * until it is used, and needs no closing.
 *
 * @example
 * const agent = connect({ url: "https://gate.example", key: process.env.ASKFIRST_KEY });
 */
export function connect(options: ConnectOptions): Client {
  const call = callerOf(options);
  return clientOver({ ...apiOver(call), get: (id, wait) => longPoll(call, id, wait) });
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

  return async <Reply>(name: Method, parts: Held) => {
    const { keyed, repeatable } = rows[name];
    const { method, path, body } = requestOf(name, parts);
    const { signal } = parts;
    const request = {
      method,
      path,
      headers: { ...common, ...(keyed && idempotencyHeader(parts.key)) },
      body: body === undefined ? undefined : Buffer.from(JSON.stringify(snapshot(body))),
      timeoutMs: timeoutMs + (parts.holdMs ?? 0),
      agent: options.agent,
      fits: shapes[name],
      signal,
    };
    return (await retrying(() => exchange(gate, request), {
      forMs: retryMs,
      when: repeatable || method === "GET" ? isTransient : wasTurnedAway,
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
    const input = { wait: holdMs / 1000 || undefined, until };
    try {
      const action = await call<Action>("get", { id, input, holdMs, signal });
      if (!waiting(action) || left() === 0) return action;
    } catch (error) {
      if (signal?.aborted) return call("get", { id });
      if (!isTransient(error) || left() === 0) throw error;
      await pause(Math.min(retryAfterOf(error), left()), signal);
    }
    await pause(PAUSE_BETWEEN_POLLS_MS, signal);
  }
}

function idempotencyHeader(key: unknown): Record<string, string> {
  // HTTP drops the spaces around a value, which would make two keys one.
  if (typeof key !== "string" || /\p{Cc}|^ | $/u.test(key)) {
    const problem = "must be text with no control characters and no space at either end";
    throw new AskfirstError("invalid_request", `key: ${problem}`);
  }
  // Node writes a header as Latin-1, so this puts the key's UTF-8 bytes on the wire.
  return { "idempotency-key": Buffer.from(key).toString("latin1") };
}
