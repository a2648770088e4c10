import { randomUUID } from "node:crypto";
import type { Action } from "../actions/action.ts";
import type { ResolvedPath } from "../actions/inputs.ts";
import { isOpen } from "../actions/state.ts";
import { snapshot } from "../json/snapshot.ts";
import type { Json } from "../json/value.ts";
import type { Api, Proposal } from "../operations/api.ts";
import { LEFT_TO_DEFAULT, withDefaults } from "./defaults.ts";
import { NoEffectError, type Outcome, outcomeOf } from "./outcome.ts";
import { hasCode, isTransient } from "./retry.ts";
import {
  claimAndRun,
  type Handler,
  type OwnClaim,
  ownClaim,
  type RunOptions,
  requireHandler,
  runClaimed,
  timingOf,
} from "./run.ts";
import { traced, type Waiting } from "./trace.ts";
import { waitMs } from "./wait.ts";

type Lookup<Args, Value> = (args: Args) => Value | undefined | Promise<Value | undefined>;

export interface GuardOptions<Args> extends Omit<RunOptions, "signal"> {
  /** The `wait` of calls that give none. */
  wait?: number | string | undefined;
  /** Looks facts up in the host's code. They win over a call's `facts` of the same name. */
  facts?: Lookup<Args, object> | undefined;
  /** Resolves the path arguments where the files are: on proposing, and again on claiming. */
  paths?: Lookup<Args, ResolvedPath[]> | undefined;
  /** The tool's JSON Schema. Its defaults are filled in before the call is judged. */
  schema?: object | undefined;
  /** More real paths that no argument may reach. */
  protect?: string[] | undefined;
}

type Context =
  | "run"
  | "conversation"
  | "user"
  | "request"
  | "toolsSeen"
  | "rationale"
  | "evidence"
  | "confidence"
  | "irreversible";

export interface CallOptions extends Pick<Proposal, Context | "urgency" | "keepFirstArgs"> {
  /** The idempotency key, such as the model's tool call id. Without one, every call is new. */
  key?: string | undefined;
  /** How long to wait for a decision, or for another claimant's result: seconds, or `30s`. */
  wait?: number | string | undefined;
  facts?: object | undefined;
  /** Ends the wait, leaving the action as it stands, and is passed on to a running handler. */
  signal?: AbortSignal | undefined;
}

export type Guarded<Args, Result> = (args: Args, call?: CallOptions) => Promise<Outcome<Result>>;

export type Guard = <Args, Result>(
  tool: string,
  handler: Handler<Args, Result>,
  options?: GuardOptions<Args>,
) => Guarded<Args, Result>;

/** As `Api.propose`, for an attempt that is never repeated. The grant may thus wait until it is read. */
export type ProposeOnce = (
  proposal: Proposal,
  key: string,
) => Promise<{ action: Action } | { claim: OwnClaim }>;

export function guardOver(api: Api, proposeOnce = proposeOnceOver(api)): Guard {
  const propose = proposerOver(api, proposeOnce);

  return <Args, Result>(
    tool: string,
    handler: Handler<Args, Result>,
    options: GuardOptions<Args> = {},
  ): Guarded<Args, Result> => {
    timingOf(options);
    requireHandler(handler, "handler");
    const asJudged: Handler<Args, Result> = (args, context) => {
      if (withDefaults(args as Json, options.schema) === args) return handler(args, context);
      throw new NoEffectError(LEFT_TO_DEFAULT);
    };

    const guarded = async (
      given: Args,
      call: CallOptions,
      waiting: Waiting,
    ): Promise<Outcome<Result>> => {
      const { key = randomUUID(), wait = options.wait, signal, ...context } = call;
      const deadline = performance.now() + waitMs(wait);
      // Copied before the first await, so that facts, paths and proposal describe one call.
      const copy = snapshot(given === undefined ? {} : given);
      const filled = withDefaults(copy, options.schema);
      const args = (filled === copy ? copy : snapshot(filled)) as Args;
      const found = await options.facts?.(args);
      const facts = found ? { ...context.facts, ...found } : context.facts;
      const paths = await options.paths?.(args);
      const { schema, protect } = options;
      signal?.throwIfAborted();

      const proposal = Object.assign(context, { tool, args, facts, paths, schema, protect });
      const attempt = randomUUID();
      const { reply, mayClaim } = await propose(proposal, key, attempt);
      const { heartbeat, reportFor, returned } = options;
      const running = { heartbeat, reportFor, returned, signal };
      if ("claim" in reply) return runClaimed(api, reply.claim, attempt, asJudged, running);
      const claim = async (approved: Action) => {
        const paths = await options.paths?.(approved.args as Args);
        return claimAndRun(api, approved.id, asJudged, { ...running, paths });
      };
      return follow(api, reply.action, mayClaim ? claim : undefined, { deadline, signal, waiting });
    };
    return (given, call = {}) => traced(tool, (waiting) => guarded(given, call, waiting));
  };
}

function proposeOnceOver(api: Api): ProposeOnce {
  return async (proposal, key) => {
    const { grant, ...action } = await api.propose(proposal, key);
    if (grant === undefined || proposal.claim === undefined) return { action };
    return { claim: ownClaim({ action, grant }) };
  };
}

/** Proposes with a claim if the credential may execute that tool. */
function proposerOver(api: Api, propose: ProposeOnce) {
  // Asked once, so that a key that only proposes leaves no refused claims in the audit log.
  let isExecutor: boolean | undefined;
  const othersTools = new Set<string>();

  return async (proposal: Proposal, key: string, attempt: string) => {
    isExecutor ??= (await api.whoami()).roles.includes("executor");
    const proposeWith = (claim?: string) => propose(Object.assign({}, proposal, { claim }), key);
    if (isExecutor && !othersTools.has(proposal.tool)) {
      try {
        return { reply: await proposeWith(attempt), mayClaim: true };
      } catch (error) {
        if (!hasCode(error, "forbidden")) throw error;
      }
    }
    const reply = await proposeWith(undefined);
    if (isExecutor) othersTools.add(proposal.tool);
    return { reply, mayClaim: false };
  };
}

/** Follows an action until it ends or the time is up, claiming it if it can. */
async function follow<Result>(
  api: Api,
  proposed: Action,
  claim: ((action: Action) => Promise<Outcome<Result>>) | undefined,
  {
    deadline,
    signal,
    waiting,
  }: { deadline: number; signal?: AbortSignal | undefined; waiting: Waiting },
): Promise<Outcome<Result>> {
  let action = proposed;
  while (isOpen(action.state) && !signal?.aborted) {
    if (action.state === "approved" && claim) {
      try {
        return await claim(action);
      } catch (error) {
        if (!hasCode(error, "wrong_state", "frozen")) throw error;
      }
      action = await api.get(action.id);
      // Still approved means frozen, and claiming again would only be refused again.
      if (action.state === "approved") break;
      continue;
    }
    const wait = (deadline - performance.now()) / 1000;
    if (wait <= 0) break;
    const until = action.state === "pending" && claim ? "decided" : "ended";
    const before = action.state;
    const since = performance.now();
    try {
      action = await api.get(action.id, { wait, until, signal });
    } catch (error) {
      // The proposal is stored, so the caller is better served by its id than by a fault.
      if (signal?.aborted || isTransient(error)) break;
      throw error;
    } finally {
      waiting.ms += performance.now() - since;
    }
    // A wait that ends with no change has run out, or the gate is closing.
    if (action.state === before) break;
  }
  return outcomeOf(action);
}
