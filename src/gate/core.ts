import { setImmediate as nextTurn } from "node:timers/promises";
import { canSee, noSuchAction } from "../actions/access.ts";
import type { Action } from "../actions/action.ts";
import { type ActionRecord, dueAt } from "../actions/record.ts";
import type { Keyring } from "../grants/keyring.ts";
import { withoutLimits } from "../messages/discretion.ts";
import { readerFor } from "../messages/reader.ts";
import { type Shown, shownTo, viewOf } from "../messages/view.ts";
import type { Api } from "../operations/api.ts";
import {
  type Actor,
  type Channel,
  DEFAULT_TENANT,
  type KeyActor,
  operator,
  seesTenant,
  system,
} from "../people/actor.ts";
import type { PersonalCredential } from "../people/credential.ts";
import { toolFor } from "../policy/observe/tool-for.ts";
import type { Policy } from "../policy/policy.ts";
import { dropExpiredHolds, readAction, tenantsDue } from "../store/actions.ts";
import type { ClockReading } from "../store/clock.ts";
import { type ClockRecord, jumpSince, readClocks, recordOf } from "../store/clock.ts";
import type { Database } from "../store/database.ts";
import { readCredential } from "../store/directory.ts";
import { LastCommits } from "../store/last-commit.ts";
import type { Policies } from "../store/policies.ts";
import { dropIdleRuns } from "../store/run-memory.ts";
import { readSetting } from "../store/settings.ts";
import { dropExpiredStanding } from "../store/standing.ts";
import { type ApplyOptions, activate } from "./activate.ts";
import { apiFor } from "./api.ts";
import { auditOf, type CoreAudit } from "./audit.ts";
import type { QueueLimits } from "./backlog.ts";
import { clockReader } from "./clock.ts";
import { Continuity } from "./continuity.ts";
import { authenticate, issue } from "./directory-api.ts";
import { Feed } from "./feed.ts";
import { Outbox } from "./outbox/outbox.ts";
import { applyRetention } from "./privacy/retention.ts";
import { Records } from "./records.ts";
import { callerOf, costOfSending, Turns } from "./turns.ts";
import { type Job, Upkeep } from "./upkeep.ts";
import { type ActionChange, watch } from "./watchers.ts";
import { type Command, type Observer, Writer } from "./writer.ts";

const SWEEP_EVERY_MS = 1000;
const FIRST_RETENTION_MS = 60_000;
const RETENTION_EVERY_MS = 3_600_000;
const RETRY_WITHIN_MS = 60_000;
/** A clock that ran ahead unnoticed may be put right, and the holds are then in force again. */
const KEEP_ENDED_HOLDS_MS = 30 * 86_400_000;

interface Settings {
  /** The data folder. */
  data: string;
  /** The way by which the operator opened the gate. */
  channel: Channel;
  cwd: string;
  maxPending: number;
  queue?: QueueLimits | undefined;
  /** Real paths that no argument may reach, besides the active policy's files. */
  protect: readonly string[];
  /** The id of the store's lockout, if this is the restore or move that holds it. */
  lockout?: string | undefined;
  /** In place of the database's. */
  clock?: (() => number) | undefined;
}

/**
 * The gate as its surfaces hold it; users hold a `Gate`. It writes, reads and shows actions, and
 * every other door in this folder is built on that.
 */
export class Core {
  /** Only this folder may touch it. */
  readonly database: Database;
  readonly keyring: Keyring;
  readonly records: Records;
  readonly policies: Policies;
  readonly outbox: Outbox;
  readonly lastCommits = new LastCommits();
  readonly upkeep = new Upkeep();
  readonly now: () => number;
  /** Both are absent while a restore or move has the store. */
  readonly readClock: (() => ClockReading) | undefined;
  readonly continuity: Continuity | undefined;
  readonly settings: Settings;
  readonly audit: CoreAudit;
  readonly feed: Feed;
  readonly turns = new Turns();
  /** Where people reach this gate; links start with it. */
  /** See `Context`. */
  pretendsPasskeys = false;
  publicUrl: string | undefined;
  /** The address that a server on this store has announced, if any. */
  announcedUrl: string | undefined;
  /** Hears of each change that this process made without the approval that it needed. */
  onOverride: ((message: string) => void) | undefined;
  readonly #writer: Writer;
  readonly #closing = new Set<() => void>();
  readonly #lookups = new Map<string, ReturnType<typeof readCredential>>();
  /** The clock as it was when every tenant was last held to it. */
  #settled: ClockRecord | undefined;
  #settling: Promise<void> | undefined;
  #closed = false;

  constructor(database: Database, keyring: Keyring, settings: Settings) {
    const clock = settings.clock ?? (() => database.now());
    this.database = database;
    this.keyring = keyring;
    this.settings = settings;
    this.records = new Records(database);
    this.policies = this.records.policies;
    this.outbox = new Outbox(database);
    this.now = () => Math.floor(clock());
    this.audit = auditOf(this);
    this.feed = new Feed(database);
    this.#writer = new Writer(this, this.turns, (tenant, entries, find) => {
      this.feed.committed(tenant, entries, find);
      for (const { event, seq } of entries) {
        if (event !== "administration.overridden") continue;
        this.onOverride?.(
          `OVERRIDE: this change needed approval and was made without it. Entry ${seq} of the audit log says so.`,
        );
      }
    });
    if (settings.lockout !== undefined) return;
    this.readClock = clockReader(database, settings.clock);
    this.continuity = new Continuity(database, settings.data, this.upkeep);
    this.#repeat("deadlines", () => this.#tidy(), SWEEP_EVERY_MS);
    this.#repeat("retention", () => this.#retain(), RETENTION_EVERY_MS, FIRST_RETENTION_MS);
    this.#repeat("holds", () => this.#dropEndedHolds(), RETENTION_EVERY_MS, FIRST_RETENTION_MS);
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
    const { database, now } = this;
    await this.settleClock();
    await this.#touch(await tenantsDue(database, now(), only));
  }

  /** For what reads by the clock without writing. It costs no query unless the clock has jumped. */
  async settleClock(): Promise<void> {
    const { database, readClock } = this;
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
        return readCredential(this.database, digest);
      });
    this.#lookups.set(digest, lookup);
    return lookup;
  }

  /** The action as of now. Throws `not_found` unless the actor may see it. */
  async read(actor: Actor, id: string): Promise<ActionRecord> {
    const { database, now } = this;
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
    return this.viewUnder(await this.policies.read(action.policy), actor, action, shown);
  }

  /** The same, with the action's own policy at hand. */
  viewUnder(policy: Policy, actor: Actor, action: ActionRecord, shown?: Shown): Action {
    const tool = toolFor(policy, action);
    const oversees = actor.kind === "person" || seesTenant(actor);
    const told = oversees ? { action, tool } : withoutLimits(action, tool);
    const view = viewOf(told.action, told.tool, {
      reader: readerFor(actor, policy),
      shown: shown ?? shownTo(actor, action),
      oversees,
      publicUrl: this.publicUrl ?? this.announcedUrl,
    });
    this.turns.charge(callerOf(actor), costOfSending(view));
    return view;
  }

  api(actor: Actor): Api {
    return apiFor(this, actor);
  }

  authenticate(secret: string, channel: Channel): Promise<Actor> {
    return authenticate(this, secret, channel);
  }

  issue(
    by: Actor,
    email: string,
    kind: PersonalCredential["kind"],
    lifetimeMs?: number,
  ): Promise<string> {
    return issue(this, by, email, kind, lifetimeMs);
  }

  /** `named` is the path by which its file was given. Returns the action, if it must wait. */
  async applyPolicy(
    policy: Policy,
    channel: Channel,
    named?: string,
    { reason, override, runBy }: ApplyOptions & Pick<KeyActor, "runBy"> = {},
  ): Promise<Action | undefined> {
    const by = { ...operator(DEFAULT_TENANT, channel), override, runBy };
    const pending = await activate(this, { policy, named, by, why: reason });
    return pending && this.view(by, pending);
  }

  policy(): Promise<Policy> {
    return this.policies.active();
  }

  /** Lets the store's other processes link to this one's console. */
  async announce(url: string): Promise<void> {
    await this.write({
      actor: operator(DEFAULT_TENANT, "cli"),
      name: "announce",
      run({ draft, actor }) {
        if (draft.setting("address") === url) return;
        draft.putSetting("address", url, { event: "address.changed", actor, details: { url } });
      },
    });
  }

  async readAnnouncedUrl(): Promise<void> {
    this.announcedUrl = await readSetting(this.database, "address");
  }

  watch(actor: Actor, listener: (change: ActionChange) => void): Promise<() => void> {
    return watch(this, actor, listener);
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
    await this.database.close();
  }

  /** Upkeep that fails is reported and tried again. Commands and reads check deadlines themselves. */
  #repeat(job: Job, work: () => Promise<unknown>, everyMs: number, firstMs = everyMs): void {
    // Closing the gate cuts a job short, which is no failure.
    const unlessClosed = () => work().catch((error) => this.closed || Promise.reject(error));
    const turn = async () => {
      const succeeded = await this.upkeep.run(job, unlessClosed);
      const wait = succeeded ? everyMs : Math.min(everyMs, RETRY_WITHIN_MS);
      if (!this.closed) timer = setTimeout(turn, wait).unref();
    };
    let timer = setTimeout(turn, firstMs).unref();
    this.onClose(() => clearTimeout(timer));
  }

  async #tidy(): Promise<void> {
    await this.sweep();
    await this.readAnnouncedUrl();
  }

  async #retain(): Promise<void> {
    if (await readSetting(this.database, "policy")) await applyRetention(this);
  }

  async #dropEndedHolds(): Promise<void> {
    await this.settleClock();
    await dropExpiredHolds(this.database, this.now() - KEEP_ENDED_HOLDS_MS);
    await dropExpiredStanding(this.database, this.now());
    await dropIdleRuns(this.database, this.now());
  }
}
