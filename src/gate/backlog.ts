import { AskfirstError } from "../fault.ts";

/** How much may wait to be written, in one process. */
export interface QueueLimits {
  writes: number;
  bytes: number;
}

export const defaultQueueLimits: QueueLimits = { writes: 10_000, bytes: 64 * 1024 * 1024 };

/** A full queue turns away only those who hold this much of it, until it is full twice over. */
const FAIR_SHARE = 1 / 16;

interface Queued {
  caller: string;
  bytes: number;
}

/** Counts the writes that are not yet committed, and turns away what does not fit. */
export class Backlog {
  readonly #limits: QueueLimits;
  readonly #all = { writes: 0, bytes: 0 };
  readonly #byCaller = new Map<string, QueueLimits>();

  constructor(limits = defaultQueueLimits) {
    this.#limits = limits;
  }

  /** The last write in may pass the limit of bytes, so that no single write is too large for it. */
  enter({ caller, bytes }: Queued): void {
    const own = this.#byCaller.get(caller) ?? { writes: 0, bytes: 0 };
    for (const unit of ["writes", "bytes"] as const) {
      const limit = this.#limits[unit];
      const room = own[unit] >= limit * FAIR_SHARE ? limit : limit * 2;
      if (this.#all[unit] >= room) throw full(`${limit} ${unit}`);
    }
    this.#byCaller.set(caller, own);
    for (const held of [own, this.#all]) {
      held.writes++;
      held.bytes += bytes;
    }
  }

  leave({ caller, bytes }: Queued): void {
    const own = this.#byCaller.get(caller);
    if (!own) return;
    for (const held of [own, this.#all]) {
      held.writes--;
      held.bytes -= bytes;
    }
    if (own.writes === 0) this.#byCaller.delete(caller);
  }
}

function full(limit: string): AskfirstError {
  const message = `The write queue is at its limit of ${limit}. Nothing was stored; try again.`;
  return new AskfirstError("overloaded", message);
}
