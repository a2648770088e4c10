import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { ChainHead } from "../audit/entry.ts";
import { AskfirstError } from "../fault.ts";
import { IN_MEMORY, sqliteFile } from "../files/data-folder.ts";
import { HeadFiles, type SeenHead } from "../files/heads.ts";
import { quote } from "../json/quote.ts";
import { readHeads } from "../store/audit-log.ts";
import { type Database, SQLITE_PLACE, type Transaction } from "../store/database.ts";
import type { StoreDraft } from "../store/draft.ts";
import { readSetting } from "../store/settings.ts";
import type { Upkeep } from "./upkeep.ts";

const ENTRY = "SELECT hash FROM audit WHERE tenant = ? AND seq = ?";

/** The store lacks commits that were acknowledged, so an approval in it may have been spent. */
export class WentBack extends AskfirstError {
  constructor({ tenant, seq }: SeenHead) {
    super(
      "store_unavailable",
      `The store has lost commits: the log of tenant ${quote(tenant)} had reached entry ${seq}, which is gone. If it is the right store, run "askfirst restore --in-place".`,
    );
  }
}

/** A deleted file must not start an empty store, with no holds and no budget spent. */
export function refuseIfStoreIsGone(data: string): void {
  if (data === IN_MEMORY || existsSync(sqliteFile(data))) return;
  const files = new HeadFiles(data, SQLITE_PLACE);
  if (files.read().length === 0 || existsSync(sqliteFile(data))) return;
  const message = `The store ${resolve(sqliteFile(data))} is missing. Put it back or run "askfirst restore" with a backup. To start an empty one, delete ${files.folder}.`;
  throw new AskfirstError("store_unavailable", message);
}

/** Makes the data folder take the store as it now stands, after a restore or a move. */
export async function adoptHeads(data: string, database: Database): Promise<void> {
  const files = new HeadFiles(data, database.place);
  const restoredAt = (await readSetting(database, "restoredAt")) ?? 0;
  files.forget();
  for (const head of await readHeads(database)) files.write({ ...head, restoredAt });
}

/** Holds the store to what this process, and others with its data folder, have committed. */
export class Continuity {
  readonly #seen = new Map<string, SeenHead>();
  readonly #database: Database;
  readonly #files: HeadFiles | undefined;
  readonly #upkeep: Upkeep;

  constructor(database: Database, data: string, upkeep: Upkeep) {
    this.#database = database;
    this.#files = data === IN_MEMORY ? undefined : new HeadFiles(data, database.place);
    this.#upkeep = upkeep;
  }

  /** Throws if the store is older than the data folder knows it to be. */
  async start(): Promise<void> {
    for (const seen of this.#files?.read() ?? []) this.#seen.set(seen.tenant, seen);
    const { heads, restoredAt, passed } = await this.#compare();
    for (const seen of passed) {
      const [entry] = await this.#database.all(ENTRY, [seen.tenant, seen.seq]);
      if (entry && entry.hash !== seen.hash) throw new WentBack(seen);
    }
    for (const [tenant, head] of heads) {
      if (this.#seen.get(tenant)?.hash !== head.hash) this.learn(tenant, head, restoredAt);
    }
  }

  /** A quick look, by the heads alone. */
  async check(): Promise<void> {
    await this.#compare();
  }

  /** Names the row that `require` reads if another process has written since this one. */
  peekAhead(tx: Transaction, tenant: string): void {
    const seen = this.#seen.get(tenant);
    if (seen) tx.peek(ENTRY, [tenant, seen.seq]);
  }

  /** Call under the tenant's lock, once its head is loaded. */
  require(tenant: string, draft: StoreDraft): void {
    const seen = this.#seen.get(tenant);
    if (!seen || !hasPassed(draft.head, draft.setting("restoredAt") ?? 0, seen)) return;
    const [entry] = draft.tx.peek(ENTRY, [tenant, seen.seq]);
    if (entry && entry.hash !== seen.hash) throw new WentBack(seen);
  }

  /** Only for a head that is durable. */
  learn(tenant: string, { seq, hash }: ChainHead, restoredAt: number): void {
    const seen = { tenant, seq, hash, restoredAt };
    this.#seen.set(tenant, seen);
    try {
      this.#files?.write(seen);
      this.#upkeep.succeeded("heads");
    } catch (error) {
      this.#upkeep.failed("heads", error);
    }
  }

  async #compare() {
    // Taken before the store is read, so that no commit in between looks like a loss.
    const known = [...this.#seen.values()];
    const restoredAt = (await readSetting(this.#database, "restoredAt")) ?? 0;
    const heads = new Map((await readHeads(this.#database)).map((head) => [head.tenant, head]));
    const passed = known.filter((seen) => hasPassed(heads.get(seen.tenant), restoredAt, seen));
    return { heads, restoredAt, passed };
  }
}

/** Whether the log has grown past `seen`, so that only its entry can tell. Throws if it is short. */
function hasPassed(head: ChainHead | undefined, restoredAt: number, seen: SeenHead): boolean {
  if (restoredAt > seen.restoredAt || head?.hash === seen.hash) return false;
  if (head && head.seq > seen.seq && restoredAt === seen.restoredAt) return true;
  throw new WentBack(seen);
}
