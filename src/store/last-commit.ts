import { type Pulse, pulseOf } from "../actions/pulse.ts";
import type { ActionRecord } from "../actions/record.ts";
import type { Collection } from "./collection.ts";

/** At this many tenants, or pulses of one, they are forgotten and read from the store again. */
const MOST_KEPT = 10_000;

/** What is true of a tenant for as long as its chain ends at `head`. */
export interface LastCommit {
  readonly head: string;
  readonly pulses: Map<string, Pulse>;
  /** No other process wrote between this one's last two commits. */
  readonly alone: boolean;
}

/** What one batch read and wrote. */
export interface BatchRows {
  /** The chain's head before and after it. */
  from: string;
  to: string;
  actions: Collection<ActionRecord>;
  /** It also ran SQL of its own, which may have changed any row. */
  ranStatements: boolean;
}

/**
 * Spares a heartbeat from reading an action of up to 4 MiB. No action changes without moving the
 * head of the tenant's chain, and each batch reads that head under the lock, so a pulse that is
 * kept here is what a read would give, whatever other processes do.
 */
export class LastCommits {
  readonly #tenants = new Map<string, LastCommit>();

  at(tenant: string, head: string): LastCommit | undefined {
    const last = this.#tenants.get(tenant);
    return last?.head === head ? last : undefined;
  }

  /** A guess from before the lock is held, good only for choosing what to fetch along with it. */
  likelyAlone(tenant: string): boolean {
    return this.#tenants.get(tenant)?.alone === true;
  }

  /** A guess of the same kind. */
  likelyHasPulse(tenant: string, action: string): boolean {
    return this.#tenants.get(tenant)?.pulses.has(action) === true;
  }

  /** Only for a commit that is known to have succeeded. */
  update(tenant: string, { from, to, actions, ranStatements }: BatchRows): void {
    const before = this.at(tenant, from);
    this.#tenants.delete(tenant);
    if (ranStatements) return;
    if (this.#tenants.size >= MOST_KEPT) this.#tenants.clear();
    const pulses = before && before.pulses.size < MOST_KEPT ? before.pulses : new Map();
    const follow = (action: ActionRecord, removed = false) => {
      const pulse = removed ? undefined : pulseOf(action);
      if (pulse) pulses.set(action.id, pulse);
      else pulses.delete(action.id);
    };
    for (const { item } of actions.read()) follow(item);
    for (const { item, removed } of actions.changes()) follow(item, removed);
    this.#tenants.set(tenant, { head: to, pulses, alone: before !== undefined });
  }
}
