import { createHash, randomUUID, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import {
  createMcpHandler,
  isInitializeRequest,
  isLegacyRequest,
  type Notification,
  type Server,
  WebStandardStreamableHTTPServerTransport as Session,
} from "@modelcontextprotocol/server";
import { Hono } from "hono";
import { cors } from "hono/cors";
import { AskfirstError, faultStatus, messageOf } from "../../fault.ts";
import { MAX_REQUEST_BYTES } from "../../json/limits.ts";
import { exactResponse } from "./exact-wire.ts";
import type { Era } from "./face.ts";
import { readMessage, refusalOf, tooLarge } from "./wire.ts";

const SHORTEST_TOKEN = 16;
/** Clients seldom end their sessions, so the one unused for longest makes way. */
const MOST_SESSIONS = 1000;

export interface McpListenOptions {
  /** What a client must send as `Authorization: Bearer`. At least 16 characters. */
  token: string;
  /** Default 0: any free port. */
  port?: number | undefined;
  /** Default: loopback. */
  host?: string | undefined;
  /** The web pages that may call, such as `https://app.example`. Default: none. */
  origins?: readonly string[] | undefined;
}

export interface Listener {
  url: string;
  announce(notification: Notification): void;
  close(): Promise<void>;
}

/** Serves Streamable HTTP at `/mcp`: with sessions up to 2025-11-25, and without from 2026-07-28. */
export async function listenOn(
  options: McpListenOptions,
  face: (era: Era) => Promise<Server>,
): Promise<Listener> {
  const isToken = tokenCheck(options.token);
  const origins = (options.origins ?? []).map(originOf);
  const sessions = new Map<string, { session: Session; server: Server }>();
  // A stream carries keep-alives. Clients give up on a silent JSON reply after five minutes.
  const modern = createMcpHandler(() => face("modern"), { legacy: "reject", responseMode: "sse" });

  async function openSession(): Promise<Session> {
    const server = await face("legacy");
    const session: Session = new Session({
      sessionIdGenerator: randomUUID,
      onsessioninitialized(id) {
        sessions.set(id, { session, server });
        if (sessions.size > MOST_SESSIONS) void sessions.values().next().value?.server.close();
      },
    });
    server.onclose = () => sessions.delete(session.sessionId ?? "");
    await server.connect(session);
    return session;
  }

  async function serve(request: Request): Promise<Response> {
    const parsedBody = request.method === "POST" ? readMessage(await bodyOf(request)) : undefined;
    if (request.method === "POST" && parsedBody === undefined) {
      throw new AskfirstError("invalid_json", "The message is empty.");
    }
    if (!(await isLegacyRequest(request, parsedBody))) return modern.fetch(request, { parsedBody });
    if (isInitializeRequest(parsedBody)) {
      return (await openSession()).handleRequest(request, { parsedBody });
    }
    const id = request.headers.get("mcp-session-id");
    if (id === null) throw new AskfirstError("invalid_request", "Send initialize first.");
    const known = sessions.get(id);
    if (!known) throw new AskfirstError("not_found", "The session has ended. Start a new one.");
    sessions.delete(id);
    sessions.set(id, known);
    return known.session.handleRequest(request, { parsedBody });
  }

  const app = new Hono()
    .use(async (c, next) => {
      const origin = c.req.header("origin");
      if (origin === undefined || origins.includes(origin)) return next();
      throw new AskfirstError("forbidden", "Pages from this origin may not call the proxy.");
    })
    .use(cors({ origin: origins, exposeHeaders: ["mcp-session-id"] }))
    .all("/mcp", (c) => {
      if (isToken(c.req.header("authorization"))) return serve(c.req.raw).then(exactResponse);
      throw new AskfirstError("unauthorized", "Send the proxy's token as Authorization: Bearer.");
    })
    .onError((error) => {
      const status = error instanceof AskfirstError ? faultStatus[error.code] : 500;
      const headers = status === 401 ? { "www-authenticate": "Bearer" } : undefined;
      return Response.json(refusalOf(error), { status, headers });
    });

  const http = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  // To Node, an empty host means every interface.
  await once(http.listen(options.port ?? 0, options.host || "127.0.0.1"), "listening").catch(
    (cause) => {
      const message = `Cannot listen (${messageOf(cause)}). Choose another port or host.`;
      throw new AskfirstError("invalid_request", message, { cause });
    },
  );
  const { address, port } = http.address() as AddressInfo;
  return {
    url: `http://${isIPv6(address) ? `[${address}]` : address}:${port}/mcp`,
    announce(notification) {
      for (const { server } of sessions.values()) server.notification(notification).catch(() => {});
      const list = /^notifications\/(tools|prompts|resources)\/list_changed$/.exec(
        notification.method,
      )?.[1] as "tools" | "prompts" | "resources" | undefined;
      if (list) modern.notify[`${list}Changed`]();
    },
    async close() {
      const closed = new Promise((resolve) => http.close(resolve));
      await modern.close();
      await Promise.allSettled([...sessions.values()].map(({ server }) => server.close()));
      http.closeAllConnections();
      await closed;
    },
  };
}

function tokenCheck(given: string): (header: string | undefined) => boolean {
  // A token that was read from a file ends in a newline.
  const token = String(given ?? "").trim();
  if (token.length < SHORTEST_TOKEN || !/^[!-~]+$/.test(token)) {
    const message = `token: give at least ${SHORTEST_TOKEN} ASCII characters, with no spaces`;
    throw new AskfirstError("invalid_request", message);
  }
  const hash = (text: string) => createHash("sha256").update(text).digest();
  return (header = "") =>
    timingSafeEqual(hash(/^Bearer +(.*)/i.exec(header)?.[1] ?? ""), hash(token));
}

function originOf(written: string): string {
  const origin = URL.canParse(written) ? new URL(written).origin : "null";
  if (origin !== "null") return origin;
  throw new AskfirstError("invalid_request", "origins: write each like https://app.example");
}

async function bodyOf(request: Request): Promise<Buffer> {
  if (Number(request.headers.get("content-length")) > MAX_REQUEST_BYTES) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > MAX_REQUEST_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
