import type { MiddlewareHandler } from "hono";
import { routePath } from "hono/route";
import { type Logger, pino } from "pino";
import type { Actor } from "../people/actor.ts";
import type { AppEnv } from "./context.ts";
import { problemOf } from "./problem.ts";

export function stderrLog(): Logger {
  return pino({ base: null, timestamp: pino.stdTimeFunctions.isoTime }, process.stderr);
}

/**
 * One line a request. It holds the route's pattern and the actor's opaque id, and never a path,
 * query, header, body or error message: any of those may hold an argument or a credential.
 */
export function logRequests(log: Logger): MiddlewareHandler<AppEnv> {
  return async (c, next) => {
    const started = performance.now();
    await next();
    const { status } = c.res;
    const level = levelOf(status, c.req.method, c.error);
    if (!log.isLevelEnabled(level)) return;
    const actor: Actor | undefined = c.get("actor");
    const line = {
      method: c.req.method,
      route: routePath(c, -1),
      status,
      ms: Math.round((performance.now() - started) * 10) / 10,
      tenant: actor?.tenant,
      actor: actor?.id,
      code: c.error && problemOf(c.error).code,
      error: status >= 500 && c.error ? traceOf(c.error) : undefined,
    };
    log[level](line, "request");
  };
}

function levelOf(
  status: number,
  method: string,
  error: Error | undefined,
): "error" | "warn" | "info" | "debug" {
  // A node that is shutting down says 503 with nothing having gone wrong.
  if (status >= 500 && error) return "error";
  if (status >= 400) return "warn";
  // Executors and health checks read every second.
  return method === "GET" || method === "HEAD" ? "debug" : "info";
}

/** What kind of error it was and where it arose, without its message. */
export function traceOf(error: unknown, depth = 0): object | undefined {
  if (!(error instanceof Error) || depth > 3) return undefined;
  const { name, message, stack = "", cause } = error;
  const start = stack.indexOf(message);
  const frames = start < 0 ? [] : stack.slice(start + message.length).match(/(?<=^ {4}at ).*/gm);
  const code = "code" in error ? String(error.code) : undefined;
  return { name, code, frames, cause: traceOf(cause, depth + 1) };
}
