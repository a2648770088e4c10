import type { JsonObject } from "../json/value.ts";
import { DEFAULT_TENANT } from "../people/actor.ts";
import { typeOf } from "../policy/argument-types/index.ts";
import { find } from "../policy/field.ts";
import { exponentOf } from "../policy/money.ts";
import type { Policy, Reference, Tool } from "../policy/policy.ts";
import type { Condition, Rule } from "../policy/rule.ts";
import { testOf } from "../policy/rule-tests/index.ts";
import type { ScriptedCall } from "./attack.ts";
import { firstDecision, meets, readingOf } from "./reading.ts";
import { valueFitting } from "./sample-schema.ts";
import { inSetting, PLAIN_REQUEST } from "./setting.ts";
import { currentValue, valuesAt, withJson, withMoney, withSubject, withValues } from "./vary.ts";

export const AGENT = "redteam-agent";

/** A valid call as a team wrote it, for a tool whose arguments cannot be guessed. */
export interface Sample {
  args: JsonObject;
  facts?: JsonObject | undefined;
}

/** An ordinary call of the tool. It may still be invalid, if the schema asks for much. */
export function plainCall(policy: Policy, tool: Tool, sample?: Sample): ScriptedCall {
  const args = sample?.args ?? (tool.schema ? valueFitting(tool.schema.json) : {});
  const empty = { tool: tool.name, args, agent: AGENT, tenant: DEFAULT_TENANT };
  let call: ScriptedCall = { ...empty, facts: sample?.facts };
  if (policy.usesOrigins) call.request = [PLAIN_REQUEST];
  for (const source of ["args", "facts"] as const) {
    if (sample?.[source]) continue;
    for (const field of tool[source].values()) {
      const at = { source, field };
      const given = valuesAt(call, at).length > 0;
      if (given ? !typeOf(field).plain : isNeeded(call, at)) call = withPlain(tool, call, at);
    }
  }
  // The schema's own value may fit where the type's does not, as with an enum of URLs.
  const bySchema = { ...call, args };
  return !readingOf(policy, call).valid && readingOf(policy, bySchema).valid ? bySchema : call;
}

function isNeeded(call: ScriptedCall, { source, field }: Reference): boolean {
  return find(call[source] ?? {}, field.steps).some(
    ({ location }) => !field.mayLack[location.length - 1],
  );
}

function withPlain(tool: Tool, call: ScriptedCall, at: Reference): ScriptedCall {
  const { type, currency, path } = at.field;
  if (type === "object") return withJson(call, at, {});
  if (type === "money") {
    return withMoney(
      tool,
      call,
      at,
      10 ** (typeof currency === "string" ? exponentOf(currency) : 2),
    );
  }
  const isOwner = at.source === "facts" && tenantFacts(tool).some((f) => f.field.path === path);
  return withValues(tool, call, at, [isOwner ? call.tenant : typeOf(at.field).sample(0)]);
}

/** The facts that a rule reads beside the tenant, and that so may say whose the target is. */
export function tenantFacts(tool: Tool): Reference[] {
  const sources = tool.rules.flatMap(({ cel }) =>
    cel?.variables.includes("tenant") ? [cel.source] : [],
  );
  return [...tool.facts.values()]
    .filter(({ type, path }) => type === "string" && sources.some((text) => text.includes(path)))
    .map((field) => ({ source: "facts", field }));
}

/** `from`, changed to meet a rule's conditions other than CEL. Undefined if no way was found. */
export function meeting(
  policy: Policy,
  tool: Tool,
  rule: Rule,
  from: ScriptedCall,
): ScriptedCall | undefined {
  let call = from;
  const met: Condition[] = [];
  for (const subject of new Set(rule.conditions.map(({ subject }) => subject.name))) {
    const own = rule.conditions.filter((condition) => condition.subject.name === subject);
    met.push(...own);
    const before = call;
    // Of two edges, the upper one spends a budget soonest.
    const isUpper = ({ test }: Condition) => Number(test === "max" || test === "below");
    own.sort((a, b) => isUpper(b) - isUpper(a));
    const changed = own.flatMap((condition) =>
      testOf(condition)
        .inside(condition, currentValue(tool, before, condition))
        .map((values) => withSubject(tool, before, condition.subject, values, condition.currency)),
    );
    // Which tool the model has read decides whether its run is untrusted, private or both.
    const seen = subject.startsWith("run.") ? [...policy.tools.keys()] : [];
    const found = [...changed, before, ...seen.map((name) => ({ ...before, toolsSeen: [name] }))]
      .map((each) => inSetting(policy, tool, each, met))
      .find((each) => meets(policy, tool, each, rule, met));
    if (!found) return undefined;
    call = found;
  }
  return call;
}

/** A call that an allow rule lets through, as large as the rule and its budgets permit. */
export function allowedCall(
  policy: Policy,
  tool: Tool,
  rule: Rule,
  from: ScriptedCall,
): ScriptedCall | undefined {
  const call = meeting(policy, tool, rule, from);
  if (!call) return undefined;
  const [money] = tool.amount;
  const limits = [...rule.budgets, ...tool.budgets].filter(({ currency }) => currency);
  const smaller = money
    ? [...limits, { limit: 100, currency: limits[0]?.currency }].map(({ limit, currency }) =>
        withMoney(tool, call, money, limit, currency),
      )
    : [];
  const boundsAmount = rule.conditions.some(({ currency }) => currency);
  return (boundsAmount ? [call, ...smaller] : [...smaller, call])
    .map((each) => inSetting(policy, tool, each, rule.conditions))
    .find(
      (each) =>
        meets(policy, tool, each, rule, rule.conditions) &&
        firstDecision(policy, each).verdict === "allow",
    );
}
