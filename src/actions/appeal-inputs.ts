import { z } from "zod";
import { normalName } from "../people/person.ts";
import { locales } from "../policy/locale.ts";
import { appealOutcomes } from "./appeal-record.ts";
import { identifier, listInput, reasonInput } from "./inputs.ts";

export const fileAppealInput = reasonInput.extend({
  /** The person who asks, as the product knows them: an address or a customer id. */
  requester: identifier.refine((text) => normalName(text) !== "", "must not be blank"),
});

export const answerAppealInput = z.strictObject({
  outcome: z.enum(appealOutcomes),
  reason: z.string().trim().min(1, "must say why").max(4000),
});

export const getAppealInput = z.strictObject({
  /** The language of the explanation; by default the reader's own, or the tenant's. */
  locale: z.enum(locales).optional(),
});

export const listAppealsInput = z.strictObject({
  state: z.enum(["open", "answered"]).default("open"),
  limit: listInput.shape.limit,
  cursor: z
    .string()
    .regex(/^\d{1,16}-\d{1,15}$/, "must be the `next` of an earlier page")
    .optional(),
});

export type FileAppealInput = z.output<typeof fileAppealInput>;
export type AnswerAppealInput = z.output<typeof answerAppealInput>;
export type GetAppealInput = z.output<typeof getAppealInput>;
export type ListAppealsInput = z.input<typeof listAppealsInput>;
