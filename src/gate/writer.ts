import { setImmediate as nextTurn } from "node:timers/promises";
import type { Context } from "../actions/context.ts";
import { passDeadlines } from "../actions/deadlines.ts";
import type { ActionRecord } from "../actions/record.ts";
import type { AuditEntry } from "../audit/entry.ts";
import { AskfirstError, messageOf } from "../fault.ts";
import { IN_MEMORY } from "../files/data-folder.ts";
import { type Actor, system } from "../people/actor.ts";
import { actorOf } from "../people/person.ts";
import type { StoredEntry } from "../store/audit-log.ts";
import type { ClockReading } from "../store/clock.ts";
import type { Transaction } from "../store/database.ts";
import type { StoreDraft } from "../store/draft.ts";
import { changeLockout, newLockout, refuseLockedOut } from "../store/lockout.ts";
import { refuseNewer } from "../store/migrate.ts";
import { ActionSizes } from "./action-sizes.ts";
import { Backlog } from "./backlog.ts";
import { followClock } from "./clock-jump.ts";
import { openContext } from "./context.ts";
import { WentBack } from "./continuity.ts";
import type { Core } from "./core.ts";
import type { FindAction } from "./feed.ts";
import { ReadAhead } from "./read-ahead.ts";
import { callerOf, isUrgent, type Turns } from "./turns.ts";
import { recordWithdrawal, withdrawsSomething } from "./withdrawals.ts";
import { type Queued, WriteQueue } from "./write-queue.ts";

/** A batch takes no further command once deciding has taken this long. */
const BATCH_MS = 50;

export interface Command<Result> {
  actor: Actor;
  /** Names the command in the log if it is refused. */
  name: string;
  /** The id of the action that it is about. */
  action?: string | undefined;
  /** Find out what it would return, and keep none of its changes. */
  dryRun?: boolean;
  /** The size of the input that it holds in memory while it waits. */
  bytes?: number | undefined;
  /** May run more than once before it is committed, so it must change nothing but the draft. */
  run(context: Context & { draft: StoreDraft }): Result;
}

/** Hears of each change to an action that this process commits, with the action as committed. */
export type Observer = (entry: AuditEntry, action: ActionRecord) => void;

type Outcome = { value: unknown } | { error: unknown };

type Committed = (tenant: string, entries: readonly AuditEntry[], find: FindAction) => void;

interface Job extends Queued {
  command: Command<unknown>;
  settle(outcome: Outcome): void;
}

/** The one path of every write. Commands that arrive together share a commit and fail one by one. */
export class Writer {
  readonly observers = new Set<Observer>();
  /** Set when the store fails a commit. Whoever finds that it takes writes again clears it. */
  hasFailed = false;
  readonly #queues = new Map<string, WriteQueue<Job>>();
  readonly #sizes = new ActionSizes();
  readonly #draining = new Set<Promise<void>>();
  readonly #core: Core;
  readonly #turns: Turns;
  readonly #committed: Committed;
  /** Urgent commands have room of their own, which a flood of others cannot take. */
  readonly #backlogs: Record<"urgent" | "other", Backlog>;
  readonly #readAhead: ReadAhead | undefined;
  #closed = false;

  constructor(core: Core, turns: Turns, committed: Committed) {
    this.#turns = turns;
    this.#core = core;
    this.#committed = committed;
    this.#backlogs = {
      urgent: new Backlog(core.settings.queue),
      other: new Backlog(core.settings.queue),
    };
    if (core.database.dialect === "postgres") this.#readAhead = new ReadAhead(core);
  }

  /** Settles only after the command's changes, or the entry for its refusal, are durable. */
  submit<Result>(command: Command<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw new AskfirstError("store_unavailable", "The gate has been closed.");
      const job: Job = {
        command,
        caller: callerOf(command.actor, command.name),
        bytes: command.bytes ?? 0,
        ms: 0,
        moved: 0,
        settle: (outcome) =>
          "error" in outcome ? reject(outcome.error) : resolve(outcome.value as Result),
      };
      this.#backlogOf(job).enter(job);
      this.#queueOf(command.actor.tenant).push(job);
    });
  }

  /** Takes no more commands, and finishes those that it has. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const queue of this.#queues.values()) queue.wake();
    await Promise.all(this.#draining);
  }

  #backlogOf({ command }: Job): Backlog {
    return this.#backlogs[isUrgent(command.name) ? "urgent" : "other"];
  }

  #queueOf(tenant: string): WriteQueue<Job> {
    const known = this.#queues.get(tenant);
    if (known) return known;
    const queue = new WriteQueue<Job>(this.#turns, ({ command }) => this.#sizes.of(command.action));
    this.#queues.set(tenant, queue);
    const draining = this.#drain(tenant, queue).finally(() => this.#draining.delete(draining));
    this.#draining.add(draining);
    return queue;
  }

  async #drain(tenant: string, queue: WriteQueue<Job>): Promise<void> {
    // The pause lets every command that arrived in this turn of the event loop join the batch.
    for (await nextTurn(); !queue.isEmpty; await nextTurn()) {
      const jobs = queue.take(this.#closed);
      if (jobs.length === 0) {
        await queue.rest();
        continue;
      }
      const outcomes = await this.#commit(tenant, jobs).catch(async (error) => {
        await this.#failed(error);
        return jobs.map(() => ({ error }));
      });
      const done = jobs.slice(0, outcomes.length);
      queue.finish(done, jobs.slice(outcomes.length));
      for (const job of done) this.#backlogOf(job).leave(job);
      for (const [index, outcome] of outcomes.entries()) jobs[index]?.settle(outcome);
    }
    this.#queues.delete(tenant);
  }

  /** Gives the outcomes of as many of the jobs, from the first on, as there was time for. */
  async #commit(tenant: string, jobs: readonly Job[]): Promise<Outcome[]> {
    for (;;) {
      const { outcomes, entries, rows, draft, now } = await this.#transact(tenant, jobs);
      this.#readAhead?.learn(tenant, draft, now);
      this.#core.lastCommits.update(tenant, rows);
      const moved = this.#sizes.learn(rows.actions);
      for (const job of jobs) job.moved += moved.get(job.command.action ?? "") ?? 0;
      await this.#remember(tenant, draft, entries);
      this.#committed(tenant, entries, (id) => draft.action(id));
      for (const observer of this.observers) tell(observer, entries, draft);
      if (outcomes) return outcomes;
      await nextTurn();
    }
  }

  /** Leaves word in the data folder before any caller hears of the commit. */
  async #remember(tenant: string, draft: StoreDraft, entries: readonly StoredEntry[]) {
    const { continuity, upkeep, database } = this.#core;
    const { data } = this.#core.settings;
    const head = entries.at(-1);
    if (head) continuity?.learn(tenant, head, draft.setting("restoredAt") ?? 0);
    if (data === IN_MEMORY || !withdrawsSomething(draft, entries)) return;
    await upkeep.run("withdrawals", () =>
      recordWithdrawal({ data, queries: database }, draft, entries),
    );
  }

  async #failed(error: unknown): Promise<void> {
    this.hasFailed = true;
    if (!(error instanceof WentBack)) return;
    // Other nodes may not know what was lost. If this fails, the next write tries again.
    const { database, now } = this.#core;
    await changeLockout(database, undefined, newLockout("behind", now())).catch(() => {});
  }

  #transact(tenant: string, jobs: readonly Job[]) {
    const { database, now: clock, readClock, continuity, lastCommits } = this.#core;
    const batch = { tenant, commands: jobs.map(({ command }) => command) };
    let guessedAt: number | undefined;
    const beforeLock = (tx: Transaction) => {
      guessedAt = this.#readAhead?.guess(tx, batch);
      if (!lastCommits.likelyAlone(tenant)) continuity?.peekAhead(tx, tenant);
    };
    const underLock = async (tx: Transaction) => {
      const reading = readClock?.();
      const now = (await this.#readAhead?.confirm(tx, batch, guessedAt)) ?? reading?.at ?? clock();
      return this.#runBatch(tx, tenant, jobs, now, reading);
    };
    return database.transact(tenant, underLock, beforeLock);
  }

  /** Gives no outcomes if passed deadlines, or a jump of the clock, need a commit of their own. */
  async #runBatch(
    tx: Transaction,
    tenant: string,
    offered: readonly Job[],
    now: number,
    reading: ClockReading | undefined,
  ) {
    let jobs = offered;
    for (;;) {
      const context = openContext(this.#core, tx, system(tenant), now);
      const { draft } = context;
      if (await tx.load()) continue;
      refuseNewer(draft.setting("version") ?? 0);
      const lockout = draft.setting("closure");
      refuseLockedOut(lockout, this.#core.settings.lockout);
      this.#core.continuity?.require(tenant, draft);
      // A restore must meet each action as it was, not as one that has expired without running.
      const due = lockout ? { actions: [], more: false } : draft.due();
      if (await tx.load()) continue;

      let isCurrent: boolean;
      try {
        isCurrent = reading === undefined || followClock(context, reading);
        if (isCurrent) for (const action of due.actions) passDeadlines(context, action);
      } catch (error) {
        // Sealing an action's secrets needs its policy, which may be yet to be fetched.
        if (await tx.load()) continue;
        throw error;
      }
      draft.keep();
      const outcomes = isCurrent && !due.more ? runWhileTimeLasts(context, jobs) : undefined;
      // A further run would otherwise reach new commands, whose rows need yet another.
      if (outcomes) jobs = jobs.slice(0, outcomes.length);
      const committed = await draft.commit();
      if (committed) return { outcomes, draft, now, ...committed };
    }
  }
}

function tell(observer: Observer, entries: readonly AuditEntry[], draft: StoreDraft): void {
  for (const entry of entries) {
    const action = entry.seal !== null && entry.action !== null && draft.action(entry.action);
    if (action) observer(entry, action);
  }
}

function runWhileTimeLasts(context: Context & { draft: StoreDraft }, jobs: readonly Job[]) {
  const outcomes: Outcome[] = [];
  const began = performance.now();
  let at = began;
  for (const job of jobs) {
    if (at - began >= BATCH_MS) break;
    outcomes.push(run(context, job.command));
    const ended = performance.now();
    job.ms += ended - at;
    at = ended;
  }
  return outcomes;
}

function run(context: Context & { draft: StoreDraft }, command: Command<unknown>): Outcome {
  const { draft } = context;
  const { actor, name, action, dryRun } = command;
  try {
    const value = command.run({ ...context, actor: asOfNow(draft, actor), dryRun });
    if (dryRun) draft.rollBack();
    return { value };
  } catch (cause) {
    draft.rollBack();
    const error =
      cause instanceof AskfirstError
        ? cause
        : new AskfirstError("internal", `The gate failed: ${messageOf(cause)}`, { cause });
    if (!dryRun) {
      // An id that names nothing is the caller's own text, and stays out of the lasting part.
      const about = action === undefined ? undefined : draft.action(action)?.id;
      const details = { command: name, code: error.code };
      draft.note({ event: "command.refused", actor, action: about, details });
    }
    return { error };
  } finally {
    draft.keep();
  }
}

/** A person acts with the roles that they hold at the commit, not those that they signed in with. */
function asOfNow(draft: StoreDraft, actor: Actor): Actor {
  if (actor.kind !== "person") return actor;
  const person = draft.person(actor.id);
  if (person && !person.removed) return actorOf(person, actor.channel);
  throw new AskfirstError("unauthorized", "You are no longer in the directory.");
}
