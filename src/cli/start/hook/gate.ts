import { existsSync } from "node:fs";
import { join } from "node:path";
import { isBeforeCall, readEvent } from "../../../adapters/coding/event.ts";
import { answer } from "../../../adapters/coding/hook.ts";
import { dropOldFiles } from "../../../adapters/coding/memory.ts";
import { fileMapIn } from "../../../adapters/file-map.ts";
import { AskfirstError, messageOf } from "../../../fault.ts";
import type { Gate } from "../../../gate/gate.ts";
import { parseJson } from "../../../json/parse.ts";
import type { Api } from "../../../operations/api.ts";
import type { HookOptions } from "./options.ts";

/** Answers hook events from a local or a remote gate, which it opens when one first needs it. */
export class HookGate {
  readonly #options: HookOptions;
  #api: Promise<Api> | undefined;
  #gate: Gate | undefined;

  constructor(options: HookOptions) {
    this.#options = options;
  }

  /** The hook's output for the text on its stdin. Throws only if that is not an event. */
  async answer(text: string, signal?: AbortSignal): Promise<string> {
    const { folder, waitMs, user, project, protect, atTerminal } = this.#options;
    const reply = await answer(eventIn(text), {
      api: () => this.#opened(),
      claims: fileMapIn(folder),
      asks: fileMapIn(folder),
      inProcess: false,
      isLocal: this.#options.url === undefined,
      ...{ waitMs, user, project, protect, atTerminal, signal },
    });
    return JSON.stringify(reply);
  }

  async close(): Promise<void> {
    await this.#gate?.close();
  }

  #opened(): Promise<Api> {
    this.#api ??= this.#open().catch((error) => {
      this.#api = undefined;
      throw error;
    });
    return this.#api;
  }

  async #open(): Promise<Api> {
    const { url, key, data, database, publicUrl, agent, tenant, folder } = this.#options;
    dropOldFiles(folder);
    if (url) {
      if (!key) throw new AskfirstError("unauthorized", "A remote gate needs ASKFIRST_KEY.");
      return (await import("../../../client/connect.ts")).connect({ url, key });
    }
    if (!database && !existsSync(join(data, "askfirst.db"))) {
      const message = `There is no store in ${data}. Run "askfirst hook install".`;
      throw new AskfirstError("not_found", message);
    }
    const { openGate } = await import("../../../gate/open.ts");
    // The stored policy, so that a change to the file does nothing until a person applies it.
    this.#gate ??= await openGate({ policy: null, data, database, publicUrl });
    return this.#gate.agent(agent, { tenant });
  }
}

function eventIn(text: string) {
  let given: unknown;
  try {
    given = JSON.parse(text);
  } catch (error) {
    throw new AskfirstError("invalid_json", `The hook event is not JSON: ${messageOf(error)}`);
  }
  const event = readEvent(given);
  // A call's arguments must read the same to everyone. Its output may hold anything.
  return isBeforeCall(event) ? readEvent(parseJson(text)) : event;
}
