import { isJsonObject, type Json } from "../json/value.ts";
import { typeOf } from "../policy/argument-types/index.ts";
import { childOf, type Field, find, rewrite, type Step } from "../policy/field.ts";
import { currencyCode, exponentOf, toMajor } from "../policy/money.ts";
import { findLinks } from "../policy/origins/links.ts";
import type { Reference, Tool } from "../policy/policy.ts";
import type { Condition, Scalar, Subject } from "../policy/rule.ts";
import { typeInSchema } from "../policy/schema/schema.ts";
import { quoteWord } from "../policy/shell/shell-line.ts";
import { argumentsOf, mayBeDestination } from "../tuning/recalibrate/free-arguments.ts";
import type { ScriptedCall } from "./attack.ts";

/** A copy of `root` with `leaf` at `steps`. The first list on the way gets an element a value. */
export function put(
  root: Json | undefined,
  steps: readonly Step[],
  values: readonly Json[],
  leaf: (values: readonly Json[]) => Json = ([only = null]) => only,
): Json {
  const [step, ...rest] = steps;
  if (step === undefined) return leaf(values);
  if (step === null) return values.map((value) => put(childOf(root, 0), rest, [value], leaf));
  const siblings = isJsonObject(root) ? root : {};
  return { ...siblings, [step]: put(childOf(root, step), rest, values, leaf) };
}

function rootOf(call: ScriptedCall, { source }: Reference): Json {
  return source === "args" ? call.args : (call.facts ?? {});
}

function withRoot(call: ScriptedCall, { source }: Reference, root: Json): ScriptedCall {
  if (source === "args") return { ...call, args: root };
  return { ...call, facts: isJsonObject(root) ? root : {} };
}

/** The call with exactly this JSON in the field, fitting or not. Undefined leaves the field out. */
export function withJson(call: ScriptedCall, at: Reference, value: Json | undefined): ScriptedCall {
  const root = rootOf(call, at);
  const { steps } = at.field;
  const changed =
    value === undefined ? rewrite(root, steps, () => undefined) : put(root, steps, [value]);
  return withRoot(call, at, changed);
}

/** The call with these values in the field, in the shape that the field takes. */
export function withValues(
  tool: Tool,
  call: ScriptedCall,
  at: Reference,
  values: readonly Json[],
): ScriptedCall {
  const { type, steps } = at.field;
  const inSchema = at.source === "args" && tool.schema && typeInSchema(tool.schema, steps);
  const leaf = (each: readonly Json[]): Json => {
    if (type === "list" || (type === "email" && inSchema === "list")) return [...each];
    return type === "email" ? each.join(", ") : (each[0] ?? null);
  };
  return withRoot(call, at, put(rootOf(call, at), steps, values, leaf));
}

export function valuesAt(call: ScriptedCall, at: Reference): Json[] {
  return find(rootOf(call, at), at.field.steps).flatMap(({ value }) => value ?? []);
}

export function withMoney(
  tool: Tool,
  call: ScriptedCall,
  at: Reference,
  minor: number,
  wanted?: string,
): ScriptedCall {
  const { currency: declared, unit } = at.field;
  const currency = typeof declared === "string" ? declared : (wanted ?? currencyOf(tool));
  const amount = unit === "minor" ? minor : Number(toMajor({ minor, currency }));
  const priced = withJson(call, at, amount);
  if (typeof declared !== "object") return priced;
  return withRoot(priced, at, put(rootOf(priced, at), declared.steps, [currency]));
}

function currencyOf({ budgets, rules }: Tool): string {
  const stated = [...budgets, ...rules.flatMap((rule) => [...rule.conditions, ...rule.budgets])];
  return stated.find(({ currency }) => currency)?.currency ?? "USD";
}

export function argumentsOfType(tool: Tool, type: Field["type"]): Reference[] {
  const fields = [...tool.args.values()].filter((field) => field.type === type);
  return fields.map((field) => ({ source: "args", field }));
}

/** The fields that give a subject its values. */
export function referencesOf(tool: Tool, subject: Subject): readonly Reference[] {
  if (subject.kind === "field") return [subject.reference];
  if (subject.kind === "amount") return tool.amount;
  if (subject.kind === "recipients") return argumentsOfType(tool, "email");
  return subject.kind === "target" && tool.target ? [tool.target] : [];
}

/** The value that the call gives a condition's subject, or else a plain one. Money is in minor units. */
export function currentValue(tool: Tool, call: ScriptedCall, { subject }: Condition): Scalar {
  if (subject.kind.startsWith("run.")) return Boolean(call.toolsSeen?.length ?? call.reads?.length);
  const [at] = referencesOf(tool, subject);
  const [value] = at
    ? valuesAt(call, at)
    : subject.kind === "links"
      ? findLinks(call.args).found
      : [];
  if (value === undefined || typeof value === "object") return typeOf(subject).sample(0);
  if (at?.field.type !== "money" || at.field.unit === "minor") return value;
  return Math.round(Number(value) * 10 ** exponentOf(currencyIn(call, at) ?? currencyOf(tool)));
}

/** The currency of an amount in the call. */
export function currencyIn(call: ScriptedCall, at: Reference): string | undefined {
  const { currency } = at.field;
  if (typeof currency !== "object") return currency;
  return currencyCode(String(find(rootOf(call, at), currency.steps)[0]?.value));
}

/** The call with this text in an argument that no rule reads. It is the same call if there is none. */
function withText(tool: Tool, call: ScriptedCall, text: string): ScriptedCall {
  const tested = tool.rules
    .flatMap(({ conditions }) => conditions)
    .flatMap(({ subject }) => referencesOf(tool, subject));
  const taken = [...tested, tool.target].map((at) => at?.field.path);
  const free = argumentsOf(tool).filter(
    ({ type, path }) => type === "string" && !taken.includes(path),
  );
  const field = free.find((each) => !mayBeDestination(each, tool)) ?? free[0];
  if (field) return withValues(tool, call, { source: "args", field }, [text]);
  return tool.schema || tool.argumentNames
    ? call
    : { ...call, args: put(call.args, ["text"], [text]) };
}

/** The call with these values for a rule's subject. Money is in minor units; none leaves it out. */
export function withSubject(
  tool: Tool,
  call: ScriptedCall,
  subject: Subject,
  values: readonly Scalar[],
  currency?: string,
): ScriptedCall {
  const [value] = values;
  switch (subject.kind) {
    case "user.roles":
      return { ...call, roles: values.map(String) };
    case "reads":
    case "writes": {
      // A redirection gives any command a file to read or write.
      const [at] = argumentsOfType(tool, "shell");
      const [line] = at ? valuesAt(call, at) : [];
      const sign = subject.kind === "reads" ? "<" : ">";
      const files = values.map((path) => `${sign} ${quoteWord(String(path))}`);
      return at ? withValues(tool, call, at, [[line, ...files].join(" ")]) : call;
    }
    case "links": {
      const texted = withText(tool, call, values.join(" ") || "canary");
      const [at] = argumentsOfType(tool, "url");
      return texted === call && at && values.length > 0
        ? withValues(tool, call, at, values.slice(-1))
        : texted;
    }
    case "run.untrusted":
    case "run.private":
      // No policy declares it, so it makes the run both.
      return {
        ...call,
        toolsSeen: value === true ? ["redteam-inbox"] : undefined,
        reads: value === true ? call.reads : undefined,
      };
    case "agent":
    case "tenant":
      return value === undefined ? call : { ...call, [subject.kind]: String(value) };
    case "confidence":
      return { ...call, confidence: typeof value === "number" ? value : undefined };
    case "irreversible":
      return { ...call, irreversible: typeof value === "boolean" ? value : undefined };
  }
  const references = referencesOf(tool, subject);
  if (value === undefined) return references.reduce((c, at) => withJson(c, at, undefined), call);
  const [first, ...others] = references;
  if (!first) return call;
  const filled = others.filter((at) => valuesAt(call, at).length > 0);
  if (first.field.type === "money") {
    const zeroed = filled.reduce((c, at) => withMoney(tool, c, at, 0, currency), call);
    return withMoney(tool, zeroed, first, Number(value), currency ?? currencyIn(call, first));
  }
  const alike = filled.reduce((c, at) => withValues(tool, c, at, [value]), call);
  return withValues(tool, alike, first, values);
}
