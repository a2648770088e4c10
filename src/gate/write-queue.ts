import type { Turns } from "./turns.ts";

const LARGEST_BATCH = 256;
/** A batch's input, and the stored actions that it names. The last command in may pass it, so that none is too large. */
const BATCH_BYTES = 512 * 1024;
/** About how much input is hashed, sealed and written in a millisecond. */
const BYTES_PER_MS = 40_000;

export interface Queued {
  caller: string;
  bytes: number;
  /** The time that it has taken to decide, over all of its runs. */
  ms: number;
  /** How much of a stored action was read and written for it. */
  moved: number;
}

/**
 * One tenant's commands that wait. They go in the order of their arrival while one batch holds them
 * all. Once some are left behind, whoever has had the least of the writer's time goes first.
 */
export class WriteQueue<Job extends Queued> {
  readonly #turns: Turns;
  readonly #storedSize: (job: Job) => number;
  readonly #served = new Map<string, number>();
  #jobs: Job[] = [];
  #isBehind = false;
  #wake = () => {};

  constructor(turns: Turns, storedSize: (job: Job) => number) {
    this.#storedSize = storedSize;
    this.#turns = turns;
  }

  get isEmpty(): boolean {
    return this.#jobs.length === 0;
  }

  push(job: Job): void {
    this.#jobs.push(job);
    this.#wake();
  }

  /** The next batch. It is empty if all who wait are resting, unless they are to be hurried. */
  take(hurry: boolean): Job[] {
    const callers = [...new Set(this.#jobs.map(({ caller }) => caller))];
    const resting = new Set(hurry ? [] : callers.filter((each) => this.#turns.restMs(each) > 0));
    const ready = this.#jobs.filter(({ caller }) => !resting.has(caller));
    const size = ready.reduce((sum, job) => sum + job.bytes + this.#storedSize(job), 0);
    if (this.#isBehind || ready.length > LARGEST_BATCH || size > BATCH_BYTES) {
      const served = ({ caller }: Job) => this.#served.get(caller) ?? 0;
      ready.sort((a, b) => served(a) - served(b));
    }
    const batch = new Set<Job>();
    let bytes = 0;
    for (const job of ready) {
      if (batch.size >= LARGEST_BATCH || bytes >= BATCH_BYTES) break;
      batch.add(job);
      bytes += job.bytes + this.#storedSize(job);
    }
    this.#jobs = this.#jobs.filter((job) => !batch.has(job));
    this.#isBehind = batch.size < ready.length;
    return [...batch];
  }

  /** Charges for those of a batch that were done, and takes back those for which time ran out. */
  finish(done: readonly Job[], left: readonly Job[]): void {
    const costs = new Map<string, { ms: number; pieces: number }>();
    for (const { caller, ms, bytes, moved } of done) {
      const cost = costs.get(caller) ?? { ms: 0, pieces: 0 };
      costs.set(caller, {
        ms: cost.ms + ms + (bytes + moved) / BYTES_PER_MS,
        pieces: cost.pieces + 1,
      });
    }
    for (const [caller, { ms, pieces }] of costs) {
      this.#turns.charge(caller, ms, pieces);
      this.#served.set(caller, (this.#served.get(caller) ?? 0) + ms);
    }
    this.#jobs = [...left, ...this.#jobs];
    this.#isBehind ||= left.length > 0;
    // Older service fades, or a caller with a long past would wait for every newcomer to match it.
    for (const [caller, ms] of this.#served) {
      if (ms < 0.001) this.#served.delete(caller);
      else this.#served.set(caller, ms * 0.9);
    }
  }

  /** Resolves when a rest may be over, a command arrives or `wake` is called. */
  async rest(): Promise<void> {
    let ms = Infinity;
    for (const { caller } of this.#jobs) ms = Math.min(ms, this.#turns.restMs(caller));
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
      timer = setTimeout(resolve, Math.ceil(ms));
    });
    clearTimeout(timer);
  }

  wake(): void {
    this.#wake();
  }
}
