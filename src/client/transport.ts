import http from "node:http";
import https from "node:https";
import { AskfirstError, type FaultCode, faultStatus } from "../fault.ts";
import { isJsonObject, type Json, type JsonObject } from "../json/value.ts";
import { RetryLaterError } from "./retry.ts";

export interface Exchange {
  method: string;
  /** With its query, already encoded. */
  path: string;
  headers: Record<string, string>;
  body?: Buffer | undefined;
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  agent?: http.Agent | undefined;
  /** Whether a successful reply is what a gate would send. */
  fits?: ((reply: JsonObject) => boolean) | undefined;
}

interface Reply {
  status: number;
  headers: http.IncomingHttpHeaders;
  text: string;
}

/** One request and its JSON reply. Redirects are not followed, so the key goes to one place. */
export async function exchange(gate: URL, request: Exchange): Promise<Json | undefined> {
  const reply = await send(gate, request).catch((cause: NodeJS.ErrnoException) => {
    request.signal?.throwIfAborted();
    const message = `The gate at ${gate.origin} cannot be reached (${cause.code ?? cause.message}).`;
    throw new AskfirstError("unreachable", message, { cause });
  });
  if (reply.status === 204 && !request.fits) return undefined;
  const body = jsonIn(reply);
  if (reply.status < 300 && isJsonObject(body) && (request.fits?.(body) ?? true)) return body;
  throw faultIn(gate, reply, body);
}

// node:http and not fetch, which adds more to a call on loopback than the gate itself does.
function send(gate: URL, request: Exchange): Promise<Reply> {
  const { method, headers, signal, agent, body, timeoutMs } = request;
  const path = gate.pathname.replace(/\/$/, "") + request.path;
  return new Promise((resolve, reject) => {
    const protocol = gate.protocol === "https:" ? https : http;
    const outgoing = protocol.request(
      gate,
      { method, path, headers, signal, agent },
      (incoming) => {
        let text = "";
        incoming.setEncoding("utf8");
        incoming.on("data", (chunk) => {
          text += chunk;
        });
        incoming.on("error", reject);
        incoming.on("end", () => {
          resolve({ status: incoming.statusCode ?? 0, headers: incoming.headers, text });
        });
      },
    );
    const timer = setTimeout(() => {
      outgoing.destroy(new Error(`no reply within ${Math.round(timeoutMs)} ms`));
    }, timeoutMs);
    outgoing.on("close", () => clearTimeout(timer));
    outgoing.on("error", reject);
    outgoing.end(body);
  });
}

function jsonIn(reply: Reply): Json | undefined {
  try {
    return JSON.parse(reply.text);
  } catch {
    return undefined;
  }
}

function faultIn(gate: URL, reply: Reply, body: Json | undefined): AskfirstError {
  const problem = isJsonObject(body) ? body : {};
  let code: FaultCode = "unreachable";
  let message = `${gate.origin} answered with HTTP ${reply.status}, and not as a gate does.`;
  if (typeof problem.code === "string" && Object.hasOwn(faultStatus, problem.code)) {
    code = problem.code as FaultCode;
    message = String(problem.detail);
  } else if (reply.status === 413) {
    code = "too_large";
    message = `A proxy in front of ${gate.origin} refused the request as too large.`;
  }
  const retryAfter = retryAfterMs(reply.headers["retry-after"]);
  return Number.isNaN(retryAfter)
    ? new AskfirstError(code, message)
    : new RetryLaterError(code, message, retryAfter);
}

/** Seconds or an HTTP date; NaN if there is neither. */
function retryAfterMs(header = ""): number {
  return /^\d+$/.test(header)
    ? Number(header) * 1000
    : Math.max(0, Date.parse(header) - Date.now());
}
