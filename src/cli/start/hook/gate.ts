import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { CodingAgent } from "../../../adapters/coding/agents/agent.ts";
import { codingAgents } from "../../../adapters/coding/agents/index.ts";
import { isBeforeCall, malformed } from "../../../adapters/coding/event.ts";
import { answer } from "../../../adapters/coding/hook.ts";
import { dropOldFiles } from "../../../adapters/coding/memory.ts";
import { fileMapIn } from "../../../adapters/file-map.ts";
import { AskfirstError, messageOf } from "../../../fault.ts";
import type { Gate } from "../../../gate/gate.ts";
import { parseJson } from "../../../json/parse.ts";
import { isJsonObject } from "../../../json/value.ts";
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
    const agent = codingAgents[this.#options.host];
    const event = eventIn(text, agent);
    // One agent must not take another's hook away either.
    const gated = Object.values(codingAgents).filter(
      (each) => each !== agent && hasHook(each, project),
    );
    const reply = await answer(event, {
      protect: [...protect, ...gated.flatMap((each) => each.ownFiles(project))],
      ownFiles: agent.name === "claude-code" ? undefined : agent.ownFiles(project),
      api: () => this.#opened(),
      claims: fileMapIn(folder),
      asks: fileMapIn(folder),
      inProcess: false,
      isLocal: this.#options.url === undefined,
      ...{ waitMs, user, project, atTerminal, signal },
    });
    return JSON.stringify(agent.write(reply, event));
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

function eventIn(text: string, agent: CodingAgent) {
  let given: unknown;
  try {
    given = JSON.parse(text);
  } catch (error) {
    throw new AskfirstError("invalid_json", `The hook event is not JSON: ${messageOf(error)}`);
  }
  if (!isJsonObject(given)) throw malformed("it is not a JSON object");
  const event = agent.read(given);
  // A call's arguments must read the same to everyone. Its output may hold anything.
  if (isBeforeCall(event)) parseJson(text);
  return event;
}

function hasHook({ name, file }: CodingAgent, project: string): boolean {
  const path = join(project, file);
  return (
    statSync(path, { throwIfNoEntry: false })?.isFile() === true &&
    readFileSync(path, "utf8").includes(` hook ${name} `)
  );
}
