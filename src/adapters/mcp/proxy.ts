import { type Notification, ProtocolError, type Transport } from "@modelcontextprotocol/server";
import { AskfirstError } from "../../fault.ts";
import type { Api, Identity } from "../../operations/api.ts";
import { Background } from "./background.ts";
import { Calls } from "./calls.ts";
import { Catalog } from "./catalog.ts";
import { Connection } from "./connection.ts";
import { driftOf } from "./drift.ts";
import { sendingPlainNumbers } from "./exact-wire.ts";
import { type Era, faceFor } from "./face.ts";
import type { Listener, McpListenOptions } from "./http.ts";
import { type McpProxyOptions, settingsOf } from "./options.ts";
import { Proposer } from "./proposer.ts";
import { Questions } from "./questions.ts";
import { Receipts } from "./receipts.ts";
import { Runner } from "./runner.ts";
import { StrictStdio } from "./stdio.ts";
import { within } from "./timeout.ts";
import { Upstream } from "./upstream.ts";

const TOOLS_CHANGED = "notifications/tools/list_changed";
/** How long closing lets running calls finish. One that is cut off is reported as unknown. */
const CLOSING_MS = 30_000;

export interface McpProxy {
  /** Serves one client on stdin and stdout. Resolves when that client has gone. */
  serveStdio(): Promise<void>;
  /** The same on any transport of the MCP SDK, such as an in-memory one. */
  serve(transport: Transport): Promise<void>;
  /** Serves any number of clients over Streamable HTTP. They all act as the one agent. */
  listen(options: McpListenOptions): Promise<{ url: string }>;
  /** Lets running calls finish and report, then stops the guarded server. The gate stays open. */
  close(): Promise<void>;
}

/**
 * Puts the gate in front of an MCP server. From now until `close`, it also runs that server's
 * approved calls whose clients have gone.
 *
 * @example
 * const proxy = mcpProxy({ client: gate.agent("files"), upstream: { command: "my-server" } });
 * await proxy.serveStdio();
 * await proxy.close();
 */
export function mcpProxy(options: McpProxyOptions): McpProxy {
  const settings = settingsOf(options);
  const { api, files, notice } = settings;
  const connections = new Set<Connection>();
  const listeners = new Set<Listener>();
  const reported = new Set<string>();
  const closing = new AbortController();
  let connects = 0;

  const upstream = new Upstream(options.upstream, {
    connected() {
      catalog.forgetOffered();
      // Told at once, a client would list, and so start again, a server that dies on starting.
      if (connects++ > 0) catalog.tools().then(toolsChanged, () => {});
    },
    notified(notification) {
      if (notification.method !== TOOLS_CHANGED) return announce(notification);
      catalog.forgetOffered();
      toolsChanged();
    },
    async asked(request, signal) {
      // With several clients there is no telling whom the server means.
      const [connection, another] = connections;
      if (connection && !another && listeners.size === 0) return connection.ask(request, signal);
      throw new ProtocolError(-32601, "No single client is there to ask.");
    },
  });
  const catalog = new Catalog(api, upstream);
  const questions = new Questions();
  const parts = { ...settings, upstream, catalog, questions, identity: identityOf(api, notice) };
  const runner = new Runner({
    ...parts,
    requireCurrent: (action) => proposer.requireSameFile(action),
  });
  const proposer: Proposer = new Proposer({ ...parts, runner });
  const calls = new Calls({ ...parts, runner, proposer, receipts: new Receipts(files) });
  const background = new Background({ ...parts, runner, policyChanged: toolsChanged });
  const working = background.until(closing.signal);

  function announce(notification: Notification): void {
    for (const audience of [...connections, ...listeners]) audience.announce(notification);
  }

  function toolsChanged(): void {
    announce({ method: TOOLS_CHANGED });
    if (connects > 0) void reportDrift();
  }

  async function reportDrift(): Promise<void> {
    try {
      for (const finding of driftOf(await catalog.tools(), files)) {
        if (!reported.has(finding)) notice(finding);
        reported.add(finding);
      }
    } catch {
      // A gate or a server that is down is reported by whatever needs it next.
    }
  }

  async function list() {
    const tools = await catalog.list();
    await reportDrift();
    return tools;
  }

  const face = (era: Era) => faceFor(era, { ...parts, calls, list });

  async function serve(transport: Transport): Promise<void> {
    const connection = new Connection(transport, {
      face,
      declare: (able) => upstream.declare(able),
    });
    connections.add(connection);
    await connection.ended.finally(() => connections.delete(connection));
  }

  let closed: Promise<void> | undefined;
  async function close(): Promise<void> {
    closing.abort();
    questions.close();
    await Promise.allSettled([...connections, ...listeners].map((audience) => audience.close()));
    await working;
    await within(CLOSING_MS, runner.idle());
    await upstream.close();
    await runner.idle();
  }

  return {
    serve: (transport) => serve(sendingPlainNumbers(transport)),
    serveStdio: () => serve(new StrictStdio(process.stdin, process.stdout, notice)),
    async listen(listenOptions) {
      const { listenOn } = await import("./http.ts");
      const listener = await listenOn(listenOptions, face);
      listeners.add(listener);
      await upstream.connection();
      await reportDrift();
      return { url: listener.url };
    },
    close() {
      closed ??= close();
      return closed;
    },
  };
}

/** Asks once who the key is, and again only if the gate could not say. */
function identityOf(api: Api, notice: (message: string) => void): () => Promise<Identity> {
  let known: Identity | undefined;
  return async () => {
    if (known) return known;
    const identity = await api.whoami();
    requireProxyRoles(identity);
    if (!known && !identity.roles.includes("attest")) {
      notice("The key lacks the attest role, so facts, schemas and paths from here only tighten.");
    }
    known = identity;
    return known;
  };
}

export function requireProxyRoles({ kind, roles }: Identity): void {
  if (kind === "key" && roles.includes("agent") && roles.includes("executor")) return;
  const message = "The proxy needs a key with the roles agent, executor and attest.";
  throw new AskfirstError("forbidden", message);
}
