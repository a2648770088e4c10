import type { Notice } from "../actions/notice.ts";
import type { Person } from "../people/person.ts";

/** One notice, or all those of one digest. */
export type Delivery = readonly [Notice, ...Notice[]];

export interface Addressee {
  recipient: string;
  /** The notice's own event, or what this recipient gets instead. */
  event: string;
}

/** One line of `askfirst channels test`. */
export interface Check {
  /** What was tried, such as "post to #finance". */
  step: string;
  run(): Promise<unknown>;
}

/** What the sender needs of a channel. */
export interface Courier {
  /** How many deliveries one node has under way. */
  concurrency: number;
  /** How many more may wait for a slow answer, so that they hold up no other notice. */
  mostSlow?: number;
  /** Who must hear of a notice. Each gets a row of their own, and so fails and retries alone. */
  address?(notice: Notice): Promise<Addressee[]>;
  /** Renders from the store as it is now. Throws a `DeliveryFailure` that says what to do next. */
  send(delivery: Delivery): Promise<void>;
  checks(tenant: string, person: Pick<Person, "email"> | undefined): Check[];
}

export interface Advice {
  /** Trying again will not help until someone changes something. */
  permanent?: boolean | undefined;
  /** How long to leave the whole channel alone. */
  pauseMs?: number | undefined;
}

/** Its message is stored and shown, so it holds no address, URL or text of the other side. */
export class DeliveryFailure extends Error {
  readonly advice: Advice;

  constructor(message: string, advice: Advice = {}, cause?: unknown) {
    super(message, { cause });
    this.advice = advice;
  }
}

/** How long the other side has to answer one request. */
export const ANSWER_WITHIN_MS = 20_000;

const networkHints: Record<string, string> = {
  ECONNREFUSED: "Nothing listens on that port.",
  ENOTFOUND: "Its name is unknown to DNS.",
  EAI_AGAIN: "DNS did not answer.",
  ECONNRESET: "It dropped the connection.",
  UND_ERR_SOCKET: "It dropped the connection.",
  ETIMEDOUT: "It did not answer in time.",
  TimeoutError: "It did not answer in time.",
};

/** A short pause keeps a long backlog from hammering a host that is down. */
export function unreachable(who: string, error: unknown, known?: string): DeliveryFailure {
  const code = known ?? innermostCode(error);
  const tls = /CERT|TLS|SSL|VERIFY/.test(code)
    ? "Its TLS or certificate was refused; NODE_EXTRA_CA_CERTS adds a private authority."
    : "Check its address and the network.";
  const message = `${who} cannot be reached (${code}). ${networkHints[code] ?? tls}`;
  return new DeliveryFailure(message, { pauseMs: 1000 }, error);
}

function innermostCode(error: unknown): string {
  if (!(error instanceof Error)) return "unknown";
  if (error.cause instanceof Error) return innermostCode(error.cause);
  return "code" in error && typeof error.code === "string" ? error.code : error.name;
}

/** `fetch` with a time limit, which also gives up when `stopped` aborts. */
export function boundedFetch(stopped: AbortSignal) {
  return async (url: string | URL, init?: RequestInit): Promise<Response> => {
    stopped.throwIfAborted();
    // Not AbortSignal.any, which on Node 20 leaves a trace of every request on `stopped`.
    const request = new AbortController();
    const stop = () => request.abort();
    stopped.addEventListener("abort", stop);
    const late = () => request.abort(new DOMException("No answer in time.", "TimeoutError"));
    // Left running, so that it also bounds the reading of the body.
    setTimeout(late, ANSWER_WITHIN_MS).unref();
    try {
      return await fetch(url, { ...init, redirect: "manual", signal: request.signal });
    } finally {
      stopped.removeEventListener("abort", stop);
    }
  };
}
