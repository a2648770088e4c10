import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import {
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { AskfirstError } from "../../fault.ts";
import { environmentOf } from "./environment.ts";
import { exactFetch, exactStdio, sendingPlainNumbers } from "./exact-wire.ts";
import { NotSignedIn, SignIn } from "./sign-in.ts";

/** The SDK's own limit, 10 MB, would end the connection on a large file. */
const LONGEST_REPLY_BYTES = 256 * 1024 * 1024;

/** The error code of a request whose connection broke. MCP's first SDK gives it that meaning. */
const CONNECTION_LOST = -32000;

interface UpstreamSettings {
  /** Texts to mask in its errors, tool list and stored results, beside its `env` or `headers`. */
  secrets?: readonly string[] | undefined;
  /** Only these of its tools are offered. */
  includeTools?: readonly string[] | undefined;
  /** These of its tools are not offered. */
  excludeTools?: readonly string[] | undefined;
}

export interface UpstreamCommand extends UpstreamSettings {
  command: string;
  args?: readonly string[] | undefined;
  /** Added to what it inherits: in a gateway the machine's settings, else all but `ASKFIRST_…`. */
  env?: Record<string, string> | undefined;
  cwd?: string | undefined;
}

export interface UpstreamUrl extends UpstreamSettings {
  /** A Streamable HTTP endpoint. */
  url: string | URL;
  headers?: Record<string, string> | undefined;
  /** It speaks the older HTTP with SSE instead. */
  sse?: boolean | undefined;
  /** The data folder in which `askfirst mcp-login` keeps its tokens. Default: the proxy's. */
  data?: string | undefined;
}

/** The server to guard. A function makes a new transport for each connection. */
export type UpstreamServer = UpstreamCommand | UpstreamUrl | (() => Transport | Promise<Transport>);

/** A server that is given its own `Authorization` header uses no sign-in. */
export function signInTo(server: UpstreamServer, name?: string): SignIn | undefined {
  if (!("url" in server) || server.data === undefined || server.data === ":memory:")
    return undefined;
  const hasOwn = Object.keys(server.headers ?? {}).some((each) => /^authorization$/i.test(each));
  return hasOwn ? undefined : new SignIn(urlOf(server), server.data, name);
}

export async function transportTo(
  server: UpstreamServer,
  hide: (line: string) => string,
  { authProvider, inGateway }: { authProvider: SignIn | undefined; inGateway: boolean },
): Promise<Transport> {
  if (typeof server === "function") return sendingPlainNumbers(await server());
  if ("url" in server) {
    const requestInit = { headers: server.headers };
    if (server.sse)
      return sendingPlainNumbers(
        new SSEClientTransport(urlOf(server), { requestInit, authProvider }),
      );
    return new HttpTransport(urlOf(server), { requestInit, authProvider, fetch: exactFetch });
  }
  const transport = new StdioClientTransport({
    command: server.command,
    args: [...(server.args ?? [])],
    env: environmentOf(server.env, inGateway),
    cwd: server.cwd,
    maxBufferSize: LONGEST_REPLY_BYTES,
    stderr: "pipe",
  });
  // Many a server prints its settings as it starts.
  createInterface(transport.stderr as Readable).on("line", (line) => {
    process.stderr.write(`${hide(line)}\n`);
  });
  return exactStdio(transport, LONGEST_REPLY_BYTES);
}

export function offers(server: UpstreamServer, tool: string): boolean {
  if (typeof server === "function") return true;
  return (server.includeTools?.includes(tool) ?? true) && !server.excludeTools?.includes(tool);
}

export function urlOf({ url }: UpstreamUrl): URL {
  const parsed = URL.canParse(String(url)) ? new URL(url) : undefined;
  if (parsed?.protocol !== "http:" && parsed?.protocol !== "https:") {
    throw new AskfirstError("invalid_request", "upstream: give an http:// or https:// address");
  }
  if (parsed.username || parsed.password) {
    throw new AskfirstError("invalid_request", "upstream: put the credential in a header");
  }
  return parsed;
}

/** Whether an HTTP request certainly never reached a tool. */
export function wasTurnedAway(error: unknown): boolean {
  if (error instanceof NotSignedIn) return true;
  if (error instanceof SdkHttpError) return [401, 403, 404].includes(error.status);
  const cause = error instanceof Error ? error.cause : undefined;
  return (cause as NodeJS.ErrnoException | undefined)?.code === "ECONNREFUSED";
}

/** The SDK waits for ever on a request whose stream ends with no answer. This one fails it. */
class HttpTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport["send"]>) {
    const id = "method" in message && "id" in message ? message.id : undefined;
    if (id === undefined || options?.onRequestStreamEnd) return super.send(message, options);
    // After a real answer the id is spent, and the client drops this one.
    const error = { code: CONNECTION_LOST, message: "The connection ended with no answer." };
    const onRequestStreamEnd = () => this.onmessage?.({ jsonrpc: "2.0", id, error });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}
