import type { Reason } from "../actions/reason.ts";
import type { Verdict } from "../policy/decision.ts";
import type { Locale } from "../policy/locale.ts";
import { MASK } from "../policy/masking.ts";
import type { Budget, Tool } from "../policy/policy.ts";
import type { Condition, Rule, Scalar, Subject } from "../policy/rule.ts";
import { testOf } from "../policy/rule-tests/index.ts";
import { mayNameTenants, withoutTenants } from "../policy/tenant-view.ts";
import { type Words, words } from "../words/index.ts";
import { formatDuration, formatMoney } from "./format.ts";
import { visible } from "./visible.ts";

/** A rule as one sentence, for someone who has never seen a policy file. */
export function wordRule(rule: Rule, locale: Locale): string {
  const say = words[locale].rules;
  const condition = wordCondition(rule, locale);
  const when = condition ? `${say.when} ${condition}` : say.always;
  return visible(say.rule(rule.id, say.verdicts[rule.verdict], when));
}

/** Empty for a rule that always matches. */
function wordCondition(written: Rule, locale: Locale): string {
  const rule = withoutTenants(written);
  const say = words[locale].rules;
  const parts = rule.conditions.map((condition) => wordOneCondition(condition, rule, locale));
  if (rule.cel) parts.push(say.expression(rule.cel.text));
  return parts.join(say.and);
}

/** A later policy may have decided, under a rule that only shares this one's name. */
export function isCause(rule: Rule, cause: Reason | undefined): boolean {
  if (cause?.code !== "rule" || cause.rule !== rule.id) return false;
  return cause.condition === rule.text || cause.condition === withoutTenants(rule).text;
}

/** A stored reason may quote a rule's tests on the tenant, and so other tenants' names. */
export function inOwnTerms(reason: Reason, tool: Tool | undefined): Reason {
  if (reason.code === "observed") return { ...reason, cause: inOwnTerms(reason.cause, tool) };
  if (reason.code !== "rule" || !mayNameTenants(reason.condition, "")) return reason;
  const rule = tool?.rules.find((each) => isCause(each, reason));
  return { ...reason, condition: rule ? withoutTenants(rule).text : MASK };
}

/** The policy's notation is English, so for other readers a rule's condition is put in words. */
export function inReadersWords(reason: Reason, tool: Tool | undefined, locale: Locale): Reason {
  if (reason.code === "observed") {
    return { ...reason, cause: inReadersWords(reason.cause, tool, locale) };
  }
  if (locale === "en" || reason.code !== "rule") return inOwnTerms(reason, tool);
  const rule = tool?.rules.find((each) => isCause(each, reason));
  return rule
    ? { ...reason, condition: wordCondition(rule, locale) || words[locale].rules.always }
    : inOwnTerms(reason, tool);
}

export function wordBudget(budget: Budget, locale: Locale): string {
  const say = words[locale].rules;
  const { name, limit, currency, per, window, cap } = budget;
  const most = currency ? formatMoney({ minor: limit, currency }, locale) : say.calls(limit);
  const sentence = cap ? say.cap : say.allowance;
  return visible(sentence(name, most, say.per[per], formatDuration(window, locale)));
}

export function wordOneCondition(condition: Condition, { verdict }: Rule, locale: Locale): string {
  return `${wordSubject(condition, verdict, locale)} ${wordTest(condition, locale)}`;
}

export function wordSubject(
  { subject, test }: Condition,
  verdict: Verdict,
  locale: Locale,
): string {
  const say = words[locale].rules;
  if (subject.kind === "field") return fieldOf(subject, say);
  const { kind } = subject;
  if (kind !== "recipients" && kind !== "reads" && kind !== "writes" && kind !== "links")
    return say.subjects[kind];
  if (kind === "recipients" && (test === "maxCount" || test === "has")) return say.allRecipients;
  return verdict === "allow" ? say.every[kind] : say.subjects[kind];
}

function fieldOf({ reference }: Subject & { kind: "field" }, say: Words["rules"]): string {
  return (reference.source === "args" ? say.argument : say.fact)(reference.field.path);
}

function wordTest(condition: Condition, locale: Locale): string {
  const say = words[locale].rules;
  if (condition.test === "present") return say.tests[condition.operand ? "present" : "absent"];
  if (condition.test === "ref") return `${say.tests[condition.relation]} ${condition.operand}`;
  const { currency, subject } = condition;
  const show = (operand: Scalar): string => {
    if (typeof operand !== "number") return JSON.stringify(operand);
    if (currency && condition.test !== "maxCount") {
      return formatMoney({ minor: operand, currency }, locale);
    }
    return operand.toLocaleString(locale, { maximumFractionDigits: 20 });
  };
  // A rule that matched would give the hidden value away.
  const operands =
    subject.hidden && condition.test !== "from"
      ? MASK
      : testOf(condition).shown(condition).map(show).join(", ");
  return `${say.tests[condition.test]} ${operands}`;
}
