import { z } from "zod";
import type { DrillView } from "../gate/drills/drills.ts";
import { plantedFlaws } from "../gate/drills/flaws.ts";
import type { IncidentView } from "../gate/incidents.ts";

// These only describe replies, for the OpenAPI document. Nothing is parsed with them.

const text = z.string();
const count = z.int().min(0);
const time = text.meta({ format: "date-time" });
const each = (value: z.ZodNumber) =>
  z.object({ approved: value, edited: value, rejected: value, expired: value });

const decided = each(count).extend({
  name: text,
  rates: each(z.number()).nullable(),
  timeToDecide: z.object({ median: count, p90: count }).nullable().describe("In milliseconds."),
});
const row = decided.extend({ allowed: count, asked: count, blocked: count });
const drills = z.object({ caught: count, missed: count });

export const incident = z.object({
  action: text,
  tool: text,
  agent: text,
  unattended: z.boolean(),
  markedAt: time,
  markedBy: text.optional(),
  reason: text.optional(),
}) satisfies z.ZodType<IncidentView>;

export const drill = z.object({
  id: text.describe("The action's id."),
  tool: text,
  agent: text,
  approvers: z.array(text),
  flaw: z.enum([...plantedFlaws, "written"]),
  result: z.enum(["pending", "caught", "missed", "expired", "withdrawn"]),
  decidedBy: text.optional(),
  createdAt: time,
}) satisfies z.ZodType<DrillView>;

export const report = z.object({
  since: time,
  until: time,
  total: row,
  tools: z.array(row),
  classes: z.array(row),
  tenants: z.array(row),
  queues: z.array(row),
  reviewers: z.array(decided.extend({ ...drills.shape, hasty: count })),
  trend: z.object({ days: count, points: z.array(each(count).extend({ start: time })) }),
  waits: z.array(z.object({ below: count.nullable(), decisions: count })),
  drills: drills.extend({ expired: count, catchRate: z.number().nullable() }),
  incidents: z.object({
    count,
    items: z.array(incident.pick({ action: true, tool: true, unattended: true, markedAt: true })),
  }),
  flags: z.array(z.looseObject({ code: text, subject: text, message: text })),
});
