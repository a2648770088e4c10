import type { Charge } from "../../policy/decision.ts";
import { keyOf, Numbers, Tally } from "./tally.ts";

/** The end, counter and units of each charge, oldest first. Those before `start` have ended. */
interface Queue {
  charges: Numbers;
  start: number;
}

/** One tenant's budgets, in memory. `scope` keeps apart counters of the same name. */
export class Ledger {
  readonly #used = new Tally();
  /** By the length of the window, so that the charges in each end in order. */
  readonly #queues = new Map<number, Queue>();
  #now: number | undefined;

  /** Moves the clock on. Returns false, and stays, if that would be a move back. */
  advanceTo(now: number): boolean {
    if (this.#now !== undefined && now <= this.#now) return now === this.#now;
    this.#now = now;
    for (const queue of this.#queues.values()) {
      const { charges } = queue;
      for (; queue.start < charges.length && charges.get(queue.start) <= now; queue.start += 3) {
        this.#used.add(charges.get(queue.start + 1), -charges.get(queue.start + 2));
      }
      charges.forgetBefore(queue.start);
    }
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
    const queue = this.#queues.get(window) ?? { charges: new Numbers(), start: 0 };
    this.#queues.set(window, queue);
    queue.charges.push(this.#now + window, key, units);
  }
}
