import { Readable } from "node:stream";
import { waitMs } from "../client/wait.ts";
import { AskfirstError } from "../fault.ts";
import { handlers } from "../gate/api.ts";
import { Call } from "../gate/call.ts";
import { listDeadLetters, retryDeadLetters } from "../gate/dead-letters.ts";
import { snapshot } from "../json/snapshot.ts";
import { readerFor } from "../messages/reader.ts";
import {
  check,
  exportQuery,
  LONGEST_WAIT_SECONDS,
  reportQuery,
  waitQuery,
} from "../operations/inputs.ts";
import { type Method, type NameWith, operations } from "../operations/table.ts";
import { reportCsv } from "../oversight/report/csv.ts";
import { reportHtml } from "../oversight/report/html.ts";
import { readPeriod } from "../oversight/report/period.ts";
import { buildReport } from "../oversight/report/report.ts";
import { type Actor, seesTenant } from "../people/actor.ts";
import { onDeparture, type RequestContext } from "./context.ts";
import type { Routes } from "./mount.ts";

/** The API, but for the routes that speak of one running server, which `createApp` adds. */
export const routes: Routes<Method | NameWith<{ console: true }>> = {
  ...handlers,
  get: longPoll,

  async exportAudit({ core, actor }, c) {
    const tenant = overseenTenant(actor, "The audit log");
    const personal = check(exportQuery, c.req.query()).personal === "true";
    const lines = core.audit.export({ tenant, personal }, actor);
    const headers = { "content-type": operations.exportAudit.media };
    if (c.req.method === "HEAD") return c.body(null, 200, headers);
    const stream = Readable.toWeb(Readable.from(withNewlines(lines), { objectMode: false }));
    return c.body(stream as ReadableStream, 200, headers);
  },
  checkpoint: async ({ core, actor }) => ({
    checkpoint: await core.audit.checkpoint(overseenTenant(actor, "The audit log")),
  }),

  oversight: async (call, c) => c.json((await reportFor(call, c)).report),
  oversightHtml: download("html", reportHtml),
  oversightCsv: download("csv", reportCsv),

  listDeadLetters: (call) => listDeadLetters(call.core, call.actor, call.input().cursor),
  retryDeadLetters: async ({ core, actor, given }) => ({
    retried: await retryDeadLetters(core, actor, snapshot(given.input)),
  }),
};

/** Replies with the action as it stands when the wait ends, or when the server closes. */
async function longPoll({ core, actor, given }: Call, c: RequestContext) {
  const { wait, until } = check(waitQuery, c.req.query(), "query");
  const seconds = Math.min(waitMs(wait) / 1000, LONGEST_WAIT_SECONDS);
  const get = (input?: object) => handlers.get(new Call(core, actor, "get", { ...given, input }));
  if (seconds === 0) return get();

  const departed = new AbortController();
  const release = onDeparture(c, () => departed.abort());
  try {
    const action = await get({ wait: seconds, until, signal: departed.signal });
    // The credential may have been revoked meanwhile.
    await c.var.identifyAgain();
    return action;
  } finally {
    release();
  }
}

function overseenTenant(actor: Actor, what: string): string {
  if (seesTenant(actor)) return actor.tenant;
  throw new AskfirstError("forbidden", `${what} needs the admin or auditor role.`);
}

async function* withNewlines(lines: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const line of lines) yield `${line}\n`;
}

async function reportFor({ core, actor }: Call, c: RequestContext) {
  const tenants = [overseenTenant(actor, "The report")];
  const query = check(reportQuery, c.req.query());
  const locale = query.locale ?? readerFor(actor, await core.policy()).locale;
  const report = await buildReport(core, {
    tenants,
    period: readPeriod(query, core.now()),
    locale,
    anonymous: query.anonymous === "true",
    signal: c.req.raw.signal,
  });
  return { report, locale };
}

function download(kind: "html" | "csv", render: typeof reportHtml) {
  return async (call: Call, c: RequestContext) => {
    const { report, locale } = await reportFor(call, c);
    return c.body(render(report, locale), 200, {
      "content-type": `text/${kind}; charset=utf-8`,
      "content-disposition": `attachment; filename="oversight-${report.since.slice(0, 10)}.${kind}"`,
    });
  };
}
