import { createRequire } from "node:module";
import type { Span, Tracer } from "@opentelemetry/api";
import type { Action } from "../actions/action.ts";
import { AskfirstError } from "../fault.ts";

/** `SpanStatusCode.ERROR`. */
const ERROR = 2;

type Traced = Pick<Action, "id" | "decision" | "observed" | "state" | "reason">;

/** What a span is told while its call goes on. */
export interface Waiting {
  /** Milliseconds spent waiting for a person, or for another claimant. */
  ms: number;
}

let tracer: Tracer | null | undefined;

/** Loaded without an `await`, since a guard copies its arguments before its first one. */
function hostTracer(): Tracer | null {
  try {
    const require = createRequire(import.meta.url);
    const api: typeof import("@opentelemetry/api") = require("@opentelemetry/api");
    return api.trace.getTracer("askfirst");
  } catch {
    return null;
  }
}

function currentTracer(): Tracer | null {
  if (tracer === undefined) tracer = hostTracer();
  return tracer;
}

/** Makes a call a span of the host's trace, if the host has OpenTelemetry. */
export function traced<Ending extends Traced>(
  tool: string,
  call: (waiting: Waiting) => Promise<Ending>,
): Promise<Ending> {
  const waiting = { ms: 0 };
  const inSpan = async (span: Span) => {
    try {
      const ending = await call(waiting);
      describe(span, ending, waiting);
      return ending;
    } catch (error) {
      // A message may quote an argument.
      span.setAttribute("error.type", error instanceof AskfirstError ? error.code : "_OTHER");
      span.setStatus({ code: ERROR });
      throw error;
    } finally {
      span.end();
    }
  };
  const attributes = { "askfirst.tool": tool };
  return (
    currentTracer()?.startActiveSpan(`askfirst ${tool}`, { attributes }, inSpan) ?? call(waiting)
  );
}

/** For a call on which a framework pauses, and which so reaches no guard until it is resumed. */
export function tracePause(action: Action, startTime: number): void {
  const attributes = { "askfirst.tool": action.tool };
  const span = currentTracer()?.startSpan(`askfirst ${action.tool}`, { attributes, startTime });
  if (span) describe(span, action, { ms: Date.now() - startTime });
  span?.end();
}

/** Only ids and the gate's own codes: a summary, a message or a result may hold an argument. */
function describe(span: Span, { id, decision, observed, state, reason }: Traced, waiting: Waiting) {
  span.setAttributes({
    "askfirst.action": id,
    "askfirst.decision": decision,
    "askfirst.state": state,
    "askfirst.reason": reason.code,
    "askfirst.wait_ms": Math.round(waiting.ms),
    ...(observed && {
      "askfirst.observed.decision": observed.decision,
      "askfirst.observed.code": observed.code,
    }),
  });
  if (state === "failed" || state === "unknown") span.setStatus({ code: ERROR });
}
