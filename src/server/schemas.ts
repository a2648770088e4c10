import { z } from "zod";
import type { Action, WordedReason } from "../actions/action.ts";
import { states, urgencies } from "../actions/state.ts";
import { isJsonObject, type Json, type JsonObject } from "../json/value.ts";
import type {
  Api,
  Claimed,
  FreezeView,
  HoldView,
  Identity,
  KeyView,
  Pulse,
  Stopped,
} from "../operations/api.ts";
import type { Ends, Preview } from "../operations/preview.ts";
import type { ToolView } from "../operations/tool-view.ts";
import { type Channel, keyRoles } from "../people/actor.ts";
import type { Person } from "../people/person.ts";
import { treatments } from "../policy/decide/treatment.ts";
import type { Money, Risk } from "../policy/decision.ts";
import { locales } from "../policy/locale.ts";
import { type Problem, type ProblemCode, problemStatus } from "./problem.ts";

// These only describe replies, for the OpenAPI document. Nothing is parsed with them.

/** Fails to compile when the type gains, loses or changes a field. */
export function objectOf<Type>(shape: { [Field in keyof Required<Type>]: z.ZodType<Type[Field]> }) {
  return z.object(shape as z.ZodRawShape) as z.ZodObject & z.ZodType<Type>;
}

/** Text from a set that later versions add to. */
function openSet<Member extends string>(...examples: Member[]) {
  return z.string().meta({ examples }) as z.ZodType as z.ZodType<Member>;
}

const text = z.string();
const texts = z.array(text);
const time = z.string().meta({ format: "date-time" });
const json = z.custom<Json>();
const jsonObject = z.custom<JsonObject>(isJsonObject);
const score = z.literal([0, 1, 2]);

const reason = objectOf<WordedReason>({
  code: openSet<WordedReason["code"]>("score", "rule", "rejected").describe("Stable."),
  message: text.describe("In the reader's language."),
});

const vote = objectOf<Action["votes"][number]>({
  by: text,
  at: time,
  channel: openSet<Channel>("http", "cli", "console"),
  reason: text.optional(),
});

export const action = objectOf<Action>({
  id: text,
  tenant: text,
  agent: text,
  tool: text,
  args: json.describe("The current revision. Secrets are masked, except in the reply to a claim."),
  originalArgs: json.optional().describe("What the agent proposed, if a reviewer edited it."),
  state: z.enum(states),
  decision: z.enum(["allow", "ask", "block"]),
  revision: z.int().min(1),
  mode: z.enum(["approve", "suggest", "copilot"]),
  reason,
  basis: reason,
  summary: text.describe("One sentence, built from the arguments."),
  message: text.describe("Tells the model what to do next."),
  userMessage: text.describe("Tells the end user what is pending, with whom and until when."),
  expiresAt: time.nullable().describe("The deadline to decide, claim or report."),
  result: json.optional(),
  url: text.optional().describe("Where a person reviews it."),
  class: text.optional(),
  risk: objectOf<Risk>({ irreversibility: score, blastRadius: score, cost: score }).optional(),
  amount: objectOf<Money>({ minor: z.int(), currency: text }).optional(),
  targets: texts,
  recipients: texts,
  approvers: texts.describe("The roles that may decide it."),
  quorum: z.int().min(0),
  votes: z.array(vote),
  run: text.optional(),
  user: text.optional(),
  facts: jsonObject.optional(),
  attested: z.boolean().describe("Whether `user` and `facts` came from the host's code."),
  rationale: text.optional(),
  evidence: json.optional(),
  confidence: z.number().optional(),
  irreversible: z.boolean().optional(),
  urgency: z.enum(urgencies),
  policy: text.describe("The hash of the policy under which it was proposed."),
  erasedAt: time.optional().describe("When its contents were erased; `args` is then null."),
  createdAt: time,
  updatedAt: time,
});

export const proposed = action.extend({
  grant: text.optional().describe("Only if `claim` took effect."),
});

export const actionPage = z.object({ items: z.array(action), next: text.nullable() });

export const claimed = objectOf<Claimed>({ grant: text.describe("An ES256 JWT."), action });

export const pulse = objectOf<Pulse>({ stop: z.boolean(), expiresAt: time.nullable() });

export const revealed = objectOf<Awaited<ReturnType<Api["reveal"]>>>({
  args: json,
  facts: jsonObject.optional(),
});

export const hold = objectOf<HoldView>({
  id: text,
  effect: z.enum(["block", "ask"]),
  covers: z.enum(["target", "call"]),
  action,
  expiresAt: time,
});

const freezeFields = {
  id: text,
  agent: text.optional(),
  run: text.optional(),
  reason: text.optional(),
  by: text,
  createdAt: time,
};

export const freeze = objectOf<FreezeView>(freezeFields);

export const stopped = objectOf<Stopped>({
  ...freezeFields,
  id: text.describe("The freeze's or, if nothing was frozen, the action's."),
  frozen: z.boolean(),
  withdrawn: z.int().min(0).describe("How many actions that had not started were cancelled."),
  action,
});

const ends = objectOf<Ends>({
  count: z.int().min(0),
  items: z.array(z.object({ id: text, summary: text, state: z.enum(states), approvedBy: texts })),
  seen: text.describe("Send it with the vote, which is then refused if anything else would end."),
});

export const preview = objectOf<Preview>({
  action,
  signals: z.array(z.object({ code: text, flagged: z.boolean(), text })),
  acceptance: z
    .object({ kind: z.enum(["amount", "target", "tool"]), text })
    .nullable()
    .describe("What the person must type, to be sent as `accept`."),
  ends,
});

export const key = objectOf<KeyView>({
  id: text,
  name: text,
  roles: z.array(z.enum(keyRoles)),
  tools: texts.optional(),
  createdAt: time,
  revokedAt: time.optional(),
});

export const createdKey = key.extend({ key: text.describe("Shown this once.") });

export const identity = objectOf<Identity>({
  kind: z.enum(["key", "person"]),
  tenant: text,
  name: text,
  roles: texts,
});

export const tool = objectOf<ToolView>({
  name: text,
  treatment: z.enum(treatments),
  paths: texts.describe("The arguments and facts of type path, such as `args.path`."),
  commands: texts.optional().describe("Those of type shell, if there are any."),
  secretFiles: texts.optional().describe("The policy's own secretFiles, if it has any."),
  sensitive: z.boolean().describe("Whether an argument or a fact is secret or personal."),
  schemaDigest: text.optional().describe("Base64url SHA-256 of its schema's RFC 8785 form."),
});

export const person = objectOf<Person>({
  id: text,
  tenant: text,
  email: text,
  roles: texts,
  locale: z.enum(locales).optional(),
  timeZone: text.optional(),
  away: z.boolean().optional(),
  removed: z.boolean().optional(),
});

export const problem = objectOf<Problem>({
  type: z.literal("about:blank"),
  title: text,
  status: z.int(),
  code: z.enum(Object.keys(problemStatus) as ProblemCode[]),
  detail: text,
});

export function itemsOf(item: z.ZodType) {
  return z.object({ items: z.array(item) });
}

export function pageOf(item: z.ZodType) {
  return itemsOf(item).extend({ next: text.nullable() });
}

/** The schemas that the document names, and refers to by name. */
export const named: Record<string, z.ZodType> = {
  Action: action,
  Reason: reason,
  Vote: vote,
  Hold: hold,
  Freeze: freeze,
  Key: key,
  Person: person,
  Problem: problem,
};
