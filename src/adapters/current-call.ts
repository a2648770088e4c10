import { AsyncLocalStorage } from "node:async_hooks";
import type { HandlerContext } from "../client/run.ts";

export const running = new AsyncLocalStorage<HandlerContext>();

/**
 * Inside a gated tool: its idempotency key, grant, stop signal and action. Throws anywhere else.
 *
 * @example execute: (args) => payments.refund(args, currentCall().idempotencyKey)
 */
export function currentCall(): HandlerContext {
  const context = running.getStore();
  if (!context) throw new Error("currentCall() works only while a gated tool runs.");
  return context;
}
