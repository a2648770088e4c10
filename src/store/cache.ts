import type { Hold } from "../actions/draft.ts";
import { type Pulse, pulseOf } from "../actions/pulse.ts";
import type { ActionRecord } from "../actions/record.ts";
import { isOpen } from "../actions/state.ts";
import { freezeContents } from "../json/data.ts";
import { bodyOf, type CacheLookup, type Collection } from "./collection.ts";

/** Once this much has been taken in, all is forgotten and the next batches read the store again. */
const MOST_CHARACTERS = 4 * 1024 * 1024;
/** Of a larger action only the pulse is kept, or it would push out all else. */
const LARGEST_ACTION = MOST_CHARACTERS / 4;
/** About what a pulse holds. */
const PULSE_CHARACTERS = 400;

/** What is true of a tenant's rows for as long as its chain ends at `head`. */
export interface CachedRows {
  readonly head: string;
  /** Open actions, by id. */
  readonly actions: Map<string, ActionRecord>;
  readonly pulses: Map<string, Pulse>;
  /** Scopes that have no hold. */
  readonly unheld: Set<string>;
  /** No other process wrote between this one's last two commits. */
  readonly alone: boolean;
}

/** What one batch read and wrote. */
export interface BatchRows {
  /** The chain's head before and after it. */
  from: string;
  to: string;
  actions: Collection<ActionRecord>;
  holds: Collection<Hold>;
  /** It also ran SQL of its own, which may have changed any row. */
  ranStatements: boolean;
}

export function actionsIn({ actions }: CachedRows): CacheLookup<ActionRecord> {
  return (column, id) => {
    const action = column === "id" ? actions.get(id) : undefined;
    return action && [action];
  };
}

export function holdsIn({ unheld }: CachedRows): CacheLookup<Hold> {
  return (column, scope) => (column === "scope" && unheld.has(scope) ? [] : undefined);
}

/**
 * Spares a batch from reading back what this process has just committed. No action changes and no
 * hold is placed without moving the head of the tenant's chain, and each batch reads that head under
 * the lock, so what is cached is what a read would give, whatever other processes do.
 */
export class RowCache {
  readonly #tenants = new Map<string, CachedRows>();
  #characters = 0;

  at(tenant: string, head: string): CachedRows | undefined {
    const cached = this.#tenants.get(tenant);
    return cached?.head === head ? cached : undefined;
  }

  /** A guess from before the lock is held, good only for choosing what to fetch along with it. */
  likelyAlone(tenant: string): boolean {
    return this.#tenants.get(tenant)?.alone === true;
  }

  /** A guess of the same kind. */
  likelyHas(tenant: string, action: string): boolean {
    return this.likelyAlone(tenant) && this.#tenants.get(tenant)?.actions.has(action) === true;
  }

  /** And another. */
  likelyHasPulse(tenant: string, action: string): boolean {
    return this.#tenants.get(tenant)?.pulses.has(action) === true;
  }

  /** Only for a commit that is known to have succeeded. */
  update(tenant: string, { from, to, actions, holds, ranStatements }: BatchRows): void {
    const before = this.at(tenant, from);
    this.#tenants.delete(tenant);
    if (ranStatements || holds.changes().length > 0) return;
    const cached: CachedRows = {
      head: to,
      actions: before?.actions ?? new Map(),
      pulses: before?.pulses ?? new Map(),
      unheld: before?.unheld ?? new Set(),
      alone: before !== undefined,
    };
    this.#tenants.set(tenant, cached);
    this.#characters += to.length;
    for (const { item } of actions.read()) this.#keepPulse(cached, item);
    for (const version of actions.changes()) {
      const { item, removed } = version;
      cached.actions.delete(item.id);
      cached.pulses.delete(item.id);
      if (removed || !isOpen(item.state)) continue;
      this.#keepPulse(cached, item);
      if (bodyOf(version).length > LARGEST_ACTION) continue;
      // Should these ever reach a caller uncopied, changing them must not change what is approved.
      freezeContents([item.args, item.facts]);
      cached.actions.set(item.id, item);
      this.#characters += bodyOf(version).length;
    }
    for (const scope of holds.absent("scope")) {
      cached.unheld.add(scope);
      this.#characters += scope.length;
    }
    if (this.#characters <= MOST_CHARACTERS) return;
    this.#tenants.clear();
    this.#characters = 0;
  }

  #keepPulse({ pulses }: CachedRows, action: ActionRecord): void {
    const pulse = pulseOf(action);
    if (!pulse) return;
    pulses.set(action.id, pulse);
    this.#characters += PULSE_CHARACTERS;
  }
}
