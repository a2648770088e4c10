import { normalName } from "../people/person.ts";
import { MASK } from "../policy/masking.ts";
import type { Policy, Tool } from "../policy/policy.ts";
import type { Condition, Rule } from "../policy/rule.ts";
import { withoutTenants } from "../policy/tenant-view.ts";

/** A list of texts after `in`, as in `args.customer in ['c_1', 'c_2']`. */
const CEL_LIST = /\bin\s*\[\s*(?:(?:'[^']*'|"[^"]*")[\s,]*)+\]/g;

/** The customers and addresses that a condition singles out, as in a list of blocked ones. */
function listedIn(tool: Tool, condition: Condition): string[] {
  const { subject, test } = condition;
  const isTarget = subject.kind === "field" && subject.reference.field === tool.target?.field;
  const names =
    isTarget ||
    subject.kind === "target" ||
    subject.type === "email" ||
    subject.hidden === "personal";
  const lists = test === "equals" || test === "in" || test === "notIn" || test === "has";
  return names && lists ? condition.operands.map((operand) => normalName(String(operand))) : [];
}

export function listedBy(policy: Policy): string[] {
  return [...policy.tools.values()].flatMap((tool) =>
    tool.rules.flatMap(({ conditions }) => conditions.flatMap((each) => listedIn(tool, each))),
  );
}

/** A rule as an agent or a subject is told it, who must not read the others on a list. */
export function withListsMasked(tool: Tool, written: Rule): Rule {
  const rule = withoutTenants(written);
  const conditions = rule.conditions.map((condition): Condition => {
    const { subject, test } = condition;
    const isList = test === "in" || test === "notIn";
    if (!isList || listedIn(tool, condition).length === 0) return condition;
    const text = `${subject.name} ${test} ${MASK}`;
    return { ...condition, text, subject: { ...subject, hidden: subject.hidden ?? "personal" } };
  });
  const cel = rule.cel && { ...rule.cel, text: rule.cel.text.replace(CEL_LIST, `in ${MASK}`) };
  const texts = [...conditions, ...(cel ? [cel] : [])].map(({ text }) => text);
  return { ...rule, conditions, cel, text: texts.join(" and ") || rule.text };
}
