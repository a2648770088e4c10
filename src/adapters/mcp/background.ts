import type { Action } from "../../actions/action.ts";
import { hasCode, pause } from "../../client/retry.ts";
import { messageOf } from "../../fault.ts";
import type { Api } from "../../operations/api.ts";
import type { PolicyViews } from "./catalog.ts";
import type { Front } from "./front.ts";
import type { Runner } from "./runner.ts";
import { within } from "./timeout.ts";

const ROUND_MS = 1000;
/** After this a slow call no longer holds up the next. */
const LONGEST_TURN_MS = 10_000;
/** Each refused claim is audited, so an action that cannot be had is tried ever less often. */
const LONGEST_DEFERRAL_MS = 30_000;

export interface BackgroundParts {
  api: Api;
  views: PolicyViews;
  front: Front;
  run: string;
  user: string | undefined;
  identity(): Promise<{ name: string }>;
  policyChanged(): void;
  notice(message: string): void;
}

/** What the proxy does when no client asks: it runs what was approved, and follows the policy. */
export class Background {
  readonly #parts: BackgroundParts;
  #deferred = new Map<string, { until: number; forMs: number }>();
  /** The servers that are working through their approved calls. A slow one holds up no other. */
  readonly #busy = new Map<Runner, Promise<void>>();
  #policy: string | undefined;
  #complaint: string | undefined;

  constructor(parts: BackgroundParts) {
    this.#parts = parts;
  }

  async until(signal: AbortSignal): Promise<void> {
    // The first pause lets a client say what it can do before the server is started.
    for (let first = true; !signal.aborted; first = false) {
      try {
        await this.#followPolicy();
        if (!first) await this.#runApproved(signal);
        if (this.#complaint) this.#parts.notice("The gate is back.");
        this.#complaint = undefined;
      } catch (error) {
        const complaint = `Nothing can run. ${messageOf(error)}`;
        if (complaint !== this.#complaint && !signal.aborted) this.#parts.notice(complaint);
        this.#complaint = complaint;
      }
      await pause(ROUND_MS, signal);
    }
    await Promise.all(this.#busy.values());
  }

  async #followPolicy(): Promise<void> {
    const policy = JSON.stringify([...(await this.#parts.views.read()).values()]);
    // A client that asked while the gate was down has no list at all.
    const changed = this.#complaint !== undefined || policy !== (this.#policy ?? policy);
    this.#policy = policy;
    if (changed) this.#parts.policyChanged();
  }

  async #runApproved(signal: AbortSignal): Promise<void> {
    const { api, run, user, front, identity } = this.#parts;
    const { name: agent } = await identity();
    const waiting: Action[] = [];
    for (let cursor: string | null | undefined; cursor !== null; ) {
      const page = await api.list({ state: "approved", agent, run, order: "oldest", cursor });
      // Another user's proxy may start the same command with another credential.
      waiting.push(...page.items.filter((action) => action.user === user));
      cursor = page.next;
    }
    const ids = new Set(waiting.map(({ id }) => id));
    this.#deferred = new Map([...this.#deferred].filter(([id]) => ids.has(id)));
    const queues = new Map<Runner, Action[]>();
    for (const action of waiting.filter(({ id }) => !this.#isDeferred(id))) {
      try {
        const { runner } = front.guardOf(action.tool);
        if (!this.#busy.has(runner)) queues.set(runner, [...(queues.get(runner) ?? []), action]);
      } catch (error) {
        this.#defer(action, error);
      }
    }
    for (const [runner, queue] of queues) {
      const working = this.#runInTurn(runner, queue, signal);
      this.#busy.set(
        runner,
        working.finally(() => this.#busy.delete(runner)),
      );
    }
  }

  #isDeferred(id: string): boolean {
    return (this.#deferred.get(id)?.until ?? 0) > performance.now();
  }

  async #runInTurn(runner: Runner, waiting: Action[], signal: AbortSignal): Promise<void> {
    // In the order in which they were proposed, since one may build on another.
    for (const action of waiting) {
      if (signal.aborted) return;
      if (runner.running(action.id)) continue;
      const run = runner.claim(action).catch((error) => this.#defer(action, error));
      await within(LONGEST_TURN_MS, run, signal);
    }
  }

  #defer({ id }: Action, error: unknown): void {
    const earlier = this.#deferred.get(id)?.forMs;
    const forMs = Math.min(earlier ? earlier * 2 : ROUND_MS, LONGEST_DEFERRAL_MS);
    this.#deferred.set(id, { forMs, until: performance.now() + forMs });
    if (earlier || hasCode(error, "wrong_state", "frozen")) return;
    this.#parts.notice(`${id} is approved but cannot run yet. ${messageOf(error)}`);
  }
}
