import type { Api } from "../client/api.ts";
import type { Keyring } from "../grants/keyring.ts";
import { type Actor, type Channel, DEFAULT_TENANT, operator } from "../people/actor.ts";
import type { PersonalCredential } from "../people/credential.ts";
import type { Policy } from "../policy/policy.ts";
import { dropExpiredHolds } from "../store/actions.ts";
import type { Database } from "../store/database.ts";
import { readSetting } from "../store/settings.ts";
import { activate } from "./activate.ts";
import { apiFor } from "./api.ts";
import { auditOf, type CoreAudit } from "./audit.ts";
import type { Environment } from "./context.ts";
import { authenticate, issue } from "./directory-api.ts";
import { Engine } from "./engine.ts";
import { applyRetention } from "./privacy/retention.ts";
import type { Job, Upkeep } from "./upkeep.ts";
import { type ActionChange, watch } from "./watchers.ts";

const SWEEP_EVERY_MS = 1000;
const FIRST_RETENTION_MS = 60_000;
const RETENTION_EVERY_MS = 3_600_000;
const RETRY_WITHIN_MS = 60_000;
/** A clock that ran ahead unnoticed may be put right, and the holds are then in force again. */
const KEEP_ENDED_HOLDS_MS = 30 * 86_400_000;

/** An open gate as the server, the command line and the channels hold it. It is not public. */
export class Core extends Engine {
  readonly audit: CoreAudit = auditOf(this);
  readonly database: Database;
  readonly keyring: Keyring;
  readonly now: () => number;
  readonly upkeep: Upkeep;

  constructor(environment: Environment) {
    super(environment);
    this.database = environment.database;
    this.keyring = environment.keyring;
    this.now = environment.now;
    this.upkeep = environment.upkeep;
    this.#repeat("deadlines", () => this.#tidy(), SWEEP_EVERY_MS);
    this.#repeat("retention", () => this.#retain(), RETENTION_EVERY_MS, FIRST_RETENTION_MS);
    this.#repeat("holds", () => this.#dropEndedHolds(), RETENTION_EVERY_MS, FIRST_RETENTION_MS);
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

  /** `named` is the path by which its file was given. */
  applyPolicy(policy: Policy, channel: Channel, named?: string): Promise<void> {
    return activate(this, { policy, channel, named });
  }

  policy(): Promise<Policy> {
    return this.environment.policies.active();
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
  }
}
