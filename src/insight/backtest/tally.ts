/** A 53-bit digest of a name, never 0. Two among a million names collide once in 18,000 replays. */
export function keyOf(name: string): number {
  let low = 0x811c9dc5;
  let high = 0x9747b28c;
  for (let at = 0; at < name.length; at++) {
    const unit = name.charCodeAt(at);
    low = Math.imul(low ^ unit, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high ^ unit, 0x85ebca6b);
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0) || 1;
}

/** Sums by key. A `Map` of a million targets' names would take five times the memory. */
export class Tally {
  /** Pairs of a key and its sum, found by linear probing. */
  #cells = new Float64Array(16);
  #size = 0;

  get(key: number): number {
    return this.#cells[this.#find(key) + 1] ?? 0;
  }

  /** Returns the new sum. */
  add(key: number, units: number): number {
    const at = this.#find(key);
    const sum = (this.#cells[at + 1] ?? 0) + units;
    this.#cells[at + 1] = sum;
    if (this.#cells[at] === 0) {
      this.#cells[at] = key;
      if (++this.#size > this.#cells.length * 0.4) this.#grow();
    }
    return sum;
  }

  *sums(): Generator<number> {
    for (let at = 0; at < this.#cells.length; at += 2) {
      if (this.#cells[at] !== 0) yield this.#cells[at + 1] ?? 0;
    }
  }

  #find(key: number): number {
    const mask = this.#cells.length - 1;
    let at = (key << 1) & mask;
    while (this.#cells[at] !== 0 && this.#cells[at] !== key) at = (at + 2) & mask;
    return at;
  }

  #grow(): void {
    const old = this.#cells;
    this.#cells = new Float64Array(old.length * 2);
    this.#size = 0;
    for (let at = 0; at < old.length; at += 2) {
      const key = old[at];
      if (key) this.add(key, old[at + 1] ?? 0);
    }
  }
}
