import { z } from "zod";
import { check, identifier, numberedPageInput, reasonInput } from "../actions/inputs.ts";
import { AskfirstError } from "../fault.ts";
import type { Core } from "../gate/core.ts";
import { plantInput } from "../gate/drills/candidates.ts";
import { listDrills, plantDrill, switchDrills, switchInput } from "../gate/drills/drills.ts";
import { incidentsFor } from "../gate/incidents.ts";
import { readerFor } from "../messages/reader.ts";
import { reportCsv } from "../oversight/report/csv.ts";
import { reportHtml } from "../oversight/report/html.ts";
import { readPeriod } from "../oversight/report/period.ts";
import { buildReport } from "../oversight/report/report.ts";
import type { Report } from "../oversight/report/shape.ts";
import { seesTenant } from "../people/actor.ts";
import { type Locale, locales } from "../policy/locale.ts";
import type { RequestContext } from "./context.ts";
import type { Operation } from "./operation.ts";
import * as reply from "./oversight-schemas.ts";
import { listQuery, readJson } from "./request.ts";
import { pageOf } from "./schemas.ts";

const AUDITOR = "An admin or an auditor, for their own tenant";
const OVERSEER = "An eligible person, or an admin";

const time = z.string().max(100).optional();
const reportQuery = z.strictObject({
  since: time.describe("A date, a time, or an age such as 30d. By default 90d."),
  until: time.describe("A date is included."),
  quarter: time.describe("Such as 2026-Q4, instead of since and until."),
  locale: z.enum(locales).optional(),
  anonymous: z.enum(["true", "false"]).optional().describe("Name reviewers by their opaque ids."),
});

/** The report, drills and incidents. The console serves the same routes to its sessions. */
export function oversightOperations(core: Core): Operation[] {
  return [...reportOperations(core), ...drillOperations(core), ...incidentOperations(core)];
}

function reportOperations(core: Core): Operation[] {
  async function reportFor(c: RequestContext): Promise<[Report, Locale]> {
    const { actor } = c.var;
    if (!seesTenant(actor)) {
      throw new AskfirstError("forbidden", "The report needs the admin or auditor role.");
    }
    const query = check(reportQuery, c.req.query());
    const locale = query.locale ?? readerFor(actor, await core.policy()).locale;
    const report = await buildReport(core, {
      tenants: [actor.tenant],
      period: readPeriod(query, core.now()),
      locale,
      anonymous: query.anonymous === "true",
      signal: c.req.raw.signal,
    });
    return [report, locale];
  }

  const common = { method: "GET", who: AUDITOR, query: reportQuery } as const;
  const download = (kind: "html" | "csv", render: typeof reportHtml): Operation => ({
    ...common,
    name: kind === "html" ? "oversightHtml" : "oversightCsv",
    path: `/v1/report.${kind}`,
    summary: `Export the oversight report as ${kind.toUpperCase()}`,
    reply: z.string(),
    media: `text/${kind}`,
    async handle(c) {
      const [report, locale] = await reportFor(c);
      return c.body(render(report, locale), 200, {
        "content-type": `text/${kind}; charset=utf-8`,
        "content-disposition": `attachment; filename="oversight-${report.since.slice(0, 10)}.${kind}"`,
      });
    },
  });
  return [
    {
      ...common,
      name: "oversight",
      path: "/v1/report",
      summary: "Report what reviewers did with the asks of a period, and what needs attention",
      reply: reply.report,
      handle: async (c) => c.json((await reportFor(c))[0]),
    },
    download("html", reportHtml),
    download("csv", reportCsv),
  ];
}

function drillOperations(core: Core): Operation[] {
  return [
    {
      name: "drills",
      method: "GET",
      path: "/v1/drills",
      summary: "Say whether drills are on, and list the latest",
      who: AUDITOR,
      query: numberedPageInput,
      reply: pageOf(reply.drill).extend({ on: z.boolean() }),
      handle: async (c) => c.json(await listDrills(core, c.var.actor, listQuery(c))),
    },
    {
      name: "switchDrills",
      method: "PATCH",
      path: "/v1/drills",
      summary: "Turn drills on or off; off withdraws any that wait",
      who: "An admin",
      body: switchInput,
      async handle(c) {
        await switchDrills(core, c.var.actor, await readJson(c));
        return c.body(null, 204);
      },
    },
    {
      name: "plantDrill",
      method: "POST",
      path: "/v1/drills",
      summary: "Put a known-bad proposal, which can never run, before the reviewers",
      who: "An admin",
      body: plantInput,
      reply: reply.drill,
      handle: async (c) => c.json(await plantDrill(core, c.var.actor, await readJson(c))),
    },
  ];
}

function incidentOperations(core: Core): Operation[] {
  const incidents = (c: RequestContext) => incidentsFor(core, c.var.actor);
  const idOf = (c: RequestContext) => check(identifier, c.req.param("id"), "id");
  const who = "A person, an admin or an auditor, in their own scope";
  return [
    {
      name: "incidents",
      method: "GET",
      path: "/v1/incidents",
      summary: "List the latest actions that are marked as incidents",
      who,
      query: numberedPageInput,
      reply: pageOf(reply.incident),
      handle: async (c) => c.json(await incidents(c).list(listQuery(c))),
    },
    {
      name: "incident",
      method: "GET",
      path: "/v1/actions/{id}/incident",
      summary: "Read an action's mark as an incident, which is null if it has none",
      who,
      reply: z.object({ incident: reply.incident.nullable() }),
      handle: async (c) => c.json({ incident: await incidents(c).get(idOf(c)) }),
    },
    {
      name: "markIncident",
      method: "POST",
      path: "/v1/actions/{id}/incident",
      summary: "Record that an action should not have run",
      who: OVERSEER,
      body: reasonInput,
      reply: reply.incident,
      handle: async (c) => c.json(await incidents(c).mark(idOf(c), await readJson(c))),
    },
    {
      name: "clearIncident",
      method: "POST",
      path: "/v1/actions/{id}/clear-incident",
      summary: "Take a mistaken mark back",
      who: OVERSEER,
      body: reasonInput,
      async handle(c) {
        await incidents(c).clear(idOf(c), await readJson(c));
        return c.body(null, 204);
      },
    },
  ];
}
