/** A 53-bit digest of a name. Two among a million names collide once in 18,000 replays. */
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
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

const pageLength = 1024;

/** Numbers in pages outside the heap. Growing never copies, and so never needs room twice over. */
export class Numbers {
  readonly #pages: (Float64Array | undefined)[] = [];
  length = 0;

  get(index: number): number {
    return this.#pages[Math.floor(index / pageLength)]?.[index % pageLength] ?? 0;
  }

  set(index: number, value: number): void {
    const page = this.#pages[Math.floor(index / pageLength)];
    if (page) page[index % pageLength] = value;
  }

  push(...values: number[]): void {
    for (const value of values) {
      if (this.length % pageLength === 0) this.#pages.push(new Float64Array(pageLength));
      this.set(this.length++, value);
    }
  }

  /** Frees the pages that lie wholly before `index`. */
  forgetBefore(index: number): void {
    for (let page = Math.floor(index / pageLength) - 1; this.#pages[page]; page--) {
      this.#pages[page] = undefined;
    }
  }
}

/** Sums by key, in a fraction of the memory that a `Map` of a million names would take. */
export class Tally {
  /** For each entry: its key, its sum, and the place of the next sum in its bucket or 0. */
  readonly #entries = new Numbers();
  #buckets = new Uint32Array(16);

  get(key: number): number {
    const at = this.#find(key);
    return at === 0 ? 0 : this.#entries.get(at);
  }

  add(key: number, units: number): void {
    const entries = this.#entries;
    const at = this.#find(key);
    if (at !== 0) {
      entries.set(at, entries.get(at) + units);
      return;
    }
    entries.push(key, units, 0);
    const grows = entries.length > this.#buckets.length * 3;
    if (grows) this.#buckets = new Uint32Array(this.#buckets.length * 2);
    for (let sum = grows ? 1 : entries.length - 2; sum < entries.length; sum += 3) {
      const bucket = entries.get(sum - 1) & (this.#buckets.length - 1);
      entries.set(sum + 1, this.#buckets[bucket] ?? 0);
      this.#buckets[bucket] = sum;
    }
  }

  *sums(): Generator<number> {
    for (let at = 1; at < this.#entries.length; at += 3) yield this.#entries.get(at);
  }

  /** The place of the key's sum, or 0. */
  #find(key: number): number {
    let at = this.#buckets[key & (this.#buckets.length - 1)] ?? 0;
    while (at !== 0 && this.#entries.get(at - 1) !== key) at = this.#entries.get(at + 1);
    return at;
  }
}
