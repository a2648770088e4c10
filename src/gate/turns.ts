import type { Actor } from "../people/actor.ts";

/** How long requests are started one after another before the sockets are looked at again. */
const SLICE_MS = 10;
const MOST_IN_A_ROUND = 256;
/** Fewer than PostgreSQL's pool holds, so that one caller leaves connections for the rest. */
const READS_AT_ONCE = 2;

/** Ordinary work costs less than this apiece, and is never slowed. */
export const ORDINARY_MS = 5;
/** Heavier work may take one part in this many of the process's time. */
const SHARE = 3;
/** What a caller may owe before it has to rest, and the longest rest. */
const CREDIT_MS = 100;
const LONGEST_REST_MS = 3000;

/** These decide, end or stop what is under way, so no flood of other work may hold them up. */
const urgent: ReadonlySet<string> = new Set([
  ...["heartbeat", "report", "resolve", "cancel", "stop", "freeze", "revoke-key", "revoke-tokens"],
  ...["approve", "reject", "request-changes", "edit", "done", "mark-done", "preview", "sweep"],
]);

export const isUrgent = (command: string): boolean => urgent.has(command);

/** Whose work it is. A credential's urgent commands do not pay for its other work. */
export function callerOf({ tenant, id, name }: Actor, command = ""): string {
  return `${isUrgent(command) ? "urgent" : "other"}\n${tenant}\n${id}\n${name}`;
}

interface Lane {
  caller: string;
  waiting: (() => void)[];
  /** How many more may start before one of them ends. */
  room: number;
  running: number;
}

/**
 * Shares the process's one thread between callers. They take turns, and whoever has just had a long
 * one rests, so that another's request, which needs the thread several times, finds it free.
 */
export class Turns {
  /** In the order of their next turn. */
  readonly #lanes = new Map<string, Lane>();
  /** When each caller will have paid for its heavy work. */
  readonly #paidAt = new Map<string, number>();
  #isScheduled = false;
  #timer: NodeJS.Timeout | undefined;

  /** Resolves in the caller's turn. What follows, up to its next pause, is charged to it. */
  wait(caller: string): Promise<void> {
    return this.#join(this.#lane(caller, caller, Infinity));
  }

  /** Runs a read in the caller's turn, and only a few of them at once. It must not wait on others. */
  async read<Result>(caller: string, work: () => Promise<Result>): Promise<Result> {
    const lane = this.#lane(`${caller}\nreads`, caller, READS_AT_ONCE);
    await this.#join(lane);
    try {
      return await work();
    } finally {
      lane.running--;
      this.#schedule();
    }
  }

  /** Counts time that was spent on some pieces of a caller's work. */
  charge(caller: string, ms: number, pieces = 1): void {
    const heavy = ms - pieces * ORDINARY_MS;
    if (heavy <= 0) return;
    const now = performance.now();
    for (const [other, at] of this.#paidAt) if (at < now) this.#paidAt.delete(other);
    const paidAt = (this.#paidAt.get(caller) ?? now) + heavy * (SHARE - 1);
    this.#paidAt.set(caller, Math.min(paidAt, now + CREDIT_MS + LONGEST_REST_MS));
  }

  /** How much longer the caller has to rest. */
  restMs(caller: string): number {
    const paidAt = this.#paidAt.get(caller);
    return paidAt === undefined ? 0 : Math.max(0, paidAt - performance.now() - CREDIT_MS);
  }

  #lane(key: string, caller: string, room: number): Lane {
    const lane = this.#lanes.get(key) ?? { caller, waiting: [], room, running: 0 };
    this.#lanes.set(key, lane);
    return lane;
  }

  #join(lane: Lane): Promise<void> {
    return new Promise((resolve) => {
      lane.waiting.push(resolve);
      this.#schedule();
    });
  }

  #schedule(): void {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    // After the sockets have been read, so that a round holds all that arrived together.
    setImmediate(() => this.#round());
  }

  /** Promises run between one immediate and the next, so each step sees what the last one cost. */
  #round(): void {
    clearTimeout(this.#timer);
    let ready = 0;
    let soonest = Infinity;
    for (const [key, { caller, waiting, running, room }] of this.#lanes) {
      const rest = this.restMs(caller);
      if (waiting.length + running === 0) this.#lanes.delete(key);
      else if (rest > 0) soonest = Math.min(soonest, rest);
      else if (running < room) ready += waiting.length;
    }
    if (ready === 0) {
      this.#isScheduled = false;
      if (soonest < Infinity) this.#timer = setTimeout(() => this.#schedule(), Math.ceil(soonest));
      return;
    }
    let began: number | undefined;
    let last: { caller: string; at: number } | undefined;
    const step = (isLast: boolean) => {
      if (last) this.charge(last.caller, performance.now() - last.at);
      const at = performance.now();
      began ??= at;
      const caller = isLast || at - began > SLICE_MS ? undefined : this.#startNext();
      last = caller === undefined ? undefined : { caller, at };
      if (isLast) this.#round();
    };
    for (let left = Math.min(ready, MOST_IN_A_ROUND); left >= 0; left--)
      setImmediate(step, left === 0);
  }

  #startNext(): string | undefined {
    for (const [key, lane] of this.#lanes) {
      const { caller, waiting, running, room } = lane;
      if (waiting.length === 0 || running >= room || this.restMs(caller) > 0) continue;
      if (room < Infinity) lane.running++;
      this.#lanes.delete(key);
      this.#lanes.set(key, lane);
      waiting.shift()?.();
      return caller;
    }
    return undefined;
  }
}

/** About how many milliseconds it takes to read some data from the store and send it as JSON. */
export function costOfSending(data: unknown): number {
  if (typeof data === "string") return data.length / 50_000;
  if (typeof data !== "object" || data === null) return 0.001;
  if (Array.isArray(data)) return data.reduce((ms, item) => ms + costOfSending(item), 0.001);
  let ms = 0.001;
  // A key costs several times what an item does: it is hashed, and its object is slower to walk.
  for (const member of Object.values(data)) ms += 0.005 + costOfSending(member);
  return ms;
}
