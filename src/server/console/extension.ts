import { compress } from "hono/compress";
import { z } from "zod";
import { check, identifier } from "../../actions/inputs.ts";
import { opened, status } from "../../gate/console/action.ts";
import { readEntry, requireAuditor, searchLog } from "../../gate/console/audit.ts";
import { history, inbox, overview } from "../../gate/console/lists.ts";
import { budgetUse, policyTable } from "../../gate/console/policy.ts";
import { type Viewer, viewerOf } from "../../gate/console/rows.ts";
import { previewEdit, previewRejection, rejectMany } from "../../gate/console/votes.ts";
import type { Core } from "../../gate/core.ts";
import { declareProvider, invite } from "../../gate/sign-in.ts";
import { readerFor } from "../../messages/reader.ts";
import type { Api } from "../../operations/api.ts";
import type { Me } from "../../operations/console-replies.ts";
import { readHead } from "../../store/audit-log.ts";
import { apiOperations } from "../api-operations.ts";
import type { Extension } from "../app.ts";
import { auditOperations } from "../audit-operations.ts";
import type { App, RequestContext } from "../context.ts";
import { deadLetterOperations } from "../dead-letter-operations.ts";
import { mount } from "../operation.ts";
import { oversightOperations } from "../oversight-operations.ts";
import { readJson } from "../request.ts";
import { Attempts } from "./attempts.ts";
import { changes } from "./changes.ts";
import { BUILT, mountFiles } from "./files.ts";
import { LINK_LIFETIME_MS, signInLink } from "./link.ts";
import { mountOidc } from "./oidc.ts";
import { ownPageOnly } from "./protections.ts";
import { identifyBySession, readLink, signInByLink, signOut } from "./session.ts";
import type { ConsoleSettings } from "./settings.ts";

/** What a session may call as it is. */
const shared: readonly string[] = [
  "reject",
  "requestChanges",
  "cancel",
  "resolve",
  "stop",
  "reveal",
  "getAppeal",
  "appeals",
  "answerAppeal",
  "holds",
  "liftHold",
  "freezes",
  "freeze",
  "unfreeze",
  "people",
  "addPerson",
  "changePerson",
  "removePerson",
  "revokeTokens",
  "setPreferences",
  "keys",
  "createKey",
  "revokeKey",
] satisfies (keyof Api)[];

export interface ConsoleOptions extends ConsoleSettings {
  /** The folder of the built page. */
  files?: string | undefined;
}

/** The review console: its page, and under `/console/` the routes that take its cookie. */
export function consoleExtension(core: Core, options: ConsoleOptions = {}): Extension {
  const { oidc, behindProxy = false, files = BUILT } = options;
  const attempts = new Attempts(core.now, behindProxy);
  return {
    behindProxy,
    outer(app) {
      mountFiles(app, core, files);
      if (oidc) mountOidc(app, core, oidc, attempts);
      app.use("/console/*", ownPageOnly);
      if (oidc) app.use("/console/*", (_, next) => declareProvider(core, oidc).then(next));
      app.get("/console/sign-in", (c) => c.json({ oidc: oidc !== undefined }));
      mountLinks(app, core, attempts);

      app.use("/console/*", async (c, next) => {
        c.set("actor", await identifyBySession(c, core));
        c.set("identifyAgain", () => identifyBySession(c, core));
        await c.var.limit(c, next);
      });
      mountReads(app, core);
      mountWrites(app, core);
      const own = apiOperations(core).filter(({ name }) => shared.includes(name));
      const all = [
        ...own,
        ...auditOperations(core),
        ...oversightOperations(core),
        ...deadLetterOperations(core),
      ];
      mount(
        app,
        all.map((operation) => ({ ...operation, path: `/console${operation.path}` })),
      );
    },
  };
}

function mountLinks(app: App, core: Core, attempts: Attempts): void {
  const tokenOf = async (c: RequestContext) =>
    check(z.object({ token: identifier }), await readJson(c)).token;
  app.post("/console/sign-in/look", async (c) => {
    const token = await tokenOf(c);
    const { person } = await attempts.limit(c, () => readLink(core, token));
    return c.json({ email: person.email, locale: person.locale });
  });
  app.post("/console/sign-in", async (c) => {
    const token = await tokenOf(c);
    await attempts.limit(c, () => signInByLink(c, core, token));
    return c.body(null, 204);
  });
}

const idOf = (c: RequestContext) => check(identifier, c.req.param("id"), "id");

function mountReads(app: App, core: Core): void {
  const read = (path: string, reply: (viewer: Viewer, c: RequestContext) => Promise<object>) =>
    app.get(`/console/${path}`, async (c) =>
      c.json(await reply(await viewerOf(core, c.var.actor), c)),
    );
  app.get("/console/changes", (c) => changes(c, core));
  for (const list of ["inbox", "history"]) app.use(`/console/${list}`, compress());
  read("me", me);
  read("overview", overview);
  read("inbox", (viewer, c) => inbox(viewer, c.req.query()));
  read("history", (viewer, c) => history(viewer, c.req.query()));
  read("actions/:id", (viewer, c) => opened(viewer, idOf(c)));
  read("actions/:id/status", (viewer, c) => status(viewer, idOf(c)));
  read("policy", ({ actor }) => policyTable(core, actor));
  read("budgets", ({ actor }) => budgetUse(core, actor));
  read("audit", ({ actor }, c) => searchLog(core, actor, c.req.query()));
  read("audit/:seq{[0-9]{1,15}}", ({ actor }, c) =>
    readEntry(core, actor, Number(c.req.param("seq"))),
  );
  read("audit/head", ({ actor }) => {
    requireAuditor(actor);
    return readHead(core.database, actor.tenant);
  });
  read("audit/verify", ({ actor }) => {
    requireAuditor(actor);
    return core.audit.verify({ tenant: actor.tenant });
  });
}

function mountWrites(app: App, core: Core): void {
  const write = (path: string, run: (c: RequestContext, body: unknown) => Promise<unknown>) =>
    app.post(`/console/${path}`, async (c) => c.json((await run(c, await readJson(c))) ?? {}));
  write("sign-out", (c) => signOut(c, core));
  const votes = { approve: "approve", done: "markDone", edit: "edit" } as const;
  for (const [path, name] of Object.entries(votes)) {
    write(`actions/:id/${path}`, async (c, body) => {
      // Each method checks its own input.
      await core.api(c.var.actor)[name](idOf(c), body as never);
    });
  }
  write("actions/:id/preview", (c, body) => previewEdit(core, c.var.actor, idOf(c), body));
  write("rejection/preview", (c, body) => previewRejection(core, c.var.actor, body));
  write("rejection", (c, body) => rejectMany(core, c.var.actor, body));
  write("people/:id/link", async (c) => {
    const secret = await invite(core, c.var.actor, idOf(c), LINK_LIFETIME_MS);
    return { link: signInLink(core.publicUrl ?? "", secret) };
  });
}

async function me({ core, actor, people }: Viewer): Promise<Me> {
  const policy = await core.policy();
  const person = people.find(({ id }) => id === actor.id);
  const { tenant, name: email, roles } = actor;
  const open = policy.tenants.has(tenant) ? [] : (["locale", "timeZone"] as const);
  const unchosen = open.filter((name) => person?.[name] === undefined);
  const away = person?.away ?? false;
  return { ...readerFor(actor, policy), email, tenant, roles, away, unchosen, now: core.now() };
}
