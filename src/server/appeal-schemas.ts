import { z } from "zod";
import { appealOutcomes } from "../actions/appeal-record.ts";
import type { Appeal, Explanation } from "../actions/appeal-view.ts";
import { action, objectOf } from "./schemas.ts";

const text = z.string();
const time = z.string().meta({ format: "date-time" });
const personal = text.optional().describe("Left out of lists, and gone after an erasure.");

const explanation = objectOf<Explanation>({
  decision: text.describe("What the gate did."),
  why: text,
  rules: z
    .array(z.object({ text, decided: z.boolean() }))
    .describe("The tool's rules and budgets. An agent's key gets only the one that decided."),
  inputs: z.array(z.object({ name: text, value: text })),
});

export const appeal = objectOf<Appeal>({
  action,
  state: z.enum(["open", ...appealOutcomes]).describe("The outcomes speak of the decision."),
  role: text.describe("The role that answers it."),
  filedAt: time,
  answerBy: time,
  overdue: z.boolean().describe("The deadline passed with no answer."),
  requester: personal,
  reason: personal,
  answer: z.object({ by: text, at: time, reason: personal }).optional(),
  causedByYou: z
    .boolean()
    .optional()
    .describe("Your own decision blocked it, so you cannot answer."),
  explanation: explanation.optional().describe("Left out of lists."),
  url: text.optional().describe("Where a person answers it."),
});

export const appealPage = z.object({ items: z.array(appeal), next: text.nullable() });
