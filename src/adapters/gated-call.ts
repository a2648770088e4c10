import { createHash, randomUUID } from "node:crypto";
import type { Action } from "../actions/action.ts";
import { isHarmless } from "../actions/harmless.ts";
import { isWaiting } from "../actions/state.ts";
import type { Client } from "../client/client.ts";
import { withDefaults } from "../client/defaults.ts";
import type { CallOptions } from "../client/guard.ts";
import { type Outcome, outcomeOf } from "../client/outcome.ts";
import { hasCode } from "../client/retry.ts";
import type { Handler } from "../client/run.ts";
import { tracePause } from "../client/trace.ts";
import { waitMs } from "../client/wait.ts";
import { messageOf } from "../fault.ts";
import { canonical } from "../json/canonical.ts";
import { escapeHidden } from "../json/quote.ts";
import { snapshot } from "../json/snapshot.ts";
import { isJsonObject, type Json } from "../json/value.ts";
import { viewOf } from "../operations/tool-view.ts";
import { running } from "./current-call.ts";
import { type Notice, noticeOf, unavailable } from "./notice.ts";
import { judged } from "./parsed-input.ts";
import { resolvedHere } from "./real-paths.ts";
import { type Heard, toldOf, withRequest } from "./told.ts";

/** How long a call waits for the result of an executor, or of a process that won the claim. */
const OTHER_CLAIMANT = "30s";

export interface ToolCall<Context = unknown> {
  tool: string;
  args: unknown;
  /** The framework's own context for this run. */
  context: Context;
}

type PerCall<Value, Context> =
  Value | ((call: ToolCall<Context>) => Value | undefined | Promise<Value | undefined>) | undefined;

export interface AdapterOptions<Context = unknown> {
  /** The conversation's id. It scopes call ids, so a resume must give the same one. */
  run?: PerCall<string, Context>;
  /** The person whom the agent acts for. */
  user?: PerCall<string, Context>;
  /** What the user said, if your code files other text under their role. Default: their messages. */
  request?: PerCall<string | readonly string[], Context>;
  /** Looks a call's facts up in the host's code. */
  facts?: PerCall<Record<string, unknown>, Context>;
  /** How long to wait for a decision before pausing: seconds, or `30s`. The default is not to. */
  wait?: number | string | undefined;
  /** Hears of a tool that threw, a lost report or a gate that is down. Default: stderr. */
  onError?: ((error: unknown, call: ToolCall<Context>) => void) | undefined;
}

export interface FrameworkCall<Context> extends ToolCall<Context> {
  /** The model's id for the call. */
  id: string;
  /** Tells the call from others under that id. */
  turn?: string | undefined;
  /** The arguments before the tool's schema, which may make other `args` of them each time. */
  sent?: unknown;
  /** The framework's id for the conversation, if it has one. */
  thread?: string | undefined;
  /** What the model had read when it made the call. */
  history: readonly Heard[];
  /** Tells its conversation from others. It is asked for only if there is no run. */
  conversation(): string | undefined | Promise<string>;
  /** Takes the tool's own value out of what the handler gives. */
  returned?(result: unknown): unknown;
  schema?: object | undefined;
  signal?: AbortSignal | undefined;
}

export type Ending<Result> =
  { result: Result; id?: string } | { notice: Notice<Result>; pending?: Action | undefined };

/**
 * What the three frameworks share. Their pauses only suspend and wake: whether a call runs is read
 * from the gate's record each time, and never from a history, a saved state or a resume value.
 */
export class GatedCalls<Context> {
  readonly #client: Client;
  readonly #options: AdapterOptions<Context>;

  constructor(client: Client, options: AdapterOptions<Context>) {
    waitMs(options.wait);
    this.#client = client;
    this.#options = options;
  }

  /** Proposes the call, or finds it again, without running it. */
  async look(call: FrameworkCall<Context>, wait?: number | string): Promise<Action> {
    const { key, paths, ...context } = await this.#describe(call);
    const { tool, schema, signal } = call;
    const proposal = { ...context, tool, schema, paths: paths(context.args) };
    const action = await withFirstArgs((more) =>
      this.#client.propose({ ...proposal, ...more }, key),
    );
    if (action.state !== "pending" || waitMs(wait) === 0) return action;
    return this.#client.get(action.id, { wait, signal });
  }

  /** An action that a conversation names, if the gate has it for that tool. */
  async named(id: string, tool: string, wait?: number): Promise<Action | undefined> {
    const action = await this.#client.get(id, { wait }).catch((error) => {
      if (!hasCode(error, "not_found", "invalid_request")) throw error;
    });
    return action?.tool === tool ? action : undefined;
  }

  /** Ends a call that the framework will never run, so that no executor runs it either. */
  async withdraw(call: FrameworkCall<Context>, reason: string): Promise<void> {
    try {
      const { id, state } = await this.look({ ...call, signal: undefined });
      if (isWaiting(state)) await this.#client.cancel(id, { reason });
    } catch (error) {
      if (!hasCode(error, "wrong_state")) this.#complain(error, call);
    }
  }

  /** A fault is no reason to pause: `run` meets it again, runs nothing and tells the model. */
  mustPause(call: FrameworkCall<Context>): Promise<boolean> {
    const startTime = Date.now();
    return this.look(call, this.#options.wait).then(
      (action) => {
        if (action.state === "pending") tracePause(action, startTime);
        return action.state === "pending";
      },
      () => false,
    );
  }

  /** Runs the handler if the gate grants the call now. Nothing is thrown at the model. */
  async run<Result>(
    call: FrameworkCall<Context>,
    handler: Handler<Json, Result>,
    wait?: number | string,
  ): Promise<Ending<Result>> {
    let ranHere = false;
    let outcome: Outcome<Result>;
    try {
      const { args, paths, ...described } = await this.#describe(call);
      const guarded = this.#client.guard<Json, Result>(
        call.tool,
        (stored, context) => {
          ranHere = true;
          return running.run(context, handler, stored, context);
        },
        { paths, schema: call.schema, returned: call.returned },
      );
      const options = { ...described, wait, signal: call.signal };
      const attempt = (more?: CallOptions) =>
        withFirstArgs((first) => guarded(args, { ...options, ...more, ...first }));
      outcome = await attempt();
      if (outcome.state === "approved" || outcome.state === "running") {
        outcome = await attempt({ wait: OTHER_CLAIMANT });
      }
      if (!ranHere && isSpentRead(outcome)) {
        outcome = await attempt({ key: randomUUID() });
      }
    } catch (error) {
      if (call.signal?.aborted) await this.#abandon(call);
      call.signal?.throwIfAborted();
      this.#complain(error, call);
      return { notice: unavailable(error) };
    }
    if (outcome.state === "unknown" && "error" in outcome) this.#complain(outcome.error, call);
    if (outcome.reportError) this.#complain(outcome.reportError, call);
    return endingOf(outcome, ranHere);
  }

  /** A person's approval outlasts an aborted run, which can be resumed. A rule's does not. */
  async #abandon(call: FrameworkCall<Context>): Promise<void> {
    const action = await this.look({ ...call, signal: undefined }).catch(() => undefined);
    if (action?.state !== "approved" || action.quorum > 0) return;
    await this.withdraw(call, "The run was aborted before the call started.");
  }

  async #describe(call: FrameworkCall<Context>) {
    const args = withDefaults(judged(call.args), call.schema);
    const asked = { tool: call.tool, args: structuredClone(args), context: call.context };
    const read = <Value extends string | readonly string[] | Record<string, unknown>>(
      option: PerCall<Value, Context>,
    ) => (typeof option === "function" ? option(asked) : option);
    const run = (await read(this.#options.run)) ?? call.thread;
    const user = await read(this.#options.user);
    const request = await read(this.#options.request);
    const history = request === undefined ? call.history : withRequest(call.history, request);
    // A run made up here would give each conversation a fresh per-run budget.
    const conversation = run === undefined ? await call.conversation() : undefined;
    const found = await read(this.#options.facts);
    const facts = found && snapshot(found);
    const view = viewOf(await this.#client.tools(), call.tool);
    const sent = call.sent === undefined ? args : judged(call.sent);
    // Some providers number their calls afresh in each turn, so an id alone is not one call.
    const turn = call.turn === undefined ? [] : [call.turn, user ?? null];
    const scope = [call.thread ?? null, run ?? null];
    const identity = canonical([...scope, call.id, call.tool, sent, ...turn]);
    return {
      key: createHash("sha256").update(identity).digest("base64url"),
      paths: (stored: Json) => resolvedHere(view, { args: stored, facts }, process.cwd()),
      facts: isJsonObject(facts) ? facts : undefined,
      ...{ args, run, user, conversation },
      ...toldOf(history),
    };
  }

  #complain(error: unknown, { tool, args, context }: ToolCall<Context>): void {
    if (this.#options.onError) this.#options.onError(error, { tool, args, context });
    else console.error(escapeHidden(`askfirst: ${tool}: ${messageOf(error)}`));
  }
}

/** A key covers what the model sent, so other arguments under it come from a default such as "now". */
function withFirstArgs<Reply>(send: (more?: { keepFirstArgs: true }) => Promise<Reply>) {
  return send().catch((error) => {
    if (!hasCode(error, "idempotency_conflict")) throw error;
    return send({ keepFirstArgs: true });
  });
}

/** What the model is to read of an action that does not run here and now. */
export function endingSoFar<Result>(action: Action): Ending<Result> {
  return endingOf(outcomeOf<Result>(action), false);
}

/** The gate keeps no result of a plain read, so a replayed turn has to read again. */
function isSpentRead({ state, quorum, class: name, risk }: Outcome): boolean {
  const plain = name === "read" && quorum === 0 && isHarmless({ risk });
  return plain && (state === "succeeded" || state === "failed");
}

function endingOf<Result>(outcome: Outcome<Result>, ranHere: boolean): Ending<Result> {
  const notice = noticeOf<Result>(outcome);
  if (outcome.state === "succeeded") {
    const { result } = outcome;
    if (!ranHere && result === undefined) return { notice };
    return outcome.originalArgs === undefined
      ? { result, id: outcome.id }
      : { notice: { ...notice, result } };
  }
  if (outcome.state === "failed") {
    const error = outcome.error ?? (isJsonObject(outcome.result) ? outcome.result.error : null);
    if (error) notice.error = messageOf(error);
  }
  return { notice, pending: outcome.state === "pending" ? outcome : undefined };
}
