import { z } from "zod";
import {
  identifier,
  markDoneInput,
  numberedPageInput,
  reasonInput,
  rejectInput,
} from "../actions/inputs.ts";
import { states, urgencies } from "../actions/state.ts";
import { isJsonObject, type JsonObject } from "../json/value.ts";
import { answerInput } from "../people/passkey.ts";
import { locales } from "../policy/locale.ts";

// Every schema that a row may name as its input. Those of commands stay with the commands.
export * from "../actions/appeal-inputs.ts";
export * from "../actions/drill-inputs.ts";
export * from "../actions/inputs.ts";
export * from "../people/inputs.ts";
export { answerInput, enrolInput } from "../people/passkey.ts";

export const LONGEST_WAIT_SECONDS = 300;
export const DEAD_LETTERS_A_PAGE = 100;
const MOST_PICKED = 1000;

export const waitQuery = z.strictObject({
  wait: z
    .string()
    .optional()
    .describe(
      `Seconds, or a duration such as 30s. The reply comes within ${LONGEST_WAIT_SECONDS}.`,
    ),
  until: z
    .enum(["decided", "ended"])
    .optional()
    .describe("`decided` waits while it is pending; `ended` also while it is approved or running."),
});

export const exportQuery = z.object({ personal: z.enum(["true", "false"]).optional() });

const time = z.string().max(100).optional();
export const reportQuery = z.strictObject({
  since: time.describe("A date, a time, or an age such as 30d. By default 90d."),
  until: time.describe("A date is included."),
  quarter: time.describe("Such as 2026-Q4, instead of since and until."),
  locale: z.enum(locales).optional(),
  anonymous: z.enum(["true", "false"]).optional().describe("Name reviewers by their opaque ids."),
});

export const cursorQuery = z.object({ cursor: identifier.optional() });

export const retryInput = z.strictObject({
  ids: z.array(identifier).min(1).max(DEAD_LETTERS_A_PAGE),
});

export const linkInput = z.object({ token: identifier });

export const passkeyInput = z.strictObject({ id: z.string() });
export const challengeInput = markDoneInput.pick({ revision: true });
export const signedVoteInput = markDoneInput.extend({ answer: answerInput });

export const searchQuery = z.object({
  q: z.string().max(200).default(""),
  cursor: z
    .string()
    .regex(/^\d{1,16}(?:-\d{1,16})?$/, "must be the `next` of an earlier page")
    .optional(),
});

export const filterQuery = searchQuery.extend({
  scope: z.enum(["mine", "all"]).default("mine"),
  state: z.enum(states).optional(),
  urgency: z.enum(urgencies).optional(),
  tool: identifier.optional(),
  agent: identifier.optional(),
});

export const rejectionInput = rejectInput.omit({ revision: true }).extend({
  picked: z
    .array(z.strictObject({ id: identifier, revision: rejectInput.shape.revision }))
    .min(1)
    .max(MOST_PICKED),
});

const policyHash = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[\da-f]{4,64}$/, "must be a policy's hash, or its first 4 characters or more");

export const policyQuery = z.strictObject({ hash: policyHash.optional() });

export const policyPageInput = numberedPageInput.extend({
  limit: z.int().min(1).max(200).default(20),
});

export const policyInput = reasonInput.extend({
  document: z
    .custom<JsonObject>(isJsonObject, "must be the policy as a JSON object")
    .describe("Self-contained: with its schemas inline, and absolute `under` roots."),
  replaces: policyHash.optional().describe("If another policy is active by now, nothing changes."),
});

export const rollbackInput = reasonInput.extend({ hash: policyHash });
