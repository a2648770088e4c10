import { isJsonObject, type Json, type JsonObject } from "../json/value.ts";
import { soundsSecret } from "../policy/compile/warnings.ts";
import type { Field } from "../policy/field.ts";
import { MASK, mask, secretsOf } from "../policy/masking.ts";
import { toolFor } from "../policy/observe/tool-for.ts";
import type { Policy, Tool } from "../policy/policy.ts";
import { toolNamed } from "../policy/resources/tool.ts";
import type { Context } from "./context.ts";
import type { Details } from "./draft.ts";
import type { ActionRecord } from "./record.ts";
import { printScrubber } from "./secret-prints.ts";

export interface Contents {
  args: Json;
  facts?: JsonObject | undefined;
}

/** Replacing anything shorter would shred ordinary prose. */
const SHORTEST_SCRUBBED = 4;

/** Secrets times characters. Past this, a search would stall the gate, so all the text is hidden. */
const LONGEST_SEARCH = 100_000_000;

/** The tool as it was declared when the action was proposed, whatever the policy says now. */
export function toolOf(context: Context, action: ActionRecord): Tool | undefined {
  return toolFor(context.policyByHash(action.policy), action);
}

export function masked(
  tool: Tool | undefined,
  { args, facts }: Contents,
  what: "secret" | "personal",
): Contents {
  if (!tool) return { args, facts };
  const shownFacts = facts && mask(tool.facts, facts, what);
  return {
    args: mask(tool.args, args, what),
    facts: isJsonObject(shownFacts) ? shownFacts : undefined,
  };
}

const fieldsOf = (tool: Tool): Field[] => [...tool.args.values(), ...tool.facts.values()];
const isHidden = (field: Field): boolean => field.secret || field.personal;

export function hasSecrets(tool: Tool | undefined): tool is Tool {
  return tool !== undefined && fieldsOf(tool).some((field) => field.secret);
}

/** A stand-in for each part of an action that holds a secret, or that was read from one. */
export function masksFor(tool: Tool, action: ActionRecord): Partial<ActionRecord> {
  const { originalArgs, claim } = action;
  const hasSecret = (type: Field["type"]) =>
    fieldsOf(tool).some((field) => field.secret && field.type === type);
  const masks: Partial<ActionRecord> = masked(tool, action, "secret");
  if (originalArgs !== undefined) masks.originalArgs = mask(tool.args, originalArgs, "secret");
  // A grant's digest would confirm a guess at the arguments.
  if (claim) masks.claim = { ...claim, grant: undefined };
  if (hasSecret("path") || hasSecret("shell")) masks.paths = undefined;
  if (tool.amount.some(({ field }) => field.secret)) masks.amount = undefined;
  if (hasSecret("email")) {
    masks.recipients = action.recipients.map(() => MASK);
    if (tool.target?.field.type === "email") masks.targets = action.targets.map(() => MASK);
  }
  return masks;
}

type Scrubbed = Contents & Pick<ActionRecord, "originalArgs" | "secretPrints">;

/** The secrets that text is searched for, longest first. */
export function secretsIn(tool: Tool | undefined, call: Scrubbed): string[] {
  const { args, originalArgs = {}, facts = {} } = call;
  const found = tool && [
    secretsOf(tool.args, args),
    secretsOf(tool.args, originalArgs),
    secretsOf(tool.facts, facts),
  ];
  return [...new Set(found?.flat())]
    .filter((secret) => secret.length >= SHORTEST_SCRUBBED && secret !== MASK)
    .sort((a, b) => b.length - a.length);
}

/**
 * What to store of a call that is blocked on arrival, and so never needs its secrets. In a call that
 * the policy could not read, a secret may sit under a misspelt name, so more of it is hidden, and
 * with it the prose that may repeat it. An undeclared tool may be any other one misspelt.
 */
export function withoutSecrets(
  policy: Policy,
  call: Contents & { tool: string },
  valid: boolean,
): Contents & Pick<ActionRecord, "rationale" | "evidence"> {
  const tool = toolNamed(policy, call.tool);
  const contents = masked(toolFor(policy, call), call, "secret");
  if (valid) return contents;
  const fields = tool ? fieldsOf(tool) : [];
  const sensitive = fields.some(isHidden);
  const declared = new Set(fields.map((field) => field.steps[0]));
  const elsewhere = tool ? [] : [...policy.tools.values()].flatMap(fieldsOf).filter(isHidden);
  const flagged = new Set(elsewhere.map((field) => field.steps[0]));
  const hideStrays = (object: JsonObject): JsonObject =>
    Object.fromEntries(
      Object.entries(object).map(([name, value]) => {
        const stray = !declared.has(name) && (sensitive || flagged.has(name) || soundsSecret(name));
        return [name, stray ? MASK : value];
      }),
    );
  const { args, facts } = contents;
  const whole = sensitive ? MASK : args;
  const kept = {
    args: isJsonObject(args) ? hideStrays(args) : whole,
    facts: facts && hideStrays(facts),
  };
  const hidMore = JSON.stringify(kept) !== JSON.stringify(contents);
  return hidMore ? { ...kept, rationale: undefined, evidence: undefined } : kept;
}

/**
 * Removes the call's secrets from free text that may repeat them. Other arguments are never
 * scrubbed: a model could then hide part of a command from the reviewer by calling it a secret.
 */
export function scrubber(tool: Tool | undefined, call: Scrubbed) {
  const secrets = secretsIn(tool, call);
  const scrubDropped = call.secretPrints && printScrubber(call.secretPrints);
  const scrubText = (text: string): string =>
    secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), scrubDropped?.(text) ?? text);
  const scrub = (value: Json): Json => {
    if (typeof value === "string") return scrubText(value);
    if (typeof value === "number") {
      const text = String(value);
      return secrets.includes(text) || scrubDropped?.(text) === MASK ? MASK : value;
    }
    if (Array.isArray(value)) return value.map(scrub);
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [scrubText(key), scrub(inner)]),
    );
  };
  const tooLong = (text: string) => secrets.length * text.length > LONGEST_SEARCH;
  return {
    text: (text: string | undefined) => text && (tooLong(text) ? MASK : scrubText(text)),
    json(value: Json | undefined) {
      if (value === undefined || (secrets.length === 0 && !scrubDropped)) return value;
      return tooLong(JSON.stringify(value)) ? MASK : scrub(value);
    },
  };
}

/**
 * A person's words about an action, without its secrets. Empty words count as none, and so do words
 * about an erased action, to which neither retention nor its subject's next erasure would return.
 */
export function scrubbedReason(
  context: Context,
  action: ActionRecord,
  reason: string | undefined,
): string | undefined {
  if (!reason || action.erasedAt !== undefined) return undefined;
  return scrubber(toolOf(context, action), action).text(reason);
}

/**
 * Notes what an entry had to mask as personal, in an entry of its own. An export can then withhold
 * that one and still verify.
 */
export function notePersonal(context: Context, action: ActionRecord, details: Details): void {
  const { draft, actor } = context;
  draft.note({
    event: "action.details",
    actor,
    action: action.id,
    details: { revision: action.revision, ...details },
  });
}
