import type { Action } from "../actions/action.ts";
import type { ResolvedPath } from "../actions/inputs.ts";
import { AskfirstError, messageOf } from "../fault.ts";
import { escapeHidden } from "../json/quote.ts";
import type { Api } from "../operations/api.ts";
import { type ConnectOptions, connect } from "./connect.ts";
import type { Outcome } from "./outcome.ts";
import { hasCode, pause, retryAfterOf } from "./retry.ts";
import {
  claimAndRun,
  type HandlerContext,
  type RunOptions,
  requireHandler,
  timingOf,
} from "./run.ts";
import { timerMs } from "./wait.ts";

/** Each refused claim is audited, so an action that cannot be had is tried ever less often. */
const LONGEST_DEFERRAL_MS = 30_000;

/** Written as a method, so that each handler may declare its own tool's type of arguments. */
type ToolHandler = { run(args: unknown, context: HandlerContext): unknown }["run"];

export type ExecutorOptions = ({ client: Api } | ConnectOptions) &
  Omit<RunOptions, "signal"> & {
    /** By tool name. Only these tools' actions are claimed. */
    handlers: Record<string, ToolHandler>;
    /** How many handlers run at once. Default 4. */
    concurrency?: number | undefined;
    /** The time between looks for work when there is none. Default 1 s. */
    poll?: number | string | undefined;
    /** Resolves an action's path arguments on this machine, just before the claim. */
    paths?: ((action: Action) => ResolvedPath[] | Promise<ResolvedPath[]>) | undefined;
    /** Does what `stop` does. */
    signal?: AbortSignal | undefined;
    onOutcome?: ((outcome: Outcome) => void) | undefined;
    /** Hears of a handler that threw, a lost report or a gate that is down. Default: stderr. */
    onError?: ((error: unknown, action?: Action) => void) | undefined;
  };

export interface Executor {
  /** Claims nothing more, and resolves when the running handlers have finished and reported. */
  stop(): Promise<void>;
  /** Resolves once it has stopped. Rejects if the key is revoked or is no executor's. */
  done: Promise<void>;
}

/**
 * Claims and runs approved actions, oldest first, until it is stopped.
 *
 * @example
 * const executor = runExecutor({ url, key, handlers: { issue_refund: payments.refund } });
 * process.once("SIGTERM", executor.stop);
 * await executor.done;
 */
export function runExecutor(options: ExecutorOptions): Executor {
  const worker = new Worker(options);
  const done = worker.until(() => worker.passes());
  return {
    done,
    stop() {
      worker.stop();
      return done;
    },
  };
}

/** Runs what is approved now and returns the outcomes. Throws if the gate cannot be reached. */
export async function runExecutorOnce(options: ExecutorOptions): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const onOutcome = (outcome: Outcome) => {
    outcomes.push(outcome);
    options.onOutcome?.(outcome);
  };
  const worker = new Worker({ ...options, onOutcome });
  await worker.until(() => worker.pass());
  return outcomes;
}

class Worker {
  readonly #options: ExecutorOptions;
  readonly #api: Api;
  readonly #handlers: Map<string, ToolHandler>;
  readonly #concurrency: number;
  readonly #pollMs: number;
  readonly #stopping = new AbortController();
  readonly #running = new Map<string, Promise<void>>();
  readonly #deferred = new Map<string, { until: number; forMs: number }>();
  #slotFreed = () => {};
  #roleChecked = false;

  constructor(options: ExecutorOptions) {
    timingOf(options);
    this.#options = options;
    this.#api = "client" in options ? options.client : connect(options);
    this.#handlers = new Map(Object.entries(options.handlers));
    this.#concurrency = options.concurrency ?? 4;
    this.#pollMs = timerMs(options.poll ?? 1, "poll");
    for (const [tool, handler] of this.#handlers) requireHandler(handler, `handlers.${tool}`);
    if (this.#handlers.size === 0) {
      throw new AskfirstError("invalid_request", "handlers: name at least one tool");
    }
    if (!Number.isInteger(this.#concurrency) || this.#concurrency < 1) {
      throw new AskfirstError("invalid_request", "concurrency: give a whole number, 1 or more");
    }
  }

  readonly stop = () => this.#stopping.abort();

  /** Does `work`, and then waits for every handler that it started. */
  async until(work: () => Promise<unknown>): Promise<void> {
    const { signal } = this.#options;
    if (signal?.aborted) return;
    signal?.addEventListener("abort", this.stop);
    try {
      await work();
    } finally {
      signal?.removeEventListener("abort", this.stop);
      await Promise.all(this.#running.values());
    }
  }

  async passes(): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      try {
        if ((await this.pass()) === 0) await pause(this.#pollMs, signal);
      } catch (error) {
        if (hasCode(error, "unauthorized", "forbidden", "invalid_request")) throw error;
        this.#complain(error);
        await pause(this.#pollMs + retryAfterOf(error), signal);
      }
    }
  }

  /** Reads every page, so that actions which cannot be claimed hide none behind them. */
  async pass(): Promise<number> {
    await this.#checkRole();
    const tools = [...this.#handlers.keys()];
    const gone = new Set(this.#deferred.keys());
    let started = 0;
    let cursor: string | undefined;
    do {
      const page = await this.#api.list({ state: "approved", tools, order: "oldest", cursor });
      for (const action of page.items) {
        gone.delete(action.id);
        if (!this.#isDue(action.id)) continue;
        await this.#freeSlot();
        if (this.#stopping.signal.aborted) return started;
        this.#start(action);
        started++;
      }
      cursor = page.next ?? undefined;
    } while (cursor);
    for (const id of gone) this.#deferred.delete(id);
    return started;
  }

  async #checkRole(): Promise<void> {
    this.#roleChecked ||= (await this.#api.whoami()).roles.includes("executor");
    if (!this.#roleChecked) {
      throw new AskfirstError("forbidden", "An executor needs a key with the executor role.");
    }
  }

  #isDue(id: string): boolean {
    return !this.#running.has(id) && (this.#deferred.get(id)?.until ?? 0) <= performance.now();
  }

  async #freeSlot(): Promise<void> {
    if (this.#running.size < this.#concurrency) return;
    await new Promise<void>((resolve) => {
      this.#slotFreed = resolve;
    });
  }

  #start(action: Action): void {
    const run = this.#run(action)
      .catch((error) => {
        const earlier = this.#deferred.get(action.id)?.forMs;
        const forMs = Math.min(earlier ? earlier * 2 : this.#pollMs, LONGEST_DEFERRAL_MS);
        this.#deferred.set(action.id, { forMs, until: performance.now() + forMs });
        if (!hasCode(error, "wrong_state", "frozen")) this.#complain(error, action);
      })
      .finally(() => {
        this.#running.delete(action.id);
        this.#slotFreed();
      });
    this.#running.set(action.id, run);
  }

  async #run(action: Action): Promise<void> {
    const handler = this.#handlers.get(action.tool);
    if (!handler) throw new AskfirstError("internal", "The gate listed another tool's action.");
    const { heartbeat, reportFor, onOutcome } = this.#options;
    const options = { heartbeat, reportFor, paths: await this.#options.paths?.(action) };
    const outcome = await claimAndRun(this.#api, action.id, handler, options);
    if ("error" in outcome) this.#complain(outcome.error, action);
    if ("reportError" in outcome) this.#complain(outcome.reportError, action);
    onOutcome?.(outcome);
  }

  #complain(error: unknown, action?: Action): void {
    (this.#options.onError ?? printError)(error, action);
  }
}

function printError(error: unknown, action?: Action): void {
  const about = action ? `${action.tool} ${action.id}: ` : "";
  console.error(escapeHidden(`askfirst executor: ${about}${messageOf(error)}`));
}
