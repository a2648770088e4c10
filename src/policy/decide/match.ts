import type { CelInput } from "@bufbuild/cel";
import type { Json } from "../../json/value.ts";
import { readUrl } from "../address.ts";
import { isMany } from "../argument-types/index.ts";
import { absent, type Value } from "../argument-types/type.ts";
import { type Bindings, toCel, type Variable } from "../compile/cel.ts";
import type { NearestRule } from "../decision.ts";
import { childOf } from "../field.ts";
import { toMajor } from "../money.ts";
import { findLinks } from "../origins/links.ts";
import type { Rule, Scalar, Subject } from "../rule.ts";
import { appliesTo } from "../tenant-view.ts";
import { isMet } from "./condition.ts";
import { filesOf } from "./reached-files.ts";
import { normalForms, readCall, type TypedCall, valuesOf, withoutNulls } from "./read-call.ts";

/**
 * `claimed`: an ask or block rule that matches only on the model's opinion or on unattested facts.
 * `failed`: its CEL gave no answer.
 */
export type Match = "yes" | "claimed" | "no" | "failed";

export function matchRule(rule: Rule, typed: TypedCall): Match {
  const { attested, confidence, irreversible } = typed.call;
  const unverified = rule.readsHost && !attested;
  if (rule.verdict === "allow") return unverified ? "no" : evaluate(rule, typed);

  const stated = evaluate(rule, typed);
  const opinion = rule.readsModel && (confidence !== undefined || irreversible !== undefined);
  if (stated === "failed" || !(unverified || opinion)) return stated;
  // A claim can only tighten, so the rule also applies if it would have without the claim.
  const unclaimed = evaluate(rule, withoutClaims(typed, unverified));
  return unclaimed === "no" && stated === "yes" ? "claimed" : unclaimed;
}

/** The parts of a rule that the call, taken at its word, does not meet. */
export function unmetConditions(rule: Rule, typed: TypedCall): string[] {
  const parts = [
    ...rule.conditions.map((only) => ({ conditions: [only], cel: undefined, text: only.text })),
    ...(rule.cel ? [{ conditions: [], cel: rule.cel, text: rule.cel.text }] : []),
  ];
  return parts.filter((part) => evaluate({ ...rule, ...part }, typed) === "no").map((p) => p.text);
}

/** The allow rule that the call came closest to meeting, with what it lacked. */
export function nearestRule(typed: TypedCall): NearestRule | undefined {
  const { tool, call } = typed;
  const [nearest] = tool.rules
    .filter((rule) => rule.verdict === "allow" && appliesTo(call.tenant, rule))
    .map((rule) => ({ rule, unmet: unmetConditions(rule, typed) }))
    .sort(
      (a, b) =>
        a.unmet.length - b.unmet.length || b.rule.conditions.length - a.rule.conditions.length,
    );
  return nearest && { rule: nearest.rule.id, unmet: nearest.unmet };
}

function withoutClaims(typed: TypedCall, unverified: boolean): TypedCall {
  const { tool } = typed;
  const call = { ...typed.call, confidence: undefined, irreversible: undefined };
  if (!unverified) return { ...typed, call };
  // Without a required fact there is no call to compare with, so those stay.
  const required = [...tool.facts.values()].filter(({ mayLack }) => !mayLack[0]);
  const facts = Object.entries(call.facts ?? {}).filter(([name]) =>
    required.some(({ steps }) => steps[0] === name),
  );
  const bare = { user: undefined, userRoles: [], facts: Object.fromEntries(facts) };
  const reread = readCall(tool, { ...call, ...bare });
  return "problem" in reread ? { ...typed, call: { ...call, ...bare } } : reread;
}

function evaluate(rule: Rule, typed: TypedCall): Match {
  const allowing = rule.verdict === "allow";
  for (const condition of rule.conditions) {
    if (!isMet(condition, subjectValues(condition.subject, typed, allowing), allowing, typed))
      return "no";
  }
  if (!rule.cel) return "yes";
  const bindings: Bindings = {};
  for (const variable of rule.cel.variables) {
    const value = bind(variable, typed);
    if (value === undefined) return "yes";
    bindings[variable] = value;
  }
  const result = rule.cel.run(bindings);
  if (result === undefined) return "failed";
  return result ? "yes" : "no";
}

function scalar(value: Scalar | undefined): Value {
  if (Number.isNaN(value)) return { kind: "unreadable", value: "NaN" };
  return value === undefined ? absent : { kind: "scalar", value };
}

function subjectValues(subject: Subject, typed: TypedCall, allowing: boolean): readonly Value[] {
  const { call, totals, recipients } = typed;
  switch (subject.kind) {
    case "field":
      return valuesOf(subject.reference, typed);
    case "amount":
      if (totals.length === 0) return [absent];
      return totals.map((money) => ({ kind: "money", money, location: [] }));
    case "recipients":
      return recipients.length > 0 ? recipients : [absent];
    case "target":
      return typed.target.length > 0 ? typed.target : [absent];
    case "reads":
    case "writes":
      return filesOf(typed, subject.kind, allowing);
    case "links":
      return linksOf(typed);
    case "run.untrusted":
      return [scalar(call.origins?.untrusted ?? true)];
    case "run.private":
      return [scalar(call.origins?.private ?? true)];
    case "user.roles":
      return call.userRoles.length > 0 ? call.userRoles.map(scalar) : [absent];
    default:
      return [scalar(call[subject.kind])];
  }
}

const links = new WeakMap<TypedCall, readonly Value[]>();

function linksOf(typed: TypedCall): readonly Value[] {
  const known = links.get(typed);
  if (known) return known;
  const { found, complete } = findLinks(typed.call.args);
  const values = found.map((link): Value => {
    const isBare = !/^[a-z][a-z\d+]*:(?!\d+(?:$|[/?#]))/i.test(link);
    const url = readUrl(isBare ? `https://${link.replace(/^\/\//, "")}` : link);
    if (url) return { kind: "address", value: url.href, domain: url.domain, link };
    const isWeb = isBare || /^(?:https?|wss?|ftp):/i.test(link);
    return isWeb
      ? { kind: "unreadable", value: link }
      : { kind: "address", value: link, domain: "", link };
  });
  if (!complete) values.push({ kind: "unreadable", value: "" });
  links.set(typed, values);
  return values;
}

/** Undefined if the variable is in doubt, which makes the rule match. */
function bind(variable: Variable, typed: TypedCall): CelInput | undefined {
  const { tool, call, totals } = typed;
  const texts = (values: readonly Value[]) =>
    values.some(({ kind }) => kind === "unreadable") ? undefined : normalForms(values);
  switch (variable) {
    case "args":
      return toCel(withoutNulls(tool.args, call.args));
    case "facts": {
      const facts = new Map<string, CelInput>();
      const present = call.facts && withoutNulls(tool.facts, call.facts);
      for (const { steps } of tool.facts.values()) {
        const value: Json | undefined = childOf(present, String(steps[0]));
        if (value !== undefined) facts.set(String(steps[0]), toCel(value));
      }
      return facts;
    }
    case "amount":
      if (totals.length > 1) return undefined;
      return totals[0] ? Number(toMajor(totals[0])) : 0;
    case "currency":
      return totals.length > 1 ? undefined : (totals[0]?.currency ?? "");
    case "recipients":
      return texts(typed.recipients);
    case "target": {
      const targets = texts(typed.target);
      if (tool.target && isMany(tool.target.field)) return targets;
      return targets && targets.length <= 1 ? (targets[0] ?? "") : undefined;
    }
    case "user":
      return toCel({ id: call.user ?? "", roles: [...call.userRoles] });
    case "confidence":
      return Number.isNaN(call.confidence) ? undefined : (call.confidence ?? 1);
    case "irreversible":
      return call.irreversible ?? false;
    default:
      return call[variable];
  }
}
