import { setMaxListeners } from "node:events";
import { Hono, type MiddlewareHandler } from "hono";
import type { Logger } from "pino";
import type { Core } from "../gate/core.ts";
import type { operations } from "../operations/table.ts";
import type { App, AppEnv, RequestContext } from "./context.ts";
import { actionEvents } from "./events.ts";
import { logRequests, stderrLog } from "./log.ts";
import { metricsOf } from "./metrics.ts";
import { METRICS, mount, PRIVATE, type Routes } from "./mount.ts";
import { openApiDocument } from "./openapi.ts";
import { problem, problemOf, problemResponse, publicProblemOf } from "./problem.ts";
import { DEFAULT_RATE, limitRate } from "./rate-limit.ts";
import { probes } from "./readiness.ts";
import { type Identify, identifyByBearer } from "./request.ts";
import { routes } from "./routes.ts";
import { Shares } from "./shares.ts";
import { Strangers } from "./strangers.ts";

/** Adds to the app. Whatever its handlers throw becomes a problem document. */
export interface Extension {
  /** Runs before any credential is asked for: pages, and routes with their own proof. */
  outer?: ((app: App) => void) | undefined;
  /** Runs before the API's routes, and under `/v1/` has `c.var.actor`. */
  inner?: ((app: App) => void) | undefined;
  /** Its settings say that a proxy in front names each caller in `X-Forwarded-For`. */
  behindProxy?: boolean | undefined;
}

export interface AppOptions {
  /** Default: the bearer credential. */
  identify?: Identify | undefined;
  extensions?: readonly Extension[] | undefined;
  /** Default: JSON lines on stderr. */
  log?: Logger | undefined;
  /** Abort it to end long polls and event streams. */
  closing?: AbortSignal | undefined;
  /** Abort it to make `/readyz` say no while all else goes on. `closing` does so too. */
  leaving?: AbortSignal | undefined;
  /** Requests a second for each credential; 0 for no limit. Default 1,000. */
  rateLimit?: number | undefined;
  /** The longest silence on an event stream. Default 15 s. */
  keepAliveMs?: number | undefined;
}

export function createApp(core: Core, options: AppOptions = {}): App {
  const { identify = identifyByBearer, extensions = [], keepAliveMs } = options;
  const { closing = new AbortController().signal, log = stderrLog() } = options;
  const { leaving = closing, rateLimit = DEFAULT_RATE } = options;
  // Every long poll and stream listens to it.
  setMaxListeners(0, closing);
  const app: App = new Hono();

  const metrics = metricsOf(core, closing);
  const shares = new Shares(core);
  const strangers = new Strangers(
    shares,
    extensions.some(({ behindProxy }) => behindProxy),
  );
  const rated = rateLimit > 0 ? limitRate(core, rateLimit) : undefined;
  const limit: MiddlewareHandler<AppEnv> = async (c, next) => {
    strangers.recognise(c);
    const share = () => shares.asCredential(c, next);
    await (rated ? rated(c, share) : share());
  };
  app.use(logRequests(log), metrics.countRequests);
  app.use((c, next) => {
    c.set("closing", closing);
    c.set("limit", limit);
    return strangers.limit(c, next);
  });
  for (const { outer } of extensions) outer?.(app);

  const identified: MiddlewareHandler<AppEnv> = async (c, next) => {
    c.set("actor", await identify(c, core));
    c.set("identifyAgain", () => identify(c, core));
    c.header("cache-control", "no-store");
    c.header("x-content-type-options", "nosniff");
    await next();
  };
  for (const path of [`${PRIVATE}*`, METRICS]) app.use(path, identified, limit);
  for (const { inner } of extensions) inner?.(app);

  let document: object | undefined;
  mount(app, core, {
    ...routes,
    ...probes(core, () => leaving.aborted || closing.aborted),
    events: (_, c) => actionEvents(c, core, keepAliveMs),
    metrics: (_, c) => metrics.scrape(c),
    jwks: async (_, c) => c.json(core.keyring.jwks()),
    async openApi(_, c) {
      document ??= openApiDocument();
      return c.json(document);
    },
  } satisfies Routes<keyof typeof operations>);

  app.notFound((c) => noRoute(app, c));
  app.onError((error, c) =>
    problemResponse(c.get("actor") ? problemOf(error) : publicProblemOf(error)),
  );
  return app;
}

function noRoute(app: App, c: RequestContext): Response {
  const allowed = ["GET", "POST", "PUT", "PATCH", "DELETE"].filter((method) => {
    const [matches] = app.router.match(method, c.req.path);
    return matches.some(([[, route]]) => route.method === method);
  });
  if (allowed.length === 0 || allowed.includes(c.req.method)) {
    return problemResponse(problem("not_found", "There is no such route. See /openapi.json."));
  }
  const allow = allowed.join(", ");
  return problemResponse(problem("method_not_allowed", `This route takes ${allow}.`), { allow });
}
