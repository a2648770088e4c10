import type { Charge } from "../../policy/decision.ts";
import { keyOf, Tally } from "./tally.ts";

/** Numbers in one block of a queue: the end, counter and units of 256 charges. */
const blockLength = 3 * 256;

/** The charges that one length of window still holds, oldest first. */
interface Queue {
  blocks: number[][];
  /** How far into the first block they have ended. */
  start: number;
}

/** One tenant's budgets, in memory. `scope` keeps apart counters of the same name. */
export class Ledger {
  readonly #used = new Tally();
  readonly #queues = new Map<number, Queue>();
  #now: number | undefined;

  /** Moves the clock on. Returns false, and stays, if that would be a move back. */
  advanceTo(now: number): boolean {
    if (this.#now !== undefined && now <= this.#now) return now === this.#now;
    this.#now = now;
    for (const queue of this.#queues.values()) this.#release(queue, now);
    return true;
  }

  usage(scope: string, { counter }: Charge): number {
    return this.#used.get(keyOf(scope + counter));
  }

  /** Until the clock has been set, a charge has no date and so never leaves its window. */
  charge(scope: string, { counter, units, window }: Charge): void {
    const key = keyOf(scope + counter);
    this.#used.add(key, units);
    if (this.#now === undefined) return;
    const queue = this.#queues.get(window) ?? { blocks: [], start: 0 };
    this.#queues.set(window, queue);
    const last = queue.blocks.at(-1);
    if (last && last.length < blockLength) last.push(this.#now + window, key, units);
    else queue.blocks.push([this.#now + window, key, units]);
  }

  #release(queue: Queue, now: number): void {
    for (let block = queue.blocks[0]; block; block = queue.blocks[0]) {
      if ((block[queue.start] ?? Infinity) > now) return;
      this.#used.add(block[queue.start + 1] ?? 0, -(block[queue.start + 2] ?? 0));
      queue.start += 3;
      if (queue.start === blockLength) {
        queue.blocks.shift();
        queue.start = 0;
      }
    }
  }
}
