import { AskfirstError } from "../fault.ts";

/** How much may wait to be written, in one process. */
export interface QueueLimits {
  writes: number;
  bytes: number;
}

export const defaultQueueLimits: QueueLimits = { writes: 10_000, bytes: 64 * 1024 * 1024 };

/** These end or stop what is running, so a flood of other writes must leave them room. */
const urgent: ReadonlySet<string> = new Set([
  "report",
  "heartbeat",
  "stop",
  "freeze",
  "revoke-key",
]);

interface Queued {
  name: string;
  bytes?: number | undefined;
}

/** Counts the writes that are not yet committed, and turns away what does not fit. */
export class Backlog {
  readonly #limits: QueueLimits;
  #writes = 0;
  #bytes = 0;

  constructor(limits = defaultQueueLimits) {
    this.#limits = limits;
  }

  /** The last write in may pass the limit of bytes, so that no single write is too large for it. */
  enter({ name, bytes = 0 }: Queued): void {
    const room = urgent.has(name) ? 2 : 1;
    if (this.#writes >= this.#limits.writes * room) throw full(`${this.#limits.writes} writes`);
    if (this.#bytes >= this.#limits.bytes * room) throw full(`${this.#limits.bytes} bytes`);
    this.#writes++;
    this.#bytes += bytes;
  }

  leave({ bytes = 0 }: Queued): void {
    this.#writes--;
    this.#bytes -= bytes;
  }
}

function full(limit: string): AskfirstError {
  const message = `The write queue is at its limit of ${limit}. Nothing was stored; try again.`;
  return new AskfirstError("overloaded", message);
}
