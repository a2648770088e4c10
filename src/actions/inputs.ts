import { z } from "zod";
import { AskfirstError } from "../fault.ts";
import { isJsonObject, type Json, type JsonObject } from "../json/value.ts";
import { LARGEST_GROUP } from "./group.ts";
import { states, urgencies } from "./state.ts";

// Input has been through `parseJson` or `snapshot`. These two pass it on untouched, where zod's
// own JSON schema would copy it and drop a key called `__proto__`.
const json = z.custom<Json>((value) => value !== undefined, "is required");
const jsonObject = z.custom<JsonObject>(isJsonObject, "must be an object");

/** Clients in many languages write an absent field as null. */
function optional<Schema extends z.ZodType>(schema: Schema) {
  return schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();
}

export const identifier = z
  .string()
  .min(1, "must not be empty")
  .max(512)
  .regex(/^\P{Cc}*$/u, "must not hold control characters");

const reason = optional(z.string().trim().max(4000));
const revision = z.int().min(1);
const paths = z.array(
  z.strictObject({
    written: z.string(),
    kind: z.enum(["glob", "search"]).optional(),
    real: z.array(z.string()),
  }),
);

const request = optional(z.union([z.string(), z.array(z.string()).max(1000)]));
const toolsSeen = optional(z.array(identifier).max(1000));

export const tellInput = z.strictObject({
  run: identifier,
  conversation: optional(identifier),
  request,
  toolsSeen,
});

export const proposeInput = z.strictObject({
  tool: identifier,
  args: json.default({}),
  run: optional(identifier),
  /** Keeps origins apart where `run` is absent or spans conversations. No budget or freeze reads it. */
  conversation: optional(identifier),
  user: optional(identifier),
  facts: optional(jsonObject),
  /** What the user said, as one message or several. It adds to the run's, and needs `attest`. */
  request,
  /** Tools whose output the model has read, apart from the calls that it made in this run. */
  toolsSeen,
  /** Remember what this run reads, for its reviewers, also if no rule tests it. */
  follow: optional(z.boolean()),
  rationale: optional(z.string()),
  evidence: optional(json),
  confidence: optional(z.number().min(0).max(1)),
  irreversible: optional(z.boolean()),
  urgency: optional(z.enum(urgencies)),
  /** An attempt id. If the call may run now, the reply carries its grant. */
  claim: optional(identifier),
  /** A known key continues its action even if `args` differ, as when a default is a fresh id. */
  keepFirstArgs: optional(z.boolean()),
  /** With `claim`: if the call asks, its host can put it to the person at its own prompt. */
  localPrompt: optional(z.boolean()),
  /** The tool host's JSON Schema for the arguments. Needs the `attest` role to count. */
  schema: optional(jsonObject),
  /** What the path arguments resolve to where the files are. Without `attest`, only tightens. */
  paths: optional(paths),
  /** More real paths that no argument may reach, such as a hook's settings. */
  protect: optional(z.array(z.string()).max(100)),
});

export const voteInput = z.strictObject({ revision, reason });

/** What the person typed. If it is given, it must match the preview's `acceptance`, if any. */
const accept = optional(z.string().max(600));
/** The `ends.seen` of a preview. If it is given, no other actions than those shown there may end. */
const seen = optional(identifier);
/** `call` holds only the identical call; the default holds the class and target. */
const scope = optional(z.enum(["target", "call"]));

const standing = z.strictObject({
  for: z.enum(["run", "agent"]),
  /** How long it lasts, in seconds or as text such as `2h`. */
  until: z.union([z.number().positive(), z.string().max(100)]),
  calls: z.int().min(1),
  /** In major units of the call's currency. Needed if the tool has an amount. */
  amount: optional(z.number().min(0)),
});

export const markDoneInput = voteInput.extend({ accept });

/** With `standing`, the approval also covers later calls like this one. */
export const approveInput = markDoneInput.extend({ standing: optional(standing) });

export const groupInput = z.strictObject({
  items: z
    .array(z.strictObject({ id: identifier, revision }))
    .min(1)
    .max(LARGEST_GROUP)
    .refine(
      (items) => new Set(items.map(({ id }) => id)).size === items.length,
      "must name each action once",
    ),
});

export const approveGroupInput = groupInput.extend({
  /** By currency: text as the person typed it in their language, or a number of major units. */
  totals: optional(z.record(z.string().length(3), z.union([z.string().max(100), z.number()]))),
  /** How many there are, as the person typed it. Needed if any of them has no amount. */
  count: optional(z.int().min(1)),
  reason,
});

export const rejectInput = voteInput.extend({ scope, seen });

export const editInput = voteInput.extend({ args: json, accept, seen });

export const previewInput = z.discriminatedUnion("vote", [
  z.strictObject({ vote: z.enum(["approve", "markDone"]), revision }),
  z.strictObject({ vote: z.literal("reject"), revision, scope }),
  z.strictObject({ vote: z.literal("edit"), revision, args: json }),
]);

export const noInput = z.strictObject({});

export const reasonInput = z.strictObject({ reason });

export const applyOptions = reasonInput.extend({
  override: z.string().trim().min(1).max(4000).optional(),
});

export const claimInput = z.strictObject({ attempt: identifier, paths: optional(paths) });

export const heartbeatInput = z.strictObject({ attempt: identifier });

export const reportInput = z.strictObject({
  attempt: identifier,
  outcome: z.enum(["succeeded", "failed", "unknown"]),
  result: json.optional(),
  /** What `returns` is read from, if not `result`. It is never stored. Null: it is not told. */
  returned: json.optional(),
});

export const resolveInput = z.strictObject({ outcome: z.enum(["succeeded", "failed"]), reason });

/** With neither an agent nor a run, the whole tenant. */
export const freezeInput = z.strictObject({
  agent: optional(identifier),
  run: optional(identifier),
  reason,
});

export const listInput = z.strictObject({
  state: z.enum(states).optional(),
  agent: identifier.optional(),
  run: identifier.optional(),
  tools: z.array(identifier).min(1).max(1000).optional(),
  order: z.enum(["newest", "oldest"]).default("newest"),
  limit: z.int().min(1).max(200).default(50),
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, "must be the `next` of an earlier page")
    .optional(),
});

/** For the lists that take no filter. */
export const pageInput = z.strictObject({
  limit: z.int().min(1).max(200).default(200),
  cursor: identifier.optional(),
});

/** For a list whose places are numbers. */
export const numberedPageInput = pageInput.extend({
  cursor: z
    .string()
    .regex(/^\d{1,16}(?:-\d{1,15})?$/, "must be the `next` of an earlier page")
    .optional(),
});

export const holdsInput = pageInput.extend({
  order: z.enum(["newest", "oldest"]).default("oldest"),
});

export type TellInput = z.infer<typeof tellInput>;
export type ProposeInput = z.output<typeof proposeInput>;
export type VoteInput = z.output<typeof voteInput>;
export type ApproveInput = z.output<typeof approveInput>;
export type GroupInput = z.output<typeof groupInput>;
export type ApproveGroupInput = z.output<typeof approveGroupInput>;
export type MarkDoneInput = z.output<typeof markDoneInput>;
export type StandingInput = z.output<typeof standing>;
export type PreviewInput = z.output<typeof previewInput>;
export type RejectInput = z.output<typeof rejectInput>;
export type EditInput = z.output<typeof editInput>;
export type ReasonInput = z.output<typeof reasonInput>;
export type ClaimInput = z.output<typeof claimInput>;
export type HeartbeatInput = z.output<typeof heartbeatInput>;
export type ReportInput = z.output<typeof reportInput>;
export type ResolveInput = z.output<typeof resolveInput>;
export type FreezeInput = z.output<typeof freezeInput>;
export type ListInput = z.input<typeof listInput>;
export type PageInput = z.input<typeof pageInput>;
export type HoldsInput = z.input<typeof holdsInput>;
export type ResolvedPath = z.output<typeof paths>[number];

/** Checks `value`, or throws `invalid_request` with the name of the first wrong field. */
export function check<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  name = "request",
): z.output<Schema> {
  const checked = schema.safeParse(value);
  if (checked.success) return checked.data;
  const [issue] = checked.error.issues;
  const field = issue?.path.join(".") || name;
  throw new AskfirstError("invalid_request", `${field}: ${issue?.message.slice(0, 300)}`);
}
