import type { ActionRecord } from "../actions/record.ts";
import type { AuditEntry } from "../audit/entry.ts";
import { readAction } from "../store/actions.ts";
import { readHead } from "../store/audit-log.ts";
import type { Database } from "../store/database.ts";

export type Change = Pick<AuditEntry, "seq" | "event" | "action" | "seal">;
/** Those who follow all get the action that changed, so that none reads it to see if it is theirs. */
type Listener = (change: Change, changed: ActionRecord | undefined) => void;
export type FindAction = (id: string) => ActionRecord | undefined;

const PAGE = 1000;
const RETRY_AFTER_MS = 500;
const SINCE = `SELECT seq, event, action, seal FROM audit WHERE tenant = ? AND seq > ?
  ORDER BY seq LIMIT ${PAGE}`;

/** One tenant's audit log, followed from the moment that someone first listens. */
interface Tail {
  /** By the action that they follow, or under null if they follow all. */
  listeners: Map<string | null, Set<Listener>>;
  started: Promise<void>;
  seq: number | undefined;
  reading: boolean;
  behind: boolean;
}

/** Tells listeners of each audit entry, once and in order, whichever process wrote it. */
export class Feed {
  readonly #tails = new Map<string, Tail>();
  readonly #onCommit = new Set<() => void>();
  readonly #database: Database;
  #stopListening: (() => void) | undefined;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Whatever is committed after this resolves reaches the listener. */
  async follow(tenant: string, action: string | null, listener: Listener): Promise<() => void> {
    const tail = this.#tails.get(tenant) ?? this.#startTail(tenant);
    const listeners = tail.listeners.get(action) ?? new Set();
    tail.listeners.set(action, listeners.add(listener));
    const stop = () => {
      if (!listeners.delete(listener)) return;
      if (listeners.size === 0) tail.listeners.delete(action);
      if (tail.listeners.size === 0) this.#tails.delete(tenant);
      if (this.#tails.size === 0) this.close();
    };
    await tail.started.catch((error) => {
      stop();
      throw error;
    });
    return stop;
  }

  /** Calls back when any process may have committed, in any tenant. Returns how to stop. */
  onCommit(listener: () => void): () => void {
    const stop = this.#database.onChange(listener);
    this.#onCommit.add(listener);
    return () => {
      this.#onCommit.delete(listener);
      stop();
    };
  }

  /** This process's own commits need no query, unless another's came before them. */
  committed(tenant: string, entries: readonly Change[], find: FindAction): void {
    for (const listener of this.#onCommit) listener();
    const tail = this.#tails.get(tenant);
    if (!tail || !entries[0]) return;
    if (tail.seq === entries[0].seq - 1) deliver(tail, entries, find);
    else void this.#catchUp(tenant, tail);
  }

  close(): void {
    this.#tails.clear();
    this.#stopListening?.();
    this.#stopListening = undefined;
  }

  #startTail(tenant: string): Tail {
    this.#stopListening ??= this.#database.onChange((changed) => {
      for (const [name, tail] of this.#tails) {
        if (changed === undefined || changed === name) void this.#catchUp(name, tail);
      }
    });
    const started = readHead(this.#database, tenant).then((head) => {
      tail.seq = head.seq;
    });
    const tail: Tail = {
      listeners: new Map(),
      started,
      seq: undefined,
      reading: false,
      behind: false,
    };
    this.#tails.set(tenant, tail);
    return tail;
  }

  async #catchUp(tenant: string, tail: Tail): Promise<void> {
    tail.behind = true;
    if (tail.reading) return;
    tail.reading = true;
    try {
      await tail.started;
      while (tail.behind && this.#tails.get(tenant) === tail) {
        tail.behind = false;
        const changes = await this.#database.all<Change>(SINCE, [tenant, tail.seq ?? 0]);
        tail.behind ||= changes.length === PAGE;
        for (const change of changes) {
          const id = change.seq > (tail.seq ?? 0) && tail.listeners.has(null) && changedId(change);
          const changed = id ? await readAction(this.#database, tenant, id) : undefined;
          deliver(tail, [change], () => changed);
        }
      }
    } catch {
      if (this.#tails.get(tenant) !== tail) return;
      setTimeout(() => this.#catchUp(tenant, tail), RETRY_AFTER_MS).unref();
    } finally {
      tail.reading = false;
    }
  }
}

/** An entry without a seal is about an action, such as a look at it, and leaves it as it was. */
function changedId({ action, seal }: Change): string | null {
  return seal === null ? null : action;
}

function deliver(tail: Tail, changes: readonly Change[], find: FindAction): void {
  for (const change of changes) {
    if (change.seq <= (tail.seq ?? 0)) continue;
    tail.seq = change.seq;
    const id = tail.listeners.has(null) && changedId(change);
    const changed = id ? find(id) : undefined;
    for (const listener of tail.listeners.get(null) ?? []) listener(change, changed);
    if (change.action === null) continue;
    for (const listener of tail.listeners.get(change.action) ?? []) listener(change, changed);
  }
}
