import { ProtocolError } from "@modelcontextprotocol/client";
import type { Action } from "../../actions/action.ts";
import { isOpen } from "../../actions/state.ts";
import { hasCode, isTransient } from "../../client/retry.ts";
import { AskfirstError, messageOf } from "../../fault.ts";
import { snapshot } from "../../json/snapshot.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import type { Api } from "../../operations/api.ts";
import { childOf } from "../../policy/field.ts";
import { isResourceRead } from "../../policy/resources/name.ts";
import type { Front } from "./front.ts";
import { RATIONALE, STATUS_TOOL, takesNotice } from "./listing.ts";
import { readNumbers } from "./numbers.ts";
import { isFree, type Prepared, type Proposed } from "./proposer.ts";
import type { Questions } from "./questions.ts";
import { isAbandoned, type Receipt, type Receipts } from "./receipts.ts";
import { type CallState, type OutputSchema, replyTo, replyToFault } from "./replies.ts";
import type { Relay } from "./runner.ts";
import { within } from "./timeout.ts";

/** How far past the wait an approved call may run before the client is told that it is running. */
const GRACE_MS = 5000;

/** The client's side of one request. */
export interface Caller extends Relay {
  /** Aborts when the client cancels or goes. */
  signal: AbortSignal;
  /** How long a held call waits, if not as long as the proxy's `wait`. */
  waitMs?: number | undefined;
  /** Hears once that the call has to wait for a person. */
  held(action: Action, isNew: boolean): void;
  /** Puts a server's requests to the client. Absent if they can only be sent as the answer. */
  ask?: ((requests: JsonObject) => Promise<JsonObject>) | undefined;
  /** What a client sends back with a request that was answered `input_required`. */
  retry: { requestState?: string; inputResponses?: JsonObject };
}

export interface CallsParts {
  api: Api;
  front: Front;
  receipts: Receipts;
  questions: Questions;
  run: string;
  user: string | undefined;
  /** The agent's tenant and name. Rejects if its key cannot do a proxy's work. */
  identity(): Promise<{ tenant: string; name: string }>;
  waitMs: number;
}

interface Begun extends Proposed {
  receipts: Receipt[];
  isRetry: boolean;
}

/** Answers `tools/call`: with the result, or with where the action stands when time is up. */
export class Calls {
  readonly #parts: CallsParts;

  constructor(parts: CallsParts) {
    this.#parts = parts;
  }

  async answer(tool: string, args: unknown, caller: Caller): Promise<JsonObject> {
    const { waitMs = this.#parts.waitMs } = caller;
    let deadline = performance.now() + waitMs;
    const isStatus = tool === STATUS_TOOL;
    const { questions } = this.#parts;
    const { requestState: id, inputResponses } = caller.retry;
    questions.able = caller.able ?? questions.able;
    let begun: Begun;
    try {
      const given = readNumbers(snapshot(args ?? {}));
      if (id !== undefined) begun = await this.#lookUp({ id }, tool);
      else begun = await (isStatus ? this.#lookUp(given, tool) : this.#begin(tool, given, caller));
    } catch (error) {
      return replyToFault(error, isStatus ? "No status." : undefined);
    }
    const { action, run, receipts, isRetry } = begun;
    if (action.state === "pending") caller.held(action, !isRetry);
    if (id !== undefined && inputResponses) questions.of(action.id)?.answer(inputResponses);

    let callState = await this.#await(begun, caller, deadline, id !== undefined);
    for (let open = questions.of(action.id); open; open = questions.of(action.id)) {
      const { requests, answer, fail } = open;
      if (caller.signal.aborted) break;
      if (!caller.ask) {
        return { resultType: "input_required", inputRequests: requests, requestState: action.id };
      }
      await caller.ask(requests).then(answer, (error) => {
        if (!caller.signal.aborted) fail(`the client gave none (${messageOf(error)}).`);
      });
      deadline = performance.now() + waitMs;
      callState = await this.#await({ ...begun, ...callState }, caller, deadline, true);
    }

    // A client that times out need not say so. A late answer may be going to nobody.
    const heard = !caller.signal.aborted && performance.now() <= deadline + GRACE_MS;
    for (const receipt of isOpen(callState.action.state) ? [] : receipts) {
      if (heard) this.#parts.receipts.collect(receipt);
      else this.#parts.receipts.keep({ ...receipt, id: action.id });
    }
    const cause =
      callState.error instanceof Error ? (callState.error.cause ?? callState.error) : {};
    // The client may know what to do with it, as with a demand to sign in.
    if (callState.action.state === "failed" && cause instanceof ProtocolError) throw cause;
    // An allowed call that joins a running one may have been meant as a second.
    const startedEarlier = !isOpen(action.state) || action.quorum === 0;
    const ranEarlier = isRetry && !isStatus && id === undefined && !run && startedEarlier;
    return replyTo(callState, ranEarlier, isStatus ? "none" : this.#outputSchemaOf(action.tool));
  }

  /** Where the action stands when it has ended, its server asks something or the time is up. */
  async #await(
    begun: Begun,
    caller: Caller,
    deadline: number,
    hasAnswered: boolean,
  ): Promise<CallState> {
    const { front, questions } = this.#parts;
    const { action } = begun;
    const { runner } = front.guardOf(action.tool);
    const run = begun.run ?? (hasAnswered ? runner.running(action.id) : undefined);
    if (!run || action.quorum > 0) return this.#follow({ ...begun, run }, caller, deadline);
    // A call that nobody had to approve takes as long as it would with no proxy.
    return (await questions.unlessAsked(action.id, run)) ?? { action };
  }

  #outputSchemaOf(name: string): OutputSchema {
    const { tool, view } = this.#parts.front.guardOf(name).catalog.lastSeen(name);
    if (tool?.outputSchema === undefined) return "none";
    return takesNotice(tool, view) ? "takesNotice" : "closed";
  }

  async #begin(tool: string, given: Json, caller: Caller): Promise<Begun> {
    const { args, rationale } = withoutRationale(given);
    const { tenant, name } = await this.#parts.identity();
    const call = await this.#parts.front.guardOf(tool).proposer.prepare(tool, args);
    const likeness = [tenant, name, this.#parts.user ?? null, tool, call.args];
    for (;;) {
      const { receipt, isRetry } = this.#parts.receipts.of(likeness);
      const earlier = receipt.id === undefined ? undefined : await this.#find(receipt.id);
      if (earlier && !isAbandoned(receipt, earlier)) {
        return { action: earlier, receipts: [receipt], isRetry };
      }
      if (receipt.id !== undefined) {
        this.#parts.receipts.collect(receipt);
        continue;
      }
      try {
        const proposed = await this.#propose(call, receipt, rationale, caller);
        // A proxy that was killed during a call leaves a receipt with no id, so only now is it known.
        if (!isRetry || !isAbandoned(receipt, proposed.action)) return { ...proposed, isRetry };
        this.#parts.receipts.collect(receipt);
      } catch (error) {
        // After a fault in transit the gate may hold the proposal all the same.
        if (!isRetry && !isTransient(error)) this.#parts.receipts.collect(receipt);
        throw error;
      }
    }
  }

  async #propose(call: Prepared, receipt: Receipt, rationale: string | undefined, caller: Caller) {
    const { front, receipts } = this.#parts;
    const { proposer } = front.guardOf(call.tool);
    // Kept before the gate hears of the call, so that a retry after any crash finds the same action.
    const changesThings = call.view !== undefined && !isFree(call.view);
    if (changesThings) receipts.keep(receipt);
    const facts = await proposer.facts(call);
    const proposed = await proposer.propose(call, { key: receipt.key, facts, rationale }, caller);
    const { action, run } = proposed;
    if (!run && isOpen(action.state)) receipts.keep({ ...receipt, id: action.id });
    return { ...proposed, receipts: changesThings || !run ? [receipt] : [] };
  }

  async #lookUp(args: Json, tool: string): Promise<Begun> {
    const id = childOf(args, "id");
    const { name } = await this.#parts.identity();
    const action = typeof id === "string" ? await this.#find(id.trim()) : undefined;
    // An executor's key can read other agents' actions, which this client must not.
    const { run, user } = this.#parts;
    const isOwn = action?.agent === name && action.run === run && action.user === user;
    // What a resource holds is checked on its way out, so it leaves by no other door.
    if (!isOwn || isResourceRead(action.tool) !== isResourceRead(tool)) {
      throw new AskfirstError(
        "not_found",
        "Give the id of a call that was made through this server.",
      );
    }
    // Its server may have been taken out of the gateway since.
    this.#parts.front.guardOf(action.tool);
    return { action, receipts: this.#parts.receipts.ofAction(action.id), isRetry: true };
  }

  #find(id: string): Promise<Action | undefined> {
    return this.#parts.api.get(id).catch((error) => {
      if (hasCode(error, "not_found", "invalid_request")) return undefined;
      throw error;
    });
  }

  /** Follows an action until it ends or the time is up, and runs it if it is approved meanwhile. */
  async #follow(begun: Begun, caller: Caller, deadline: number): Promise<CallState> {
    const { api, front, questions } = this.#parts;
    const { runner } = front.guardOf(begun.action.tool);
    const { signal, onprogress, able } = caller;
    const left = () => deadline - performance.now();
    let { action, run } = begun;
    try {
      for (; isOpen(action.state); run = undefined) {
        const { id, state } = action;
        run ??=
          state === "approved" ? runner.claim(action, { onprogress, able }) : runner.running(id);
        if (run) {
          const unasked = questions.unlessAsked(id, run);
          const ended = await within(left() + GRACE_MS, unasked, signal).catch((error) => {
            if (!hasCode(error, "wrong_state")) throw error;
          });
          if (ended?.value) return ended.value;
          action = await api.get(id);
          if (action.state === "approved" || runner.running(id)) break;
        } else {
          if (left() <= 0 || signal.aborted) break;
          const until = state === "pending" ? "decided" : "ended";
          action = await api.get(id, { wait: left() / 1000, until, signal });
          if (action.state === state) break;
        }
      }
      return runner.callState(action);
    } catch (error) {
      // The action is stored, so the client is better served by its id than by a fault.
      return { action, error };
    }
  }
}

/** The rationale is for the reviewer. It is no part of the call, and never reaches the server. */
function withoutRationale(given: Json): { args: Json; rationale?: string | undefined } {
  if (!isJsonObject(given)) return { args: given };
  const { [RATIONALE]: rationale, ...args } = given;
  return { args, rationale: typeof rationale === "string" ? rationale : undefined };
}
