import { z } from "zod";
import type { Action, Origin, WordedReason } from "../actions/action.ts";
import { appealOutcomes } from "../actions/appeal-record.ts";
import type { Appeal, Explanation } from "../actions/appeal-view.ts";
import { plantedFlaws } from "../actions/drill-inputs.ts";
import {
  type Exclusion,
  exclusions,
  type GroupOutcome,
  type GroupRow,
} from "../actions/group-view.ts";
import { channelNames } from "../actions/notice.ts";
import { states, urgencies } from "../actions/state.ts";
import { isJsonObject, type Json, type JsonObject } from "../json/value.ts";
import { type Channel, keyRoles } from "../people/actor.ts";
import type { Person } from "../people/person.ts";
import { treatments } from "../policy/decide/treatment.ts";
import type { Money, Observed, Risk } from "../policy/decision.ts";
import { locales } from "../policy/locale.ts";
import type {
  Api,
  Claimed,
  DrillView,
  Ends,
  FreezeView,
  HoldView,
  Identity,
  IncidentView,
  KeyView,
  MayWait,
  Preview,
  Pulse,
  StandingOffer,
  StandingView,
  Stopped,
} from "./api.ts";
import type { PolicyOutcome, PolicyVersion, StoredPolicy } from "./policies.ts";
import type { ToolView } from "./tool-view.ts";

// These describe replies, for the OpenAPI document and the compiler. Nothing is parsed with them.

type Shape<Type> = { [Field in keyof Required<Type>]: z.ZodType<Type[Field]> };

/** Fails to compile when the type gains, loses or changes a field. */
export function objectOf<Type>(shape: Shape<Type>) {
  return z.object(shape as z.ZodRawShape) as z.ZodType as z.ZodType<Type>;
}

function pageOf<Item>(item: z.ZodType<Item>) {
  return z.object({ items: z.array(item), next: text.nullable() });
}

/** Text from a set that later versions add to. */
function openSet<Member extends string>(...examples: Member[]) {
  return z.string().meta({ examples }) as z.ZodType as z.ZodType<Member>;
}

export const text = z.string();
const count = z.int().min(0);
const money = objectOf<Money>({ minor: z.int(), currency: text });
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

const actionFields: Shape<Action> = {
  id: text,
  tenant: text,
  agent: text,
  tool: text,
  args: json.describe("The current revision. Secrets are masked, except in the reply to a claim."),
  originalArgs: json.optional().describe("What the agent proposed, if a reviewer edited it."),
  state: z.enum(states),
  decision: z.enum(["allow", "ask", "block", "observe"]),
  observed: objectOf<Observed>({ decision: z.enum(["ask", "block"]), code: text })
    .optional()
    .describe("What would have happened to a call that may run only because it is observed."),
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
  amount: money.optional(),
  targets: texts,
  recipients: texts,
  origins: z
    .array(
      objectOf<Origin>({
        of: z.enum(["recipient", "target", "link"]),
        value: text,
        origin: openSet("user", "vouched", "seen", "nowhere", "unknown", "edit"),
        tool: text.optional(),
        flagged: z.boolean(),
        text,
      }),
    )
    .optional()
    .describe("Where the agent got each recipient, target and link. An agent is not shown them."),
  approvers: texts.describe("The roles that may decide it."),
  quorum: count,
  passkey: z
    .literal(true)
    .optional()
    .describe("It can be approved only in the console, with a passkey."),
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
  change: text.optional().describe("The kind, if it is a change to the gate itself."),
  policy: text.describe("The hash of the policy under which it was proposed."),
  erasedAt: time.optional().describe("When its contents were erased; `args` is then null."),
  createdAt: time,
  updatedAt: time,
};

export const action = objectOf<Action>(actionFields);

export const proposed = objectOf<Action & { grant?: string | undefined }>({
  ...actionFields,
  grant: text.optional().describe("Only if `claim` took effect."),
});

export const actionPage = pageOf(action);

export const claimed = objectOf<Claimed>({ grant: text.describe("An ES256 JWT."), action });

export const pulse = objectOf<Pulse>({ stop: z.boolean(), expiresAt: time.nullable() });

export const revealed = objectOf<Awaited<ReturnType<Api["reveal"]>>>({
  args: json,
  facts: jsonObject.optional(),
});

const standingFor = z.enum(["run", "agent"]);

export const standingPage = pageOf(
  objectOf<StandingView>({
    id: text,
    agent: text,
    tool: text,
    by: text,
    for: standingFor,
    covers: text,
    calls: count,
    amount: money.optional(),
    used: z.object({ calls: count, amount: money.optional() }),
    action,
    createdAt: time,
    expiresAt: time,
  }),
);

const hold = objectOf<HoldView>({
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
  withdrawn: count.describe("How many actions that had not started were cancelled."),
  action,
});

const ends = objectOf<Ends>({
  count,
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
  standing: objectOf<StandingOffer>({
    covers: text,
    for: z.array(standingFor),
    until: z.number().describe("Seconds."),
    calls: count,
    amount: z.number().optional().describe("Major units of `currency`."),
    currency: text.optional(),
  })
    .nullable()
    .describe("The most that an approval could also cover."),
});

const exclusion: Shape<Exclusion> = { code: openSet(...exclusions), message: text };

export const groupRows = z.object({
  items: z.array(
    objectOf<GroupRow>({
      id: text,
      revision: z.int().min(1),
      summary: text,
      amount: money.optional(),
      cells: z.array(z.object({ of: z.enum(["args", "gate", "claim"]), name: text, text })),
      notes: texts,
      leftOut: objectOf<Exclusion>(exclusion).nullable().describe("Why it must be opened."),
    }),
  ),
});

export const groupOutcome = objectOf<GroupOutcome>({
  decided: z.array(action),
  skipped: z.array(z.object({ id: text, summary: text, ...exclusion })),
});

const keyFields: Shape<KeyView> = {
  id: text,
  name: text,
  roles: z.array(z.enum(keyRoles)),
  tools: texts.optional(),
  createdAt: time,
  revokedAt: time.optional(),
};

const key = objectOf<KeyView>(keyFields);

const pending = action.optional().describe("The change waits for approval in this action.");

export const createdKey = objectOf<KeyView & MayWait & { key: string }>({
  pending,
  ...keyFields,
  key: text.describe("Shown this once."),
});

export const identity = objectOf<Identity>({
  kind: z.enum(["key", "person"]),
  tenant: text,
  name: text,
  roles: texts,
});

const tool = objectOf<ToolView>({
  name: text,
  treatment: z.enum(treatments),
  paths: texts.describe("The arguments and facts of type path, such as `args.path`."),
  commands: texts.optional().describe("Those of type shell, if there are any."),
  secretFiles: texts.optional().describe("The policy's own secretFiles, if it has any."),
  sensitive: z.boolean().describe("Whether an argument or a fact is secret or personal."),
  vouches: z
    .literal(true)
    .optional()
    .describe("Set if the policy vouches for values in its result."),
  pattern: text
    .optional()
    .describe("The pattern that covers it. If that is its name, it stands for tools not seen."),
  seenDigest: text.optional().describe("Under a pattern: of its schema and description as seen."),
  schemaDigest: text.optional().describe("Base64url SHA-256 of its schema's RFC 8785 form."),
});

const personFields: Shape<Person> = {
  id: text,
  tenant: text,
  email: text,
  roles: texts,
  locale: z.enum(locales).optional(),
  timeZone: text.optional(),
  away: z.boolean().optional(),
  removed: z.boolean().optional(),
};

export const person = objectOf<Person>(personFields);
export const enrolled = objectOf<Person & MayWait>({ ...personFields, pending });

export const storedPolicy = objectOf<StoredPolicy>({
  hash: text,
  active: z.boolean(),
  document: jsonObject,
  excerpt: z.literal(true).optional().describe("It has only what applies to the caller's tenant."),
});

export const policyOutcome = objectOf<PolicyOutcome>({ hash: text, active: z.boolean(), pending });

export const policyPage = pageOf(
  objectOf<PolicyVersion>({
    hash: text,
    previous: text.optional(),
    at: time,
    by: text.optional(),
    reason: text.optional(),
    rollback: z.boolean(),
    action: text.optional().describe("The action in which it waited."),
    approvedBy: texts,
    override: text.optional().describe("Why the data folder's owner applied it unapproved."),
    looser: texts,
    changes: texts.describe("Each of `diff` in the reader's words."),
    diff: z.array(z.object({ at: text, was: text.exactOptional(), now: text.exactOptional() })),
  }),
);

export const tools = z.object({ items: z.array(tool) });
export const holdPage = pageOf(hold);
export const freezePage = pageOf(freeze);
export const personPage = pageOf(person);
export const keyPage = pageOf(key);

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

export const appealPage = pageOf(appeal);

const incidentFields = z.object({
  action: text,
  tool: text,
  agent: text,
  unattended: z.boolean(),
  markedAt: time,
  markedBy: text.optional(),
  reason: text.optional(),
});

export const incident: z.ZodType<IncidentView> = incidentFields;

export const incidentIfAny = z.object({ incident: incident.nullable() });

export const incidentPage = pageOf(incident);

export const drill = objectOf<DrillView>({
  id: text.describe("The action's id."),
  tool: text,
  agent: text,
  approvers: z.array(text),
  flaw: z.enum([...plantedFlaws, "written"]),
  result: z.enum(["pending", "caught", "missed", "expired", "withdrawn"]),
  decidedBy: text.optional(),
  createdAt: time,
});

export const drillList = pageOf(drill).extend({ on: z.boolean() });

const each = (value: z.ZodNumber) =>
  z.object({ approved: value, edited: value, rejected: value, expired: value });

const decided = each(count).extend({
  name: text,
  rates: each(z.number()).nullable(),
  timeToDecide: z.object({ median: count, p90: count }).nullable().describe("In milliseconds."),
});
const row = decided.extend({ allowed: count, observed: count, asked: count, blocked: count });
const drills = z.object({ caught: count, missed: count });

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
    items: z.array(
      incidentFields.pick({ action: true, tool: true, unattended: true, markedAt: true }),
    ),
  }),
  flags: z.array(z.looseObject({ code: text, subject: text, message: text })),
});

const deadLetter = z.object({
  id: text,
  channel: z.enum(channelNames),
  event: text,
  action: text.nullable(),
  recipient: text.nullable().describe("A person's address, a role or a Slack channel."),
  at: z.iso.datetime().describe("When the event happened."),
  attempts: z.int(),
  error: text,
});

export const deadLetterPage = pageOf(deadLetter);
export const retried = z.object({ retried: z.int() });

export const events = text.describe(
  "Server-sent events, each with `{ seq, event, action }` as data.",
);
export const auditLines = text.describe("One JSON line for each entry.");
export const metrics = text.describe("Prometheus's text format.");
export const checkpoint = z.object({ checkpoint: text });
export const jwks = z.object({ keys: z.array(z.looseObject({ kid: text, kty: text })) });
export const openApi = z.looseObject({ openapi: text });

const failing = z
  .array(
    z.enum([
      "retention",
      "deadlines",
      "holds",
      "sealing",
      "heads",
      "withdrawals",
      "outbox",
      "notices",
    ]),
  )
  .optional()
  .describe("The background jobs whose last run failed, if any.");

export const readiness = z.object({ status: z.literal("ready"), failing });
export const health = z.object({ status: z.enum(["ok", "degraded"]), failing });

/** The schemas that the document names, and refers to by name. */
export const named: Record<string, z.ZodType> = {
  Action: action,
  Reason: reason,
  Vote: vote,
  Hold: hold,
  Freeze: freeze,
  Key: key,
  Person: person,
};
