import type { Explanation } from "../actions/appeal-view.ts";
import type { Reason } from "../actions/reason.ts";
import type { Json, JsonObject } from "../json/value.ts";
import { type Decided, explain, rulesOf, whyOf } from "../messages/appeal-explanation.ts";
import { changesBetween } from "../messages/changes.ts";
import { wordReason } from "../messages/reason.ts";
import { summarize } from "../messages/summary.ts";
import { pathText } from "../policy/field.ts";
import type { Reader } from "../policy/locale.ts";
import type { Policy } from "../policy/policy.ts";
import { type Words, words } from "../words/index.ts";
import type { PackedDecision } from "./pack-verify.ts";
import { toolIn } from "./seal.ts";

export interface Step {
  seq: number;
  at: string;
  event: string;
  /** What happened, by whom and with what words, as far as the payload is disclosed. */
  text: string;
}

/** One decision as a person reads it. The pack holds no prose: this is derived from its entries. */
export interface Account extends Partial<Explanation> {
  action: string;
  /** `stated`: the proposal is withheld, so its tool and reason are only the gate's signed word. */
  source: "entries" | "stated" | "withheld" | "erased";
  summary: string;
  /** The call after its last edit, if the edit is disclosed. */
  edited?: string | undefined;
  agent?: string | undefined;
  policy?: string | undefined;
  /** What the account cannot show, and why. */
  notes: string[];
  steps: Step[];
}

/** The members of a payload that an account reads. The gate wrote them, and the chain proves it. */
interface Said extends Partial<Omit<Decided, "course" | "cause">> {
  by?: string;
  command?: string;
  tool?: string;
  policy?: string;
  reason?: Reason | string;
  requester?: string;
  outcome?: "upheld" | "overturned";
  before?: Json;
  after?: Json;
  approvedBy?: string[];
  to?: string;
}

interface Told {
  seq: number;
  at: number;
  event: string;
  said: Said | undefined;
  /** Its personal values, or all of it, are not in the pack. */
  gap: "withheld" | "erased" | undefined;
}

const courses: Record<string, Decided["course"]> = {
  "action.approved": "allowed",
  "action.observed": "observed",
  "action.blocked": "blocked",
};

export function accountOf(
  { action, stated, records }: PackedDecision,
  policyOf: (hash: string) => Policy | undefined,
  reader: Reader,
): Account {
  const { locale } = reader;
  const say = words[locale].pack;
  const story = storyOf(records);
  const steps = story.map((told, index) => stepOf(told, index === 0, reader));
  const [first] = story;
  const proposal = first?.said;
  const { tool: name, policy: hash, reason } = proposal ?? stated ?? {};
  if (name === undefined || hash === undefined || first?.gap === "erased") {
    if (first?.gap === "withheld") {
      const tool = toolIn(records[0]?.entry.seal);
      const summary = tool ? `${tool} ${say.gaps.withheld}` : say.gaps.withheld;
      return { action, source: "withheld", summary, notes: [say.withheld], steps };
    }
    return { action, source: "erased", summary: say.erasedSummary, notes: [say.erased], steps };
  }

  const policy = policyOf(hash);
  const tool = policy?.tools.get(name);
  const cause = typeof reason === "object" ? reason : undefined;
  const notes = policy ? [] : [say.policyWithheld];
  if (!proposal || !cause) {
    return {
      ...{ action, source: "stated", summary: summarize(name, undefined, { args: null }, reader) },
      policy: hash,
      why: cause && whyOf(cause, tool, locale),
      rules: tool && rulesOf(tool, cause, locale),
      notes: [say.stated, ...notes],
      steps,
    };
  }
  const call = { ...proposal, args: proposal.args ?? null, attested: proposal.attested ?? false };
  const course = courses[first?.event ?? ""] ?? "asked";
  const args = story.findLast(({ event }) => event === "action.edited")?.said?.after;
  return {
    ...{ action, source: "entries", summary: summarize(name, tool, call, reader) },
    edited: args === undefined ? undefined : summarize(name, tool, { ...call, args }, reader),
    agent: proposal.by,
    policy: hash,
    ...explain({ ...call, course, cause }, tool, locale),
    notes,
    steps,
  };
}

/** An `action.details` entry holds the personal values of the entry before it. */
function storyOf(records: PackedDecision["records"]): Told[] {
  const story: Told[] = [];
  for (const { entry, disclosure } of records) {
    const { seq, at, event } = entry;
    const gap = typeof disclosure === "string" ? disclosure : undefined;
    const said: (Said & JsonObject) | undefined =
      typeof disclosure === "string" ? undefined : JSON.parse(disclosure.payload);
    const last = story.at(-1);
    if (event !== "action.details" || !last) story.push({ seq, at, event, said, gap });
    else if (gap) last.gap ??= gap;
    else if (last.said) last.said = { ...last.said, ...said };
  }
  return story;
}

function stepOf({ seq, at, event, said, gap }: Told, isFirst: boolean, reader: Reader): Step {
  const say = words[reader.locale].pack;
  const names: Record<string, string> = isFirst ? say.proposals : say.events;
  const { by, reason, requester, outcome, before, after, approvedBy, to } = said ?? {};
  const byWhom = by === undefined ? "" : ` (${by})`;
  const sentences = [
    `${Object.hasOwn(names, event) ? names[event] : event}${byWhom}.`,
    outcome && say.outcomes[outcome],
    requester && `${say.requester}: ${requester}.`,
    event === "action.edited" && after !== undefined && editOf(before, after, say),
    event === "action.escalated" && to && `${say.escalatedTo}: ${to}.`,
    approvedBy && `${say.approvedBy}: ${approvedBy.join(", ")}.`,
    typeof reason === "string" && `${say.reason}: "${reason.replace(/\s+/g, " ")}"`,
    typeof reason === "object" && !isFirst && wordReason(reason, reader.locale),
    gap && (said && gap === "withheld" ? say.personalWithheld : say.gaps[gap]),
  ];
  return { seq, at: new Date(at).toISOString(), event, text: sentences.filter(Boolean).join(" ") };
}

function editOf(before: Json | undefined, after: Json, say: Words["pack"]): string {
  const shown = (value: Json | undefined) => JSON.stringify(value) ?? say.absent;
  const changes = changesBetween(before, after).map(
    (change) => `${pathText(change.location)} ${shown(change.before)} → ${shown(change.after)}`,
  );
  return changes.length > 0 ? `${say.changed}: ${changes.join("; ")}.` : say.hiddenChange;
}
