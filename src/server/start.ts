import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { type AddressInfo, isIPv6, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener, RequestError } from "@hono/node-server";
import type { Core } from "../gate/core.ts";
import { type AppOptions, createApp } from "./app.ts";
import { PROBLEM_TYPE, problem, problemOf, problemResponse } from "./problem.ts";

/** Longer than a load balancer keeps an idle connection, so that it is the one to close it. */
const KEEP_ALIVE_MS = 65_000;
/** Room for an executor's query, which names each of its tools. */
const MAX_HEADER_KIB = 64;

export interface ServerOptions extends Omit<AppOptions, "closing" | "leaving"> {
  /** Default 0: any free port. */
  port?: number | undefined;
  /** Default: loopback. */
  host?: string | undefined;
  /** How long `close` goes on serving, no longer ready, for a load balancer to notice. Default 0. */
  drainMs?: number | undefined;
  /** How long `close` then lets requests finish before it cuts their connections. Default 10 s. */
  graceMs?: number | undefined;
}

export interface RunningServer {
  url: string;
  /** Answers long polls, ends streams and lets other requests finish. The core stays open. */
  close(): Promise<void>;
}

export async function startServer(core: Core, options: ServerOptions = {}): Promise<RunningServer> {
  const { port = 0, drainMs = 0, graceMs = 10_000 } = options;
  // To Node, an empty host means every interface.
  const host = options.host || "127.0.0.1";
  const closing = new AbortController();
  const leaving = new AbortController();
  const app = createApp(core, { ...options, closing: closing.signal, leaving: leaving.signal });

  // The host program keeps its own Request and Response.
  const listener = getRequestListener(app.fetch, { errorHandler, overrideGlobalObjects: false });
  const limits = { keepAliveTimeout: KEEP_ALIVE_MS, maxHeaderSize: MAX_HEADER_KIB * 1024 };
  const server = createServer(limits, listener).on("clientError", refuseMalformed);
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)));
  });
  await once(server.listen(port, host), "listening");

  const url = urlOf(server.address() as AddressInfo);
  core.publicUrl ??= url;
  async function shutDown(): Promise<void> {
    leaving.abort();
    if (drainMs > 0) await sleep(drainMs);
    closing.abort();
    await drain(server, sockets, graceMs);
  }
  let closed: Promise<void> | undefined;
  return {
    url,
    close() {
      closed ??= shutDown();
      return closed;
    },
  };
}

function urlOf({ address, port }: AddressInfo): string {
  // Nobody can connect to "every interface".
  const host = address === "0.0.0.0" || address === "::" ? "127.0.0.1" : address;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

async function drain(server: Server, sockets: Set<Socket>, graceMs: number): Promise<void> {
  // Browsers and pools open connections ahead of need, and Node does not count those as idle.
  for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
  // Node closes only the connections that are idle now, not those that finish a request later.
  const idle = setInterval(() => server.closeIdleConnections(), 10);
  const cut = setTimeout(() => server.closeAllConnections(), graceMs);
  await new Promise((resolve) => server.close(resolve));
  clearInterval(idle);
  clearTimeout(cut);
}

function errorHandler(error: unknown): Response {
  if (!(error instanceof RequestError)) return problemResponse(problemOf(error));
  return problemResponse(problem("invalid_request", "The URL or the Host header is not valid."));
}

/** For what Node's parser refuses before the app sees it. */
function refuseMalformed(error: NodeJS.ErrnoException, socket: Duplex): void {
  if (!socket.writable || !error.code?.startsWith("HPE_")) {
    socket.destroy();
    return;
  }
  const fault =
    error.code === "HPE_HEADER_OVERFLOW"
      ? problem("too_large", `The headers are larger than the limit of ${MAX_HEADER_KIB} KiB.`)
      : problem("invalid_request", "The request is not valid HTTP/1.1.");
  const body = JSON.stringify(fault);
  const head = [
    `HTTP/1.1 ${fault.status} ${fault.title}`,
    `content-type: ${PROBLEM_TYPE}`,
    `content-length: ${Buffer.byteLength(body)}`,
    "connection: close",
  ];
  socket.end(`${head.join("\r\n")}\r\n\r\n${body}`, () => socket.destroy());
}
