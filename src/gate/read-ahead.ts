import { memoized } from "../memo.ts";
import { type Actor, system } from "../people/actor.ts";
import { peekHead } from "../store/chain.ts";
import type { Transaction } from "../store/database.ts";
import type { SharedRows, StoreDraft } from "../store/draft.ts";
import { type Environment, openContext } from "./context.ts";

/** Enough to span an action's steps, when its callers move in step. */
const BATCHES_REMEMBERED = 4;
const MOST_ROWS_OF_A_KIND = 32;

/** The most by which a batch's time may be earlier than the moment at which it had the lock. */
const MOST_LEAD_MS = 5;

interface Named {
  actor: Actor;
  action?: string | undefined;
}

/**
 * Names the rows that a batch is likely to read, so that a database across a network can send them
 * with the lock. They are still read under the lock: a wrong guess costs time, and changes no result.
 */
export class ReadAhead {
  readonly #environment: Environment;
  readonly #lastFound = memoized((_tenant: string): SharedRows[] => []);

  constructor(environment: Environment) {
    this.#environment = environment;
  }

  /** Call before the lock is held. Returns the time to which the reads apply. */
  guess(tx: Transaction, tenant: string, commands: readonly Named[]): number {
    const { recent, now: clock } = this.#environment;
    const now = clock();
    this.#peek(tx, tenant, now, commands, (id) => recent.likelyHas(tenant, id));
    return now;
  }

  /**
   * Call once the lock is held. Returns the batch's time. The guess's time is after every command
   * arrived, so it stands unless the lock was slow or another process has written at a later one.
   */
  async confirm(
    tx: Transaction,
    tenant: string,
    commands: readonly Named[],
    guessedAt: number,
  ): Promise<number> {
    const { recent, now: clock } = this.#environment;
    const now = clock();
    const isFresh = guessedAt <= now && now - guessedAt <= MOST_LEAD_MS;
    if (isFresh && recent.at(tenant, peekHead(tx, tenant).hash)) return guessedAt;
    this.#peek(tx, tenant, now, commands, () => false);
    await tx.load();
    return now;
  }

  learn(tenant: string, draft: StoreDraft): void {
    const { counters, people } = draft.shared();
    if (counters.length + people.length === 0) return;
    const batches = this.#lastFound(tenant);
    batches.unshift({
      counters: counters.slice(0, MOST_ROWS_OF_A_KIND),
      people: people.slice(0, MOST_ROWS_OF_A_KIND),
    });
    batches.splice(BATCHES_REMEMBERED);
  }

  #peek(
    tx: Transaction,
    tenant: string,
    now: number,
    commands: readonly Named[],
    isRecalled: (action: string) => boolean,
  ): void {
    const { draft } = openContext(this.#environment, tx, system(tenant), now);
    draft.due();
    draft.freezes();
    for (const { action, actor } of commands) {
      if (action !== undefined && !isRecalled(action)) draft.action(action);
      if (actor.kind === "person") draft.person(actor.id);
    }
    for (const { counters, people } of this.#lastFound(tenant)) {
      for (const { counter, window } of counters) draft.usage(counter, window);
      for (const id of people) draft.person(id);
    }
  }
}
