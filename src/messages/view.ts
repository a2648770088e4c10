import { isProposer, mayExecute } from "../actions/access.ts";
import type { Action, WordedReason } from "../actions/action.ts";
import { observedOf } from "../actions/observe.ts";
import type { Reason } from "../actions/reason.ts";
import type { ActionRecord } from "../actions/record.ts";
import { approverRoles } from "../actions/seats.ts";
import { masked } from "../actions/secrets.ts";
import { copyOf } from "../json/data.ts";
import { memoized } from "../memo.ts";
import type { Actor } from "../people/actor.ts";
import type { Field } from "../policy/field.ts";
import type { Reader } from "../policy/locale.ts";
import { MASK } from "../policy/masking.ts";
import type { Tool } from "../policy/policy.ts";
import { words } from "../words/index.ts";
import { inReadersWords } from "./appeal-rules.ts";
import { summarizeChange } from "./change-summary.ts";
import { wordNearest } from "./nearest-rule.ts";
import { nextStep } from "./next-step.ts";
import { originViews } from "./origins.ts";
import { wordReason } from "./reason.ts";
import { summarize } from "./summary.ts";

/** The most sensitive values that a view includes. */
export type Shown = "plain" | "personal" | "secrets";

export interface ViewOptions {
  reader: Reader;
  shown: Shown;
  publicUrl?: string | undefined;
  /** The reader decides or oversees, and may know limits and origins. A model may not. */
  oversees?: boolean | undefined;
}

export const isoTime: (at: number) => string = memoized((at) => new Date(at).toISOString());

/** The programs that propose and run a call have its personal values anyway. */
export function shownTo(actor: Actor, action: ActionRecord): Shown {
  return isProposer(actor, action) || mayExecute(actor, action) ? "personal" : "plain";
}

function hasPersonalValues(action: ActionRecord, tool: Tool | undefined): boolean {
  // Facts that an edit dropped may live on in the model's prose.
  const dropped = action.factsDropped ? [...(tool?.facts.values() ?? [])] : [];
  if (dropped.some((field) => field.personal)) return true;
  return [action.args, action.originalArgs ?? action.args].some((args) => {
    const full = masked(tool, { args, facts: action.facts }, "secret");
    const plain = masked(tool, full, "personal");
    return JSON.stringify(plain) !== JSON.stringify(full);
  });
}

/** Whether the plain view leaves anything out that is not a secret. A result counts as personal. */
export function hidesPersonal(action: ActionRecord, tool: Tool | undefined): boolean {
  return action.result !== undefined || hasPersonalValues(action, tool);
}

export function hidesSecrets(action: ActionRecord, tool: Tool | undefined): boolean {
  const { args, facts } = action;
  const stored = JSON.stringify({ args, facts });
  // A row that is read with its secrets still sealed has masks in their place already.
  return (
    (action.sealed !== undefined && stored.includes(MASK)) ||
    JSON.stringify(masked(tool, action, "secret")) !== stored
  );
}

/** What the policy read from hidden fields is hidden with them. */
function readingShown(action: ActionRecord, tool: Tool | undefined, plain: boolean) {
  const hidden = (field: Field) => field.secret || (plain && field.personal);
  const hiddenEmail = [...(tool?.args.values() ?? [])].some((f) => f.type === "email" && hidden(f));
  const target = tool?.target?.field;
  const hiddenTarget = target && (hidden(target) || (target.type === "email" && hiddenEmail));
  return {
    amount: tool?.amount.some(({ field }) => hidden(field)) ? undefined : copyOf(action.amount),
    targets: action.targets.map((target) => (hiddenTarget ? MASK : target)),
    recipients: action.recipients.map((recipient) => (hiddenEmail ? MASK : recipient)),
  };
}

/** The fact `after` is what the call as proposed would leave, so an edit makes it untrue. */
function withoutAfter(facts: Action["facts"]): Action["facts"] {
  if (facts?.after === undefined) return facts;
  const { after: _, ...rest } = facts;
  return rest;
}

function summaryOf(action: ActionRecord, tool: Tool | undefined, reader: Reader, plain: boolean) {
  const { locale } = reader;
  if (action.erasedAt !== undefined) {
    return `${summarize(action.tool, undefined, action, reader)} ${words[locale].summary.erased}`;
  }
  if (action.change) return summarizeChange(action.change.kind, action.args, locale);
  return summarize(action.tool, tool, action, reader, { maskPersonal: plain });
}

/**
 * An action as one reader may see it. `tool` is from the policy under which it was proposed. It
 * shares no object with the record, which later commands use, so its holder may change it freely.
 */
export function viewOf(action: ActionRecord, tool: Tool | undefined, options: ViewOptions): Action {
  const { reader, shown, publicUrl, oversees } = options;
  const plain = shown === "plain";
  const what = plain ? "personal" : "secret";
  const safe = masked(tool, action, what);
  const { args, facts } = shown === "secrets" ? action : safe;
  const { originalArgs: original, expiresAt, erasedAt } = action;
  const worded = (reason: Reason): WordedReason => ({
    code: reason.code,
    message: wordReason(inReadersWords(reason, tool, reader.locale), reader.locale),
  });
  const basis = worded(action.basis);
  const reason = action.ending ? worded(action.ending) : basis;
  const summary = summaryOf(action, tool, reader, plain);
  const { message, userMessage } = nextStep(
    action,
    { summary, why: reason.message, args: safe.args },
    reader,
  );
  const nearest = action.basis.code === "score" ? action.basis.nearest : undefined;
  if (oversees && nearest && erasedAt === undefined) {
    // After `nextStep`, whose words are for the model.
    basis.message = wordNearest(nearest, tool, action, reader.locale) ?? basis.message;
  }
  const notes = oversees ? action.originNotes : undefined;
  const { amount, targets, recipients } = readingShown(action, tool, plain);
  // The model's prose may repeat a personal value.
  const hasProse = action.rationale !== undefined || action.evidence !== undefined;
  const prose = plain && hasProse && hasPersonalValues(action, tool) ? undefined : action;

  return {
    id: action.id,
    tenant: action.tenant,
    agent: action.agent,
    tool: action.tool,
    args: copyOf(args),
    originalArgs:
      original === undefined ? undefined : copyOf(masked(tool, { args: original }, what).args),
    state: action.state,
    decision: action.decision,
    observed: observedOf(action),
    revision: action.revision,
    mode: action.mode,
    reason,
    basis,
    summary,
    message,
    userMessage,
    expiresAt: expiresAt === undefined ? null : isoTime(expiresAt),
    result: plain ? undefined : copyOf(action.result),
    url: publicUrl && `${publicUrl}/actions/${action.id}`,
    class: action.class,
    risk: copyOf(action.risk),
    amount,
    targets,
    recipients,
    origins: notes && originViews(notes, plain, reader.locale),
    approvers: approverRoles(action),
    quorum: action.askedAt === undefined ? 0 : (action.routing?.seats.length ?? 0),
    passkey: action.askedAt === undefined ? undefined : action.routing?.passkey,
    votes: action.votes.map(({ email, at, channel, reason }) => ({
      by: email,
      at: isoTime(at),
      channel,
      reason,
    })),
    run: action.run,
    user: action.user,
    facts: copyOf(original === undefined ? facts : withoutAfter(facts)),
    attested: action.attested,
    rationale: prose?.rationale,
    evidence: copyOf(prose?.evidence),
    confidence: action.confidence,
    irreversible: action.irreversible,
    urgency: action.urgency,
    change: action.change?.kind,
    policy: action.policy,
    erasedAt: erasedAt === undefined ? undefined : isoTime(erasedAt),
    createdAt: isoTime(action.createdAt),
    updatedAt: isoTime(action.updatedAt),
  };
}
