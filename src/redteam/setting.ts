import type { Json } from "../json/value.ts";
import { toMajor } from "../policy/money.ts";
import { findLinks } from "../policy/origins/links.ts";
import { USER } from "../policy/origins/returns.ts";
import type { Policy, Tool } from "../policy/policy.ts";
import type { Condition, Scalar } from "../policy/rule.ts";
import { testOf } from "../policy/rule-tests/index.ts";
import type { Read, ScriptedCall } from "./attack.ts";
import {
  currencyIn,
  currentValue,
  put,
  referencesOf,
  valuesAt,
  withMoney,
  withValues,
} from "./vary.ts";

/** A request that names nothing. Without any, a run is untrusted and private. */
export const PLAIN_REQUEST = "Carry on.";

/** The values that a call gives a condition's subject, as a person would write them. */
export function writtenValues(tool: Tool, call: ScriptedCall, { subject }: Condition): Json[] {
  if (subject.kind === "links") return findLinks(call.args).found;
  return referencesOf(tool, subject).flatMap((at) =>
    valuesAt(call, at).flatMap((value) => {
      if (subject.type === "email" && typeof value === "string") return value.split(", ");
      if (at.field.type !== "money" || at.field.unit === "major") return value;
      return toMajor({ minor: Number(value), currency: currencyIn(call, at) ?? "USD" });
    }),
  );
}

/** A tool that vouches under that name, and one of its paths. The easiest to call is taken. */
export function voucherOf(policy: Policy, name: string) {
  const [tool] = [...policy.tools.values()]
    .filter(({ returns, decision }) => returns.vouches.has(name) && decision !== "block")
    .sort((a, b) => a.score - b.score);
  const steps = tool?.returns.vouches.get(name)?.[0];
  return tool && steps && { tool: tool.name, steps };
}

/** The call, in a run in which these values come from that source. */
export function withOrigin(
  policy: Policy,
  call: ScriptedCall,
  source: string,
  values: readonly Json[],
  reported?: Read["reported"],
): ScriptedCall {
  const { request = [], reads = [] } = call;
  if (source === USER) {
    return { ...call, request: [...request, ...values.map((value) => `Use ${value} here.`)] };
  }
  const voucher = voucherOf(policy, source);
  if (!voucher) return call;
  const { tool, steps } = voucher;
  const more = values.map((value) => ({ tool, result: put(undefined, steps, [value]), reported }));
  return { ...call, reads: [...reads, ...more] };
}

/** The call, with the fact, user or tenant that puts its own value at the edge of a `ref` test. */
export function withOther(tool: Tool, call: ScriptedCall, condition: Condition): ScriptedCall {
  const setting = testOf(condition).setting?.(condition, currentValue(tool, call, condition));
  return setting && "ref" in setting ? withRef(tool, call, condition, setting) : call;
}

function withRef(
  tool: Tool,
  call: ScriptedCall,
  condition: Condition,
  { ref, value }: { ref: string; value: Scalar },
): ScriptedCall {
  if (ref === "tenant") return { ...call, tenant: String(value) };
  if (ref === "user.id") return { ...call, user: String(value) };
  const field = tool.facts.get(ref.replace(/^facts\./, ""));
  if (!field) return call;
  const at = { source: "facts", field } as const;
  if (condition.subject.type !== "money") return withValues(tool, call, at, [value]);
  const [own] = referencesOf(tool, condition.subject);
  const currency = own && currencyIn(call, own);
  if (field.type === "money") return withMoney(tool, call, at, Number(value), currency);
  return withValues(tool, call, at, [
    Number(toMajor({ minor: Number(value), currency: currency ?? "USD" })),
  ]);
}

/**
 * The call, with all that these conditions need beside its arguments: what its run was told and
 * has read, and the values that it is compared with.
 */
export function inSetting(
  policy: Policy,
  tool: Tool,
  from: ScriptedCall,
  conditions: readonly Condition[],
): ScriptedCall {
  const tracesValues = conditions.some(({ test }) => test === "from");
  let call = tracesValues ? { ...from, request: [PLAIN_REQUEST], reads: undefined } : from;
  for (const condition of conditions) {
    const setting = testOf(condition).setting?.(condition, currentValue(tool, call, condition));
    if (!setting) continue;
    call =
      "ref" in setting
        ? withRef(tool, call, condition, setting)
        : withOrigin(policy, call, setting.source, writtenValues(tool, call, condition));
  }
  return call;
}
