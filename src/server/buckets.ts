/** A quiet caller saves up this many seconds' worth of requests. */
const BURST_SECONDS = 5;

/** Token buckets by name. A full one is the same as none, so only busy ones are kept. */
export class Buckets {
  readonly #spent = new Map<string, { tokens: number; at: number }>();
  readonly #rate: number;
  readonly #now: () => number;
  #tidiedAt = -Infinity;

  constructor(rate: number, now: () => number) {
    this.#rate = rate;
    this.#now = now;
  }

  take(name: string): boolean {
    const at = this.#now();
    if (Math.abs(at - this.#tidiedAt) >= BURST_SECONDS * 1000) {
      for (const known of this.#spent.keys()) {
        if (this.#spentAt(known, at) === 0) this.#spent.delete(known);
      }
      this.#tidiedAt = at;
    }
    const spent = this.#spentAt(name, at);
    const allowed = spent + 1 <= this.#rate * BURST_SECONDS;
    this.#spent.set(name, { tokens: spent + Number(allowed), at });
    return allowed;
  }

  isSpent(name: string): boolean {
    return this.#spentAt(name, this.#now()) + 1 > this.#rate * BURST_SECONDS;
  }

  /** A clock that was set back refills nothing, and takes nothing either. */
  #spentAt(name: string, now: number): number {
    const { tokens = 0, at = now } = this.#spent.get(name) ?? {};
    return Math.max(0, tokens - (Math.max(0, now - at) / 1000) * this.#rate);
  }
}
