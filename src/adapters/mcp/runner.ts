import { randomUUID } from "node:crypto";
import { ProtocolError, type RequestOptions } from "@modelcontextprotocol/client";
import type { Action } from "../../actions/action.ts";
import { isHarmless } from "../../actions/harmless.ts";
import type { ResolvedPath } from "../../actions/inputs.ts";
import { LEFT_TO_DEFAULT, withDefaults } from "../../client/defaults.ts";
import { NoEffectError } from "../../client/outcome.ts";
import { type HandlerContext, ownClaim, runClaimed } from "../../client/run.ts";
import { messageOf } from "../../fault.ts";
import type { Json, JsonObject } from "../../json/value.ts";
import type { Api, Claimed } from "../../operations/api.ts";
import { childOf } from "../../policy/field.ts";
import { isResourceRead } from "../../policy/resources/name.ts";
import { returnedIn } from "../content.ts";
import { type Catalog, defaultsOf, noSuchTool } from "./catalog.ts";
import { numberOrDigits, readNumbers, toStored } from "./numbers.ts";
import { paramHeaders } from "./param-headers.ts";
import { requireClearPaths, resolvedPaths } from "./paths.ts";
import { ableTo, type Questions, untilComplete } from "./questions.ts";
import type { CallState } from "./replies.ts";
import { resourceRequest, resourceView } from "./resource-args.ts";
import { ownNameOf, type Upstream } from "./upstream.ts";
import { wasTurnedAway } from "./upstream-transport.ts";

const MOST_KEPT = 32;

/**
 * These come before a tool does its work: an unknown method, a demand to sign in, headers that do
 * not match, a capability that the client lacks, and an unknown protocol version.
 */
const REFUSALS = [-32601, -32042, -32020, -32021, -32022];

/** What a waiting client adds to a run. */
export interface Relay extends Pick<RequestOptions, "onprogress" | "signal"> {
  meta?: JsonObject | undefined;
  /** The client's capabilities. */
  able?: JsonObject | undefined;
  /** Keeps what this client has read apart from the others. */
  conversation?: string | undefined;
  /** What the server has already given for this read, as part of another. */
  answered?: JsonObject | undefined;
}

export interface RunnerParts {
  api: Api;
  upstream: Upstream;
  catalog: Catalog;
  questions: Questions;
  cleanErrors: boolean;
  /** Rejects if what the reviewer was shown is no longer so. */
  requireCurrent(action: Action): Promise<void>;
  notice(message: string): void;
}

/** Sends claimed actions to the server, each once, and reports how they ended. */
export class Runner {
  readonly #parts: RunnerParts;
  readonly #running = new Map<string, Promise<CallState>>();
  /** The latest answers, for a retry. The gate keeps no error, and no very large result. */
  readonly #kept = new Map<string, Omit<CallState, "action">>();
  #policySeen: string | undefined;

  constructor(parts: RunnerParts) {
    this.#parts = parts;
  }

  running(id: string): Promise<CallState> | undefined {
    return this.#running.get(id);
  }

  callState(action: Action): CallState {
    return { ...this.#kept.get(action.id), action };
  }

  async idle(): Promise<void> {
    while (this.#running.size > 0) await Promise.allSettled(this.#running.values());
  }

  /** Runs what was claimed along with its proposal. `paths` are those that the gate judged. */
  granted(claim: Claimed & { attempt: string }, paths: ResolvedPath[], relay: Relay) {
    return this.#track(claim.action.id, this.#run(claim, paths, relay));
  }

  /** Claims and runs an approved action. Rejects only if it has not run. */
  claim(action: Action, relay: Relay = {}): Promise<CallState> {
    return this.running(action.id) ?? this.#track(action.id, this.#claim(action, relay));
  }

  #track(id: string, run: Promise<CallState>): Promise<CallState> {
    const tracked = run.finally(() => this.#running.delete(id));
    this.#running.set(id, tracked);
    return tracked;
  }

  async #claim(action: Action, relay: Relay): Promise<CallState> {
    const { api, catalog } = this.#parts;
    // This shows that the server is up, so that an approval is not spent on one that is down.
    // If it has restarted, the first try only finds that the old session has ended.
    const { offered, views } = await catalog.fresh().catch(() => catalog.fresh());
    const isResource = isResourceRead(action.tool);
    if (!isResource && !offered.has(action.tool)) throw noSuchTool(action.tool);
    const view = isResource ? resourceView(action.tool) : views.get(action.tool);
    const paths = view ? resolvedPaths(view, action) : [];
    const attempt = randomUUID();
    const claimed = await api.claim(action.id, { attempt, paths });
    return this.#run({ ...claimed, attempt }, paths, relay);
  }

  async #run(claim: Claimed & { attempt: string }, paths: ResolvedPath[], relay: Relay) {
    const { api, upstream, cleanErrors, requireCurrent, notice } = this.#parts;
    const answer: Omit<CallState, "action"> = {};
    const harmless = isHarmless(claim.action);
    const handler = async (args: Json, context: HandlerContext) => {
      await this.#requireJudged(claim.action, paths).catch(asNoEffect);
      await requireCurrent(claim.action).catch(asNoEffect);
      answer.result = relay.answered ?? (await this.#send(args, context, relay));
      // The gate would not keep a read's result, so it is spared a second copy.
      if (!answer.result.isError)
        return harmless ? undefined : toStored(upstream.hide(answer.result));
      // Servers turn whatever a tool throws into such a result, even half way through an effect.
      throw new (cleanErrors ? NoEffectError : Error)("The tool answered with an error.");
    };
    // A client that gives up does not break off an effect half way. Only a person's Stop does.
    const signal = harmless ? relay.signal : undefined;
    const returned = () => returnedIn(readNumbers(answer.result ?? {}, numberOrDigits));
    const options = { signal, returned };
    const action = await runClaimed(api, ownClaim(claim), claim.attempt, handler, options);
    if ("error" in action && !answer.result) answer.error = action.error;
    if (action.state === "unknown") notice(`It is not known whether ${action.id} took effect.`);
    if (action.reportError) {
      notice(`The outcome of ${action.id} was not recorded. ${messageOf(action.reportError)}`);
    }
    if (!harmless || action.decision !== "allow") this.#keep(action.id, answer);
    return { ...answer, action: action as Action };
  }

  /** A reviewer's edit or a new policy can bring in a path that was never resolved here. */
  async #requireJudged(action: Action, paths: ResolvedPath[]): Promise<void> {
    const { catalog } = this.#parts;
    if (action.policy !== this.#policySeen) await catalog.readPolicy();
    this.#policySeen = action.policy;
    const tools = await catalog.tools();
    const view = tools.views.get(action.tool);
    if (view) requireClearPaths(view, action.args, paths);
    const whole = withDefaults(action.args, defaultsOf(tools, action.tool));
    if (whole !== action.args) throw new Error(LEFT_TO_DEFAULT);
  }

  async #send(args: Json, context: HandlerContext, relay: Relay): Promise<JsonObject> {
    const { upstream, catalog, questions } = this.#parts;
    const { action, grant, signal } = context;
    const tool = (await catalog.tools().catch(asNoEffect)).offered.get(action.tool);
    const isResource = isResourceRead(action.tool);
    if (!tool && !isResource && upstream.name !== undefined) asNoEffect(noSuchTool(action.tool));
    const modern = await upstream
      .ifModern({
        meta: ableTo(relay.able ?? questions.able),
        headers: paramHeaders(tool?.inputSchema, args),
      })
      .catch(asNoEffect);
    const _meta = { ...relay.meta, ...modern?.meta, askfirst: { id: action.id, grant } };
    const asTask = childOf(tool?.execution, "taskSupport") === "required";
    const name = tool ? ownNameOf(tool) : action.tool;
    const { method, params } = isResource
      ? resourceRequest(args)
      : { method: "tools/call", params: { name, arguments: args, ...(asTask && { task: {} }) } };
    const options = { signal, onprogress: relay.onprogress, headers: modern?.headers };
    const result = await untilComplete(
      (more) => upstream.request({ method, params: { ...params, _meta, ...more } }, options),
      (requests) => questions.put(action.id, requests, signal),
    ).catch((error) => {
      const refused = error instanceof ProtocolError && REFUSALS.includes(error.code);
      if (refused || wasTurnedAway(error)) asNoEffect(error);
      throw error;
    });
    const taskId = asTask ? childOf(result.task, "taskId") : undefined;
    if (taskId === undefined) return result;
    return upstream.request({ method: "tasks/result", params: { taskId } }, options);
  }

  #keep(id: string, answer: Omit<CallState, "action">): void {
    this.#kept.set(id, answer);
    const [oldest] = this.#kept.keys();
    if (this.#kept.size > MOST_KEPT && oldest !== undefined) this.#kept.delete(oldest);
  }
}

function asNoEffect(cause: unknown): never {
  throw new NoEffectError(messageOf(cause), { cause });
}
