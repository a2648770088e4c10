import type { MiddlewareHandler } from "hono";
import { AskfirstError } from "../../fault.ts";
import type { AppEnv } from "../context.ts";

const contentSecurityPolicy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'self'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

/** On everything that the console serves. */
export const pageHeaders = {
  "content-security-policy": contentSecurityPolicy,
  "x-frame-options": "DENY",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-store",
};

/**
 * Refuses what another site makes a browser send. `SameSite` alone would let a sibling subdomain or
 * another port through. No other origin can set the header without a preflight, which never passes.
 */
export const ownPageOnly: MiddlewareHandler<AppEnv> = (c, next) => {
  const site = c.req.header("sec-fetch-site") ?? "same-origin";
  const reads = c.req.method === "GET" || c.req.method === "HEAD";
  if (site !== "same-origin" || (!reads && c.req.header("x-askfirst-console") !== "1")) {
    throw new AskfirstError("forbidden", "Only the console's own page may call this route.");
  }
  for (const [name, value] of Object.entries(pageHeaders)) c.header(name, value);
  return next();
};
