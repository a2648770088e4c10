import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import type { ChannelName, Notice } from "../actions/notice.ts";
import type { Core } from "../gate/core.ts";
import type { Lease, Queue } from "../gate/outbox/queue.ts";
import { traceOf } from "../server/log.ts";
import { type Courier, type Delivery, DeliveryFailure } from "./courier.ts";
import { fanOut } from "./fan-out.ts";

const POLL_EVERY_MS = 500;
const LEASE_MS = 30_000;
const SLOW_AFTER_MS = 2000;
const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 5 * 60_000;
const LONGEST_PAUSE_MS = 3_600_000;
const GIVE_UP_AFTER_MS = 24 * 3_600_000;
/** A notice that grew old while no server ran still gets its chances. */
const FEWEST_ATTEMPTS = 10;

/**
 * Sends one channel's notices, at least once each. Every node runs one for each channel, and they
 * share nothing but the store, so a slow channel holds up no other.
 */
export class Sender {
  readonly #core: Core;
  readonly #queue: Queue;
  readonly #courier: Courier;
  readonly #log: Logger;
  /** Leased and not yet settled, by id. */
  readonly #held = new Map<string, Notice>();
  /** Each with the time at which it began. */
  readonly #underWay = new Map<Promise<void>, number>();
  /** The latest delivery about each action to each recipient. The next one waits for it. */
  readonly #lines = new Map<string, Promise<void>>();
  /** Removed together, since each write costs a sync of the disk. */
  readonly #sent: Notice[] = [];
  readonly #whenIdle: (() => void)[] = [];
  readonly #stopWaking: () => void;
  #running: Promise<void> | undefined;
  #woken = false;
  #closing = false;
  #renewedAt = 0;

  constructor(core: Core, channel: ChannelName, courier: Courier, log: Logger) {
    this.#core = core;
    this.#queue = core.outbox.queueOf(channel);
    this.#courier = courier;
    this.#log = log.child({ channel });
    const timer = setInterval(this.#wake, POLL_EVERY_MS).unref();
    const stopListening = core.feed.onCommit(this.#wake);
    this.#stopWaking = () => {
      clearInterval(timer);
      stopListening();
    };
    this.#wake();
  }

  /** Resolves when nothing is under way and nothing is due. */
  idle(): Promise<void> {
    return new Promise((resolve) => {
      this.#whenIdle.push(resolve);
      this.#wake();
    });
  }

  /** Lets deliveries finish for a while, then hands the rest back for any node to take at once. */
  async close(graceMs: number): Promise<void> {
    this.#closing = true;
    await this.#running;
    await Promise.race([
      Promise.all(this.#underWay.keys()),
      sleep(graceMs, undefined, { ref: false }),
    ]);
    this.#stopWaking();
    await this.#running;
    await this.#guarded(async () => {
      await this.#removeSent();
      const left = [...this.#held.values()];
      this.#held.clear();
      if (left.length > 0) await this.#queue.moveLease(left, this.#core.now());
    });
  }

  readonly #wake = (): void => {
    this.#woken = true;
    this.#running ??= this.#run();
  };

  async #run(): Promise<void> {
    // The pause lets the replies to a commit go out first.
    for (await nextTurn(); this.#woken && !this.#core.closed; await nextTurn()) {
      this.#woken = false;
      await this.#guarded(() => this.#step());
    }
    this.#running = undefined;
  }

  async #step(): Promise<void> {
    const now = this.#core.now();
    await this.#removeSent();
    if (this.#held.size === 0) this.#renewedAt = now;
    else if (now - this.#renewedAt >= LEASE_MS / 3) {
      await this.#queue.moveLease([...this.#held.values()], now + LEASE_MS);
      this.#renewedAt = now;
    }

    const { concurrency, mostSlow = 0 } = this.#courier;
    const slow = [...this.#underWay.values()].filter((began) => now - began >= SLOW_AFTER_MS);
    const room = concurrency + Math.min(slow.length, mostSlow) - this.#underWay.size;
    if (this.#closing || room <= 0) return;
    if (await this.#queue.hasWork(now)) {
      const lease = { now, until: now + LEASE_MS };
      await this.#start(await this.#queue.leaseDue(lease, room), lease);
      this.#woken = true;
    } else if (this.#held.size === 0 && this.#underWay.size === 0 && !this.#woken) {
      for (const resolve of this.#whenIdle.splice(0)) resolve();
    }
  }

  async #start(leased: readonly Notice[], lease: Lease): Promise<void> {
    const isNew = ({ id }: Notice) => !this.#held.has(id);
    for (const notice of leased) {
      if (!isNew(notice)) continue;
      const { digest } = notice;
      const more = digest === null ? [] : await this.#queue.leaseDigest(digest, lease);
      const others = [...leased, ...more].filter(
        (other) => digest !== null && other.digest === digest && other !== notice && isNew(other),
      );
      this.#begin([notice, ...others]);
    }
  }

  #begin(delivery: Delivery): void {
    for (const notice of delivery) this.#held.set(notice.id, notice);
    const line = `${delivery[0].action} ${delivery[0].recipient}`;
    const work: Promise<void> = (this.#lines.get(line) ?? Promise.resolve())
      .then(() => this.#deliver(delivery))
      .finally(() => {
        this.#underWay.delete(work);
        if (this.#lines.get(line) === work) this.#lines.delete(line);
        this.#wake();
      });
    this.#lines.set(line, work);
    this.#underWay.set(work, this.#core.now());
  }

  async #deliver(delivery: Delivery): Promise<void> {
    const [first] = delivery;
    if (!this.#held.has(first.id)) return;
    try {
      if (this.#courier.address && first.recipient === null) {
        await fanOut(this.#core, first, await this.#courier.address(first));
        this.#held.delete(first.id);
      } else {
        await this.#courier.send(delivery);
        this.#sent.push(...delivery);
      }
    } catch (error) {
      if (this.#held.has(first.id)) await this.#guarded(() => this.#fail(delivery, error));
      for (const { id } of delivery) this.#held.delete(id);
    }
  }

  async #fail(delivery: Delivery, cause: unknown): Promise<void> {
    const now = this.#core.now();
    const [{ id, tenant, attempts, at, retried_at }] = delivery;
    const known = cause instanceof DeliveryFailure ? cause : undefined;
    const error = known?.message ?? "The gate met an unexpected error. Its log says where.";
    const pauseMs = Math.min(known?.advice.pauseMs ?? 0, LONGEST_PAUSE_MS);
    const backoff = Math.min(FIRST_RETRY_MS * 2 ** attempts, LONGEST_RETRY_MS);
    const wait = Math.max(pauseMs, Math.round(backoff * (1 - Math.random() / 4)));
    const isOld = now - (retried_at ?? at) >= GIVE_UP_AFTER_MS;
    const dead = known?.advice.permanent || (isOld && attempts + 1 >= FEWEST_ATTEMPTS);

    const line = { notice: id, tenant, error, trace: known ? undefined : traceOf(cause) };
    if (dead) this.#log.error(line, "notice is a dead letter");
    else this.#log.warn({ ...line, retryInMs: wait }, "notice not delivered");
    if (pauseMs > 0) await this.#queue.pause(now + pauseMs);
    await this.#queue.fail(delivery, error, dead ? null : now + wait);
  }

  async #removeSent(): Promise<void> {
    const sent = [...this.#sent];
    if (sent.length === 0) return;
    await this.#queue.remove(sent);
    this.#sent.splice(0, sent.length);
    for (const { id } of sent) this.#held.delete(id);
  }

  /** If the store fails, leases run out and the next poll starts again from what it holds. */
  async #guarded(work: () => Promise<void>): Promise<void> {
    await this.#core.upkeep.run("notices", work);
  }
}
