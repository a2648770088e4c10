import { EventEmitter } from "node:events";
import { NoEffectError } from "../../client/outcome.ts";
import { pause } from "../../client/retry.ts";
import { isJsonObject, type JsonObject } from "../../json/value.ts";

/** How long a claimed call waits for a client to come and answer its server. */
const LONGEST_WAIT_MS = 10 * 60 * 1000;
const MOST_ROUNDS = 100;
const PACE_MS = 250;

export const CAPABILITIES = "io.modelcontextprotocol/clientCapabilities";

function needsInput(result: JsonObject): boolean {
  return result.resultType === "input_required";
}

/** The `_meta` that tells a 2026-07-28 server what it may ask of the client. */
export function ableTo({ elicitation, sampling, roots }: JsonObject): JsonObject {
  const able = Object.entries({ elicitation, sampling, roots }).filter(([, given]) => given);
  return { [CAPABILITIES]: Object.fromEntries(able) as JsonObject };
}

/**
 * From 2026-07-28 a server may answer `input_required`, and expects the same request again with the
 * client's answers and its own state. All those background are one call.
 */
export async function untilComplete(
  send: (more: JsonObject) => Promise<JsonObject>,
  ask: (requests: JsonObject) => Promise<JsonObject>,
): Promise<JsonObject> {
  let result = await send({});
  for (let round = 1; needsInput(result); round++) {
    if (round > MOST_ROUNDS) throw new Error(`The server asked for input ${MOST_ROUNDS} times.`);
    const { inputRequests, requestState } = result;
    const more: JsonObject = requestState === undefined ? {} : { requestState };
    if (isJsonObject(inputRequests) && Object.keys(inputRequests).length > 0) {
      more.inputResponses = await ask(inputRequests);
    } else await pause(PACE_MS);
    result = await send(more);
  }
  return result;
}

export interface Question {
  requests: JsonObject;
  answer(responses: JsonObject): void;
  /** The client cannot answer, which ends the call. */
  fail(why: string): void;
}

/** What servers have asked in the middle of running actions, until a client answers. */
export class Questions {
  /** What the latest client can answer. A call may run before any has been seen. */
  able: JsonObject = { elicitation: { form: {}, url: {} } };
  readonly #open = new Map<string, Question>();
  readonly #asked = new EventEmitter().setMaxListeners(0);
  #closed = false;

  /** A tool that asks has not done its work, so with no answer the call has had no effect. */
  put(id: string, requests: JsonObject, signal: AbortSignal): Promise<JsonObject> {
    return new Promise((resolve, reject) => {
      const end = () => {
        this.#open.delete(id);
        clearTimeout(timer);
        signal.removeEventListener("abort", stopped);
      };
      const fail = (why: string) => {
        end();
        reject(new NoEffectError(`The tool asked the client for input, and ${why}`));
      };
      const answer = (responses: JsonObject) => {
        end();
        resolve(responses);
      };
      const stopped = () => fail("the call was stopped.");
      const timer = setTimeout(fail, LONGEST_WAIT_MS, "no answer came in 10 minutes.");
      if (signal.aborted || this.#closed) return stopped();
      signal.addEventListener("abort", stopped);
      this.#open.set(id, { requests, answer, fail });
      this.#asked.emit(id);
    });
  }

  of(id: string): Question | undefined {
    return this.#open.get(id);
  }

  /** The end of a run, or undefined as soon as its server asks something. */
  async unlessAsked<Value>(id: string, run: Promise<Value>): Promise<Value | undefined> {
    if (this.#open.has(id)) return undefined;
    return new Promise((resolve, reject) => {
      const asked = () => resolve(undefined);
      this.#asked.once(id, asked);
      run.then(resolve, reject).finally(() => this.#asked.off(id, asked));
    });
  }

  close(): void {
    this.#closed = true;
    for (const question of this.#open.values()) question.fail("the proxy was stopped.");
  }
}
