import { Readable } from "node:stream";
import { z } from "zod";
import { check } from "../actions/inputs.ts";
import { AskfirstError } from "../fault.ts";
import type { Core } from "../gate/core.ts";
import { seesTenant } from "../people/actor.ts";
import type { RequestContext } from "./context.ts";
import type { Operation } from "./operation.ts";

const LINES = "application/x-ndjson";
const who = "An admin or an auditor, for their own tenant";
const exportQuery = z.object({ personal: z.enum(["true", "false"]).optional() });

export function auditOperations(core: Core): Operation[] {
  return [
    {
      name: "exportAudit",
      method: "GET",
      path: "/v1/audit/export",
      summary: "Export the audit log, with personal data withheld unless asked for",
      who,
      query: exportQuery,
      reply: z.string().describe("One JSON line for each entry."),
      media: LINES,
      handle(c) {
        const tenant = auditedTenant(c);
        const personal = check(exportQuery, c.req.query()).personal === "true";
        const lines = core.audit.export({ tenant, personal }, c.var.actor);
        if (c.req.method === "HEAD") return c.body(null, 200, { "content-type": LINES });
        const stream = Readable.toWeb(Readable.from(withNewlines(lines), { objectMode: false }));
        return c.body(stream as ReadableStream, 200, { "content-type": LINES });
      },
    },
    {
      name: "checkpoint",
      method: "GET",
      path: "/v1/audit/checkpoint",
      summary: "Sign the audit log's present head; keep the reply away from the gate",
      who,
      reply: z.object({ checkpoint: z.string() }),
      handle: async (c) => c.json({ checkpoint: await core.audit.checkpoint(auditedTenant(c)) }),
    },
  ];
}

function auditedTenant(c: RequestContext): string {
  if (!seesTenant(c.var.actor)) {
    throw new AskfirstError("forbidden", "The audit log needs the admin or auditor role.");
  }
  return c.var.actor.tenant;
}

async function* withNewlines(lines: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const line of lines) yield `${line}\n`;
}
