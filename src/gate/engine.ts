import { setImmediate as nextTurn } from "node:timers/promises";
import { canSee, noSuchAction } from "../actions/access.ts";
import type { Action } from "../actions/action.ts";
import { type ActionRecord, dueAt } from "../actions/record.ts";
import { withoutOthers } from "../messages/discretion.ts";
import { readerFor } from "../messages/reader.ts";
import { type Shown, shownTo, viewOf } from "../messages/view.ts";
import { type Actor, seesTenant, system } from "../people/actor.ts";
import { readAction, tenantsDue } from "../store/actions.ts";
import { type ClockRecord, jumpSince, readClocks, recordOf } from "../store/clock.ts";
import { readCredential } from "../store/directory.ts";
import type { Environment } from "./context.ts";
import { Feed } from "./feed.ts";
import { callerOf, costOfSending, Turns } from "./turns.ts";
import { type Command, type Observer, Writer } from "./writer.ts";

/** Writes, reads and shows actions. Every surface is built on these few operations. */
export class Engine {
  readonly environment: Environment;
  readonly feed: Feed;
  readonly turns = new Turns();
  /** Where people reach this gate; links start with it. */
  publicUrl: string | undefined;
  /** The address that a server on this store has announced, if any. */
  announcedUrl: string | undefined;
  readonly #writer: Writer;
  readonly #closing = new Set<() => void>();
  readonly #lookups = new Map<string, ReturnType<typeof readCredential>>();
  /** The clock as it was when every tenant was last held to it. */
  #settled: ClockRecord | undefined;
  #settling: Promise<void> | undefined;
  #closed = false;

  constructor(environment: Environment) {
    this.environment = environment;
    this.feed = new Feed(environment.database);
    this.#writer = new Writer(environment, this.turns, (tenant, entries, find) =>
      this.feed.committed(tenant, entries, find),
    );
  }

  get closed(): boolean {
    return this.#closed;
  }

  write<Result>(command: Command<Result>): Promise<Result> {
    return this.#writer.submit(command);
  }

  /** Returns how to stop. The observer must not throw. */
  observe(observer: Observer): () => void {
    this.#writer.observers.add(observer);
    return () => this.#writer.observers.delete(observer);
  }

  /** Applies the deadlines that have passed, in one tenant or in all. */
  async sweep(only?: string): Promise<void> {
    const { database, now } = this.environment;
    await this.settleClock();
    await this.#touch(await tenantsDue(database, now(), only));
  }

  /** For what reads by the clock without writing. It costs no query unless the clock has jumped. */
  async settleClock(): Promise<void> {
    const { database, readClock } = this.environment;
    if (!readClock) return;
    const reading = readClock();
    if (this.#settled && !jumpSince(this.#settled, reading)) {
      this.#settled = recordOf(undefined, reading);
      return;
    }
    this.#settling ??= (async () => {
      const clocks = [...(await readClocks(database))];
      const latest = readClock();
      const jumped = clocks.filter(([, clock]) => clock?.unsettled || jumpSince(clock, latest));
      if (jumped.length > 0 && !(await database.isReadOnly())) {
        await this.#touch(jumped.map(([tenant]) => tenant));
      }
      this.#settled = recordOf(undefined, latest);
    })().finally(() => {
      this.#settling = undefined;
    });
    await this.#settling;
  }

  /** Runs `probe` if the store has failed a commit since a probe last passed. */
  async ifWritesFailed(probe: () => Promise<void>): Promise<void> {
    if (!this.#writer.hasFailed) return;
    await probe();
    this.#writer.hasFailed = false;
  }

  /** Every batch begins by following the clock and passing deadlines, so an empty command is enough. */
  async #touch(tenants: readonly string[]): Promise<void> {
    const touch = (tenant: string) =>
      this.write({ actor: system(tenant), name: "sweep", run() {} });
    await Promise.all(tenants.map(touch));
  }

  /** Callers in one turn of the event loop share a query, which starts after all have asked. */
  credential(digest: string): ReturnType<typeof readCredential> {
    const lookup =
      this.#lookups.get(digest) ??
      nextTurn().then(async () => {
        this.#lookups.delete(digest);
        await this.settleClock();
        return readCredential(this.environment.database, digest);
      });
    this.#lookups.set(digest, lookup);
    return lookup;
  }

  /** The action as of now. Throws `not_found` unless the actor may see it. */
  async read(actor: Actor, id: string): Promise<ActionRecord> {
    const { database, now } = this.environment;
    await this.settleClock();
    let action = await readAction(database, actor.tenant, id);
    if (action && (dueAt(action) ?? Infinity) <= now()) {
      await this.sweep(actor.tenant);
      action = await readAction(database, actor.tenant, id);
    }
    if (!action || !canSee(actor, action)) throw noSuchAction();
    return action;
  }

  /** Showing more than the default needs a grant, or an entry in the log that says who looked. */
  async view(actor: Actor, action: ActionRecord, shown?: Shown): Promise<Action> {
    const policy = await this.environment.policies.read(action.policy);
    const tool = policy.tools.get(action.tool);
    const oversees = actor.kind === "person" || seesTenant(actor);
    const told = oversees ? { action, tool } : withoutOthers(action, tool);
    const view = viewOf(told.action, told.tool, {
      reader: readerFor(actor, policy),
      shown: shown ?? shownTo(actor, action),
      publicUrl: this.publicUrl ?? this.announcedUrl,
    });
    this.turns.charge(callerOf(actor), costOfSending(view));
    return view;
  }

  /** Calls back as the gate begins to close. Returns a function that cancels that. */
  onClose(listener: () => void): () => void {
    this.#closing.add(listener);
    return () => this.#closing.delete(listener);
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const listener of this.#closing) listener();
    await this.#writer.close();
    this.feed.close();
    await this.environment.database.close();
  }
}
