import { compress } from "hono/compress";
import { consoleHandlers } from "../../gate/console/handlers.ts";
import type { Core } from "../../gate/core.ts";
import { passkeySite } from "../../gate/passkeys/ceremony.ts";
import { signInByPasskey, signInChallenge } from "../../gate/passkeys/sign-in.ts";
import { declareProvider, endSession, invite, readLink, redeemLink } from "../../gate/sign-in.ts";
import type { ConsoleReplies } from "../../operations/console-replies.ts";
import { type Name, rows } from "../../operations/table.ts";
import type { Extension } from "../app.ts";
import { pageEvents } from "../events.ts";
import { mount, type Routes } from "../mount.ts";
import { routes } from "../routes.ts";
import { Attempts } from "./attempts.ts";
import { BUILT, mountFiles } from "./files.ts";
import { LINK_LIFETIME_MS, signInLink } from "./link.ts";
import { mountOidc } from "./oidc.ts";
import { ownPageOnly } from "./protections.ts";
import { identifyBySession, sessionCookie } from "./session.ts";
import type { ConsoleSettings } from "./settings.ts";

export interface ConsoleOptions extends ConsoleSettings {
  /** The folder of the built page. */
  files?: string | undefined;
}

type BeforeSession =
  "signInMethods" | "lookAtLink" | "signIn" | "signInChallenge" | "signInByPasskey";

const inSession: Routes<Exclude<keyof ConsoleReplies, BeforeSession>> = {
  ...Object.fromEntries(Object.entries(routes).filter(([name]) => rows[name as Name].console)),
  ...consoleHandlers,
  proposals: async (call) => (await import("./proposals.ts")).proposals(call),
  changes: ({ core }, c) => pageEvents(c, core),
  async signOut({ core, actor }, c) {
    const cookie = sessionCookie(core);
    await endSession(core, actor, cookie.read(c) ?? "");
    cookie.clear(c);
  },
  async invite(call) {
    const secret = await invite(call.core, call.actor, call.id(), LINK_LIFETIME_MS);
    return { link: signInLink(call.core.publicUrl ?? "", secret) };
  },
};

/** The review console: its page, and under `/console/` the routes that take its cookie. */
export function consoleExtension(core: Core, options: ConsoleOptions = {}): Extension {
  const { oidc, behindProxy = false, files = BUILT } = options;
  const attempts = new Attempts(core.now, behindProxy);
  const beforeSession: Routes<BeforeSession> = {
    signInMethods: async () => ({
      oidc: oidc !== undefined,
      passkeySite: (!oidc && passkeySite(core)) || null,
    }),
    signInChallenge: async () => signInChallenge(core),
    async signInByPasskey(call, c) {
      const answer = call.input();
      const { secret, lifetime } = await attempts.limit(c, () => signInByPasskey(core, answer));
      sessionCookie(core).write(c, secret, lifetime);
    },
    async lookAtLink(call, c) {
      const { token } = call.input();
      const { person } = await attempts.limit(c, () => readLink(core, token));
      return { email: person.email, tenant: person.tenant, locale: person.locale };
    },
    async signIn(call, c) {
      const { token } = call.input();
      const { secret, lifetime } = await attempts.limit(c, () => redeemLink(core, token));
      sessionCookie(core).write(c, secret, lifetime);
    },
  };
  return {
    behindProxy,
    outer(app) {
      mountFiles(app, core, files);
      if (oidc) mountOidc(app, core, oidc, attempts);
      app.use("/console/*", ownPageOnly);
      if (oidc) app.use("/console/*", (_, next) => declareProvider(core, oidc).then(next));
      mount(app, core, beforeSession, "/console");

      app.use("/console/*", async (c, next) => {
        c.set("actor", await identifyBySession(c, core));
        c.set("identifyAgain", () => identifyBySession(c, core));
        await c.var.limit(c, next);
      });
      for (const list of [rows.inbox, rows.history]) app.use(`/console${list.path}`, compress());
      mount(app, core, inSession, "/console");
    },
  };
}
