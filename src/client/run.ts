import { randomUUID } from "node:crypto";
import type { Action } from "../actions/action.ts";
import { isHarmless } from "../actions/harmless.ts";
import type { ReportInput, ResolvedPath } from "../actions/inputs.ts";
import { AskfirstError } from "../fault.ts";
import { snapshot } from "../json/snapshot.ts";
import type { Json } from "../json/value.ts";
import type { Api, Claimed } from "../operations/api.ts";
import { NoEffectError, type Outcome, outcomeOf } from "./outcome.ts";
import { Overdue } from "./overdue.ts";
import { asText, sendReport } from "./report.ts";
import { hasCode, isTransient, retrying } from "./retry.ts";
import { timerMs, waitMs } from "./wait.ts";

export interface HandlerContext {
  /** The action's id. Pass it to a service that takes an idempotency key. */
  idempotencyKey: string;
  /** Aborts when a person presses Stop, or when the caller's own signal aborts. */
  signal: AbortSignal;
  /** The signed grant, for a service that checks it with `verifyGrant`. */
  grant: string;
  action: Action;
}

/** Runs one tool. `args` are the stored arguments, which a reviewer may have edited. */
export type Handler<Args, Result> = (
  args: Args,
  context: HandlerContext,
) => Result | Promise<Result>;

export interface RunOptions {
  signal?: AbortSignal | undefined;
  /** The time between heartbeats, and so the longest that Stop takes to arrive. Default 1 s. */
  heartbeat?: number | string | undefined;
  /** How long to keep trying to report the outcome. Default 30 s. */
  reportFor?: number | string | undefined;
  /** Takes what the policy's `returns` describes out of a result that wraps it. */
  returned?(result: unknown): unknown;
}

/** Milliseconds. Read before any claim, so that a mistyped option cannot strand an action. */
export function timingOf(options: RunOptions): { heartbeat: number; reportFor: number } {
  return {
    heartbeat: timerMs(options.heartbeat ?? 1, "heartbeat"),
    reportFor: waitMs(options.reportFor ?? 30, "reportFor"),
  };
}

/** Found only after the claim, a missing handler would leave an action `unknown` that never ran. */
export function requireHandler(handler: unknown, name: string): void {
  if (typeof handler !== "function") {
    throw new AskfirstError("invalid_request", `${name}: must be a function`);
  }
}

/**
 * Claims an approved action, runs the handler once and reports. Throws only if the claim fails
 * (`wrong_state`, `frozen`, `unreachable` and so on), and then the handler has not run.
 */
export async function claimAndRun<Args, Result>(
  api: Api,
  id: string,
  handler: Handler<Args, Result>,
  options: RunOptions & { paths?: ResolvedPath[] | undefined } = {},
): Promise<Outcome<Result>> {
  timingOf(options);
  const attempt = randomUUID();
  const claimed = await api.claim(id, { attempt, paths: options.paths });
  return runClaimed(api, ownClaim(claimed), attempt, handler, options);
}

/** A claim as its handler needs it. The rest is costly to make, and most handlers never read it. */
export interface OwnClaim {
  id: string;
  args: Json;
  view(): Action;
  grant(): string;
}

export function ownClaim({ action, grant }: Claimed): OwnClaim {
  return { id: action.id, args: action.args, view: () => action, grant: () => grant };
}

/** Runs the handler once for a claim already made, sends heartbeats meanwhile, and reports. */
export async function runClaimed<Args, Result>(
  api: Api,
  claim: OwnClaim,
  attempt: string,
  handler: Handler<Args, Result>,
  options: RunOptions = {},
): Promise<Outcome<Result>> {
  const { id } = claim;
  let viewed: Action | undefined;
  const action = () => (viewed ??= claim.view());
  const timing = timingOf(options);
  const controller = new AbortController();
  const forwardAbort = () => controller.abort(options.signal?.reason);
  options.signal?.addEventListener("abort", forwardAbort);
  const endHeartbeats = startHeartbeats(api, id, attempt, timing.heartbeat, controller);

  let report: ReportInput;
  let local: { result: Result } | { error: unknown };
  try {
    if (options.signal?.aborted) throw new NoEffectError("It was aborted before it started.");
    const context: HandlerContext = {
      idempotencyKey: id,
      get action() {
        return action();
      },
      get signal() {
        return controller.signal;
      },
      get grant() {
        return claim.grant();
      },
    };
    local = { result: await handler(claim.args as Args, context) };
    report = { attempt, ...successOf(local.result, options) };
  } catch (error) {
    local = { error };
    report = { attempt, ...failureOf(error, action()) };
  } finally {
    endHeartbeats();
    options.signal?.removeEventListener("abort", forwardAbort);
  }

  const ended = await deliver(api, id, report, timing.reportFor).catch(
    // Throwing here would invite the caller to try again what has already happened.
    (reportError: unknown) => ({ ...unreported(action(), report), reportError }),
  );
  if ("error" in local && local.error instanceof Overdue && report.outcome === "unknown") {
    local.error.work
      .then(
        (result) => successOf(result, options),
        (error) => failureOf(error, action()),
      )
      .then((late) => deliver(api, id, { attempt, ...late }, timing.reportFor))
      // The action then stays `unknown`, which a person resolves.
      .catch(() => {});
  }
  return { ...outcomeOf<Result>(ended), ...local } as Outcome<Result>;
}

function startHeartbeats(
  api: Api,
  id: string,
  attempt: string,
  everyMs: number,
  controller: AbortController,
): () => void {
  let ended = false;
  const timer = setTimeout(async () => {
    // A gate that is briefly down is no reason to break off an effect half way.
    const stop = await api.heartbeat(id, { attempt }).then(
      (pulse) => pulse.stop,
      (error) => hasCode(error, "unauthorized", "forbidden", "not_found", "not_claimant"),
    );
    if (ended) return;
    if (stop) controller.abort(new DOMException("The gate stopped this action.", "AbortError"));
    timer.refresh();
  }, everyMs);
  return () => {
    ended = true;
    clearTimeout(timer);
  };
}

function successOf(given: unknown, { returned }: RunOptions): Omit<ReportInput, "attempt"> {
  const result = sendable(() => given);
  const isPlain = !returned && (result !== undefined || given === undefined);
  if (isPlain) return { outcome: "succeeded", result };
  const own = () => (returned ? returned(given) : given);
  return { outcome: "succeeded", result, returned: sendable(own) ?? asText(own) };
}

/** Other errors' messages stay here: they may quote a credential that the agent must not see. */
function failureOf(error: unknown, action: Action): Omit<ReportInput, "attempt"> {
  if (error instanceof NoEffectError) {
    return { outcome: "failed", result: sendable(() => ({ error: error.message })) };
  }
  return { outcome: isHarmless(action) ? "failed" : "unknown" };
}

function sendable(read: () => unknown): ReportInput["result"] {
  try {
    const result = read();
    return result === undefined ? undefined : snapshot(result);
  } catch {
    return undefined;
  }
}

function deliver(api: Api, id: string, report: ReportInput, forMs: number): Promise<Action> {
  return retrying(() => sendReport(api, id, report), {
    forMs,
    when: (error) => isTransient(error) || hasCode(error, "store_full"),
  });
}

const unreportedWords = {
  succeeded: "The action was carried out.",
  failed: "The action failed and had no effect.",
  unknown: "The action started, and it is not known whether it took effect.",
};

function unreported(action: Action, { outcome, result }: ReportInput): Action {
  const userMessage = unreportedWords[outcome];
  const message = `${userMessage} The gate could not record this. Do not send the call again.`;
  // The claim's arguments hold the secrets, which an outcome never shows.
  return { ...action, args: null, state: outcome, result, message, userMessage };
}
