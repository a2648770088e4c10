import { resolve } from "node:path";
import {
  Client,
  type ClientCapabilities,
  type Notification,
  ProtocolError,
  type Request,
  type RequestOptions,
  SdkHttpError,
} from "@modelcontextprotocol/client";
import { z } from "zod";
import { AskfirstError, messageOf } from "../../fault.ts";
import { numberProblem } from "../../json/number.ts";
import { isJsonObject, type JsonObject } from "../../json/value.ts";
import { isResourceRead } from "../../policy/resources/name.ts";
import { type Hide, hiddenInListing, hiderFor } from "./credentials.ts";
import { joinedName } from "./names.ts";
import { readNumbers } from "./numbers.ts";
import type { SignIn } from "./sign-in.ts";
import { within } from "./timeout.ts";
import { offers, signInTo, transportTo, type UpstreamServer } from "./upstream-transport.ts";

/** Whoever asked decides how long to wait. This is the longest that a timer can be. */
export const NO_TIMEOUT = 2 ** 31 - 1;

const MOST_PAGES = 1000;

/** How long a call that has not been sent waits for a gateway's server to start or to list. */
const READY_MS = 8000;

/** Passes a result on as it came, with the fields that this SDK does not know. */
export const anyResult = z.custom<JsonObject>(isJsonObject);

export interface UpstreamTool extends JsonObject {
  name: string;
}

const sources = new WeakMap<UpstreamTool, { written: UpstreamTool; ownName: string }>();

/** A tool with its numbers as the server wrote them, for a client. */
export function asWritten(tool: UpstreamTool): UpstreamTool {
  return sources.get(tool)?.written ?? tool;
}

/** What its server calls a tool. */
export function ownNameOf(tool: UpstreamTool): string {
  return sources.get(tool)?.ownName ?? tool.name;
}

/** A bound such as that of a 64-bit integer lies past any argument that the gate can read. */
function withinReach(number: string): number {
  const value = Number(number);
  const isInexact = !Number.isFinite(value) || numberProblem(String(value)) !== undefined;
  return isInexact ? Math.sign(value) * Number.MAX_SAFE_INTEGER : value;
}

export interface UpstreamListener {
  notified?(notification: Notification): void;
  /** A request for the client, such as for its roots. */
  asked?(request: Request, signal: AbortSignal): Promise<JsonObject>;
  /** A new connection, whose tools may differ from the last one's. */
  connected?(): void;
}

/** The guarded server. It is started on first use, and again after it has gone. */
export class Upstream {
  /** Its name in a gateway. */
  readonly name: string | undefined;
  readonly hide: Hide;
  readonly #server: UpstreamServer;
  readonly #signIn: SignIn | undefined;
  readonly #listener: UpstreamListener;
  /** Each connection not yet closed, with the number of requests that it has in hand. */
  readonly #inHand = new Map<Client, number>();
  #current: Promise<Client> | undefined;
  #capabilities: ClientCapabilities = {};
  #closed = false;

  constructor(server: UpstreamServer, listener: UpstreamListener = {}, name?: string) {
    this.name = name;
    this.#signIn = signInTo(server, name);
    this.hide = hiderFor(server, this.#signIn);
    this.#server = server;
    this.#listener = listener;
  }

  /** The working folder of a server that runs on this machine. */
  get folder(): string | undefined {
    return "command" in this.#server ? resolve(this.#server.cwd ?? ".") : undefined;
  }

  /** What clients and the policy call one of its tools or prompts. */
  nameOf(own: string): string {
    return this.name === undefined ? own : joinedName(this.name, own);
  }

  /** What the client can do. A server hears this only as a connection opens. */
  declare(capabilities: ClientCapabilities): void {
    if (JSON.stringify(capabilities) === JSON.stringify(this.#capabilities)) return;
    this.#capabilities = capabilities;
    this.#retire(this.#current);
  }

  connection(): Promise<Client> {
    if (this.#closed) return Promise.reject(this.#unreachable("the proxy is closing"));
    if (this.#current) return this.#current;
    const forget = () => {
      if (this.#current === opening) this.#current = undefined;
    };
    const opening = this.#open(forget);
    opening.catch(forget);
    this.#current = opening;
    return opening;
  }

  /** For what comes before a call is proposed. The server goes on starting, for the next try. */
  async inTime<Value>(work: Promise<Value>): Promise<Value> {
    if (this.name === undefined) return work;
    const done = await within(READY_MS, work);
    if (done) return done.value;
    throw this.#unreachable(`it has not answered in ${READY_MS / 1000} s`);
  }

  /** Sends a request once. Nothing is ever sent again on a new connection. */
  async request(request: Request, options: RequestOptions = {}): Promise<JsonObject> {
    const connection = this.connection();
    const client = await connection;
    this.#count(client, 1);
    try {
      return await client.request(request, anyResult, {
        timeout: NO_TIMEOUT,
        allowInputRequired: true,
        ...options,
      });
    } catch (error) {
      // An HTTP server that has restarted has forgotten the session.
      if (error instanceof SdkHttpError || error instanceof TypeError) this.#retire(connection);
      if (error instanceof Error && this.hide(error.message) !== error.message) {
        error.message = this.hide(error.message);
      }
      throw error;
    } finally {
      this.#count(client, -1);
      if (this.#current !== connection) this.#closeIfIdle(client);
    }
  }

  /** What only a server of 2026-07-28 or later is to be sent. */
  async ifModern<Value>(value: Value): Promise<Value | undefined> {
    return (await this.connection()).getProtocolEra() === "modern" ? value : undefined;
  }

  async notifyIfUp(notification: Notification): Promise<void> {
    await (await this.#current)?.notification(notification);
  }

  /** The server's tools, under the names that clients know them by. */
  async tools(): Promise<UpstreamTool[]> {
    if (!(await this.connection()).getServerCapabilities()?.tools) return [];
    return (await this.everyPage("tools/list", "tools")).flatMap((tool) => {
      const { name: ownName } = tool;
      if (typeof ownName !== "string" || !offers(this.#server, ownName)) return [];
      if (isResourceRead(this.nameOf(ownName))) return [];
      const written = {
        ...(hiddenInListing(tool, this.hide) as JsonObject),
        name: this.nameOf(ownName),
      };
      const plain = readNumbers(written, withinReach);
      sources.set(plain, { written, ownName });
      return [plain];
    });
  }

  async everyPage(method: string, list: string): Promise<JsonObject[]> {
    let items: JsonObject[] = [];
    let params: { cursor?: string } = {};
    for (let pages = 0; pages < MOST_PAGES; pages++) {
      const { [list]: page, nextCursor } = await this.request(
        { method, params },
        { timeout: 30_000 },
      );
      if (Array.isArray(page)) items = items.concat(page.filter(isJsonObject));
      if (typeof nextCursor !== "string" || nextCursor === params.cursor) return items;
      params = { cursor: nextCursor };
    }
    throw this.#unreachable(`its list of ${list} runs past the limit of ${MOST_PAGES} pages`);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled([...this.#inHand.keys()].map((client) => client.close()));
  }

  async #open(forget: () => void): Promise<Client> {
    try {
      // The handshake comes first: probing for 2026-07-28 would start every server twice.
      const client = await this.#connect("legacy").catch((error) => {
        const refused = error instanceof ProtocolError || error instanceof SdkHttpError;
        if (!refused) throw error;
        return this.#connect("auto").catch(() => Promise.reject(error));
      });
      client.onclose = () => {
        this.#inHand.delete(client);
        forget();
      };
      this.#listener.connected?.();
      return client;
    } catch (error) {
      if (error instanceof SdkHttpError && error.status === 401 && this.#signIn) {
        throw this.#signIn.needed();
      }
      throw error instanceof AskfirstError ? error : this.#unreachable(causesOf(error, this.hide));
    }
  }

  async #connect(mode: "legacy" | "auto"): Promise<Client> {
    const client = new Client(
      { name: "askfirst", version: "1" },
      { capabilities: mode === "legacy" ? this.#capabilities : {}, versionNegotiation: { mode } },
    );
    const { asked, notified } = this.#listener;
    client.fallbackNotificationHandler = async (notification) => notified?.(notification);
    if (asked) {
      client.fallbackRequestHandler = ({ method, params }, { mcpReq }) =>
        asked({ method, params }, mcpReq.signal);
    }
    const transport = await transportTo(this.#server, this.hide, {
      authProvider: this.#signIn,
      inGateway: this.name !== undefined,
    });
    if (this.#closed) throw this.#unreachable("the proxy is closing");
    this.#inHand.set(client, 0);
    try {
      await client.connect(transport);
      if (client.getProtocolEra() === "modern" && notified) await client.listen(LIST_CHANGES);
      return client;
    } catch (error) {
      this.#closeIfIdle(client);
      throw error;
    }
  }

  #unreachable(why: string): AskfirstError {
    const server = this.name === undefined ? "server" : `server ${this.name}`;
    return new AskfirstError("unreachable", `The MCP ${server} cannot be reached: ${why}.`);
  }

  /** Later requests get a new connection. Those in hand finish on the old one. */
  #retire(connection: Promise<Client> | undefined): void {
    if (this.#current === connection) this.#current = undefined;
    connection?.then((client) => this.#closeIfIdle(client)).catch(() => {});
  }

  #count(client: Client, change: number): void {
    const count = this.#inHand.get(client);
    if (count !== undefined) this.#inHand.set(client, count + change);
  }

  #closeIfIdle(client: Client): void {
    if (this.#inHand.get(client) !== 0) return;
    this.#inHand.delete(client);
    client.close().catch(() => {});
  }
}

const LIST_CHANGES = {
  toolsListChanged: true,
  promptsListChanged: true,
  resourcesListChanged: true,
};

/** `fetch` says only that it failed, and keeps the reason in the cause. */
function causesOf(error: unknown, hide: Hide): string {
  const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : "";
  return hide(messageOf(error) + cause)
    .slice(0, 300)
    .replace(/\.$/, "");
}
