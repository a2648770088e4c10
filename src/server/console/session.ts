import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { AskfirstError } from "../../fault.ts";
import type { Core } from "../../gate/core.ts";
import type { Actor } from "../../people/actor.ts";
import type { RequestContext } from "../context.ts";

/** One of the console's cookies. Scripts never see it, and over HTTPS it is bound to the host. */
export function cookieOf(core: Core, purpose: string, sameSite: "Strict" | "Lax") {
  const secure = core.publicUrl?.startsWith("https:") ?? false;
  // Cookies ignore the port, so two gates on one machine need different names.
  const gate = core.keyring.keyedHash("cookie").slice(0, 8);
  const name = `${secure ? "__Host-" : ""}askfirst-${purpose}-${gate}`;
  const options = { path: "/", httpOnly: true, secure, sameSite };
  return {
    read: (c: RequestContext, suffix = "") => getCookie(c, name + suffix),
    write: (c: RequestContext, value: string, lifetimeMs: number, suffix = "") =>
      setCookie(c, name + suffix, value, { ...options, maxAge: lifetimeMs / 1000 }),
    clear: (c: RequestContext, suffix = "") => deleteCookie(c, name + suffix, options),
    /** Of a purpose that has several cookies, those that the browser sent, the oldest first. */
    suffixes: (c: RequestContext) =>
      Object.keys(getCookie(c))
        .filter((each) => each.startsWith(name))
        .map((each) => each.slice(name.length)),
  };
}

export const sessionCookie = (core: Core) => cookieOf(core, "session", "Strict");

/** Reads the directory on every request, so a removal takes effect at once. */
export async function identifyBySession(c: RequestContext, core: Core): Promise<Actor> {
  const secret = sessionCookie(core).read(c);
  if (!secret) throw new AskfirstError("unauthorized", "Sign in first.");
  return core.authenticate(secret, "console");
}
