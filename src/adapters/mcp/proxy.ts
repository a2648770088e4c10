import { type Notification, ProtocolError, type Transport } from "@modelcontextprotocol/server";
import { AskfirstError } from "../../fault.ts";
import type { Api, Identity } from "../../operations/api.ts";
import { Background } from "./background.ts";
import { Calls } from "./calls.ts";
import { PolicyViews, type Tools } from "./catalog.ts";
import { Connection } from "./connection.ts";
import { driftOf } from "./drift.ts";
import { sendingPlainNumbers } from "./exact-wire.ts";
import { type Era, faceFor } from "./face.ts";
import { type Front, singleFront } from "./front.ts";
import { gatewayFront } from "./gateway.ts";
import { type GuardParts, guardOf, TOOLS_CHANGED } from "./guard.ts";
import type { Listener, McpListenOptions } from "./http.ts";
import { listing } from "./listing.ts";
import {
  type McpGatewayOptions,
  type McpProxyOptions,
  type Settings,
  settingsOf,
} from "./options.ts";
import { Questions } from "./questions.ts";
import { Receipts } from "./receipts.ts";
import { StrictStdio } from "./stdio.ts";
import { Tasks } from "./tasks.ts";
import { within } from "./timeout.ts";
import { asWritten } from "./upstream.ts";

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
  return proxyOver(settingsOf(options), (parts) => singleFront(guardOf(options.upstream, parts)));
}

/**
 * The same for many servers, which clients see as one. Its tools are `SERVER__TOOL`.
 *
 * @example
 * const gateway = mcpGateway({ client: gate.agent("desk"), servers: { files, mail } });
 */
export function mcpGateway(options: McpGatewayOptions): McpProxy {
  return proxyOver(settingsOf(options), (parts, closing) => gatewayFront(options, parts, closing));
}

function proxyOver(
  settings: Settings,
  frontOf: (parts: GuardParts, closing: AbortSignal) => Front,
): McpProxy {
  const { api, files, notice } = settings;
  const connections = new Set<Connection>();
  const listeners = new Set<Listener>();
  const reported = new Set<string>();
  const closing = new AbortController();
  const views = new PolicyViews(api);
  const questions = new Questions();

  const asked: GuardParts["asked"] = async (request, signal) => {
    // With several clients there is no telling whom the server means.
    const [connection, another] = connections;
    if (connection && !another && listeners.size === 0) return connection.ask(request, signal);
    throw new ProtocolError(-32601, "No single client is there to ask.");
  };
  const shared = { ...settings, views, questions };
  const front = frontOf({ ...shared, asked, announce, toolsChanged }, closing.signal);
  const { guards } = front;
  const parts = { ...shared, front, identity: identityOf(api, notice) };
  const calls = new Calls({ ...parts, receipts: new Receipts(files) });
  const tasks = new Tasks(api, calls);
  const background = new Background({ ...parts, policyChanged: toolsChanged });
  const working = background.until(closing.signal);

  function announce(notification: Notification): void {
    for (const audience of [...connections, ...listeners]) audience.announce(notification);
  }

  function toolsChanged(): void {
    announce({ method: TOOLS_CHANGED });
    // A gate or a server that is down is reported by whatever needs it next.
    for (const { catalog } of guards)
      catalog
        .ifListed()
        .then(reportDrift)
        .catch(() => {});
  }

  function reportDrift(tools: Tools | undefined): void {
    for (const finding of tools ? driftOf(tools, files) : []) {
      if (!reported.has(finding)) notice(finding);
      reported.add(finding);
    }
  }

  async function list(era?: Era) {
    await views.read();
    const all = await front.tools();
    // A finding that cannot be noted down is no reason to withhold the list.
    await Promise.allSettled(all.map(async (tools) => reportDrift(tools)));
    const offered = all.flatMap((tools) => [...tools.offered.values()].map(asWritten));
    const own = all.flatMap((tools) =>
      [...tools.views].filter(([name]) => tools.offered.has(name)),
    );
    return listing(offered, new Map(own), era === "legacy");
  }

  const face = (era: Era) => faceFor(era, { ...parts, calls, tasks, list });

  async function serve(transport: Transport): Promise<void> {
    const connection = new Connection(transport, {
      face,
      declare(able) {
        for (const { upstream } of guards) upstream.declare(able);
      },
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
    const idle = () => Promise.all(guards.map(({ runner }) => runner.idle()));
    await within(CLOSING_MS, idle());
    await Promise.all(guards.map(({ upstream }) => upstream.close()));
    await idle();
  }

  return {
    serve: (transport) => serve(sendingPlainNumbers(transport)),
    serveStdio: () => serve(new StrictStdio(process.stdin, process.stdout, notice)),
    async listen(listenOptions) {
      const { listenOn } = await import("./http.ts");
      const listener = await listenOn(listenOptions, face);
      listeners.add(listener);
      await front.introduce("legacy");
      await list().catch(() => {});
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
