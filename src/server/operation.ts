import type { z } from "zod";
import { PARAMETER, type Route } from "../client/routes.ts";
import type { App, RequestContext } from "./context.ts";

/** One route with its description. The app serves it and the OpenAPI document lists it. */
export interface Operation extends Route {
  /** Unique; the OpenAPI `operationId`. */
  name: string;
  summary: string;
  /** Who may call it, in words. */
  who: string;
  headers?: z.ZodObject | undefined;
  query?: z.ZodObject | undefined;
  body?: z.ZodType | undefined;
  /** With none, the reply is 204. */
  reply?: z.ZodType | undefined;
  /** The reply's media type, if it is not JSON. */
  media?: string | undefined;
  handle(c: RequestContext): Response | Promise<Response>;
}

/** Every path that starts with this needs a credential. */
export const PRIVATE = "/v1/";
/** So does this one, which is where Prometheus looks. */
export const METRICS = "/metrics";

export function mount(app: App, operations: readonly Operation[]): void {
  for (const { method, path, handle } of operations) {
    app.on(method, path.replace(new RegExp(PARAMETER, "g"), ":$1"), handle);
  }
}
