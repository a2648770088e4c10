import type { Json, JsonObject } from "../../json/value.ts";
import { typeOf } from "../argument-types/index.ts";
import { isMet } from "../decide/condition.ts";
import { toMajor } from "../money.ts";
import type { Reference, Tool } from "../policy.ts";
import type { Condition, Scalar, Subject } from "../rule.ts";
import { testOf } from "../rule-tests/index.ts";
import { compileHostSchema } from "../schema/schema.ts";
import { nodeAt } from "../schema/walk.ts";
import { normalForm } from "../target.ts";

// What a subject can be in a valid call that passes some tests. Every answer errs towards "more".

/** The argument or fact that a subject stands for, if it stands for just one. */
export function referenceOf(subject: Subject, tool: Tool): Reference | undefined {
  if (subject.kind === "field") return subject.reference;
  if (subject.kind === "target") return subject.type === "email" ? undefined : tool.target;
  const [only, another] = subject.kind === "amount" ? tool.amount : [];
  return another || only?.field.steps.includes(null) ? undefined : only;
}

function nodeOf(subject: Subject, tool: Tool): JsonObject | undefined {
  const reference = referenceOf(subject, tool);
  if (reference?.source !== "args" || !tool.schema) return undefined;
  const { steps, type } = reference.field;
  const own = nodeAt(tool.schema.json, steps);
  return type === "list" && own?.type === "array"
    ? nodeAt(tool.schema.json, [...steps, null])
    : own;
}

export function isAlwaysPresent(subject: Subject, tool: Tool): boolean {
  if (/^(?:agent|tenant|run\..*)$/.test(subject.kind)) return true;
  const reference = referenceOf(subject, tool);
  if (subject.many || reference?.source !== "args") return false;
  const { mayLack, steps, type } = reference.field;
  if (!mayLack.includes(true)) return true;
  const { required, properties } = tool.schema?.json ?? {};
  const own = Object(properties)[String(steps[0])];
  const isRequired = steps.length === 1 && [required].flat().includes(steps[0]);
  return isRequired && own?.type === type && !own.nullable;
}

/** Whether the schema refuses this operand as a value. */
export function schemaExcludes(operand: Scalar, condition: Condition, tool: Tool): boolean {
  const { subject, currency } = condition;
  const node = nodeOf(subject, tool);
  if (!node || !(typeOf(subject).plain || subject.type === "money")) return false;
  if (subject.kind === "target") {
    return !(listedIn(node)?.some((value) => normalForm(String(value)) === operand) ?? true);
  }
  const inMajor = currency && referenceOf(subject, tool)?.field.unit === "major";
  const value = inMajor ? Number(toMajor({ minor: Number(operand), currency })) : operand;
  try {
    const { $schema = "" } = tool.schema?.json ?? {};
    const schema = compileHostSchema({ $schema, properties: { value: node } });
    // In a list, a match across types is in doubt, and so may still ask or block.
    const forms = subject.type === "list" ? [value, String(value), Number(value)] : [value];
    return forms.every((each) => schema.check({ value: each }) !== undefined);
  } catch {
    // The node refers to other parts of its schema.
    return false;
  }
}

function listedIn(node: JsonObject | undefined): Scalar[] | undefined {
  const values: Json | undefined = node?.const === undefined ? node?.enum : [node.const];
  if (!Array.isArray(values)) return undefined;
  const present = values.filter((value) => value !== null);
  return present.every((value) => typeof value !== "object") ? present : undefined;
}

export function passes(operand: Scalar, condition: Condition, allowing: boolean): boolean {
  if (testOf(condition).needsCall) return allowing;
  const value = typeOf(condition.subject).fromOperand?.(operand, condition.currency);
  return isMet(condition, [value ?? { kind: "scalar", value: operand }], allowing);
}

/** The values that pass all of these tests on one subject, if they can be listed. */
export function listPassing(tests: readonly Condition[], tool: Tool): Scalar[] | undefined {
  const [first] = tests;
  if (!first) return undefined;
  const { type, kind } = first.subject;
  const { plain: isPlain, fromOperand } = typeOf(first.subject);
  if (!isPlain && !fromOperand) return undefined;
  // A target is compared in its normal form, which is no path or number.
  if (kind === "target" && type !== "string" && type !== "email") return undefined;
  const [written] = tests.flatMap((each) =>
    each.test === "equals" || each.test === "in" || each.test === "has" ? [each.operands] : [],
  );
  const plain = type === "string" || type === "number";
  const listed = plain ? listedIn(nodeOf(first.subject, tool)) : undefined;
  const candidates = written ?? (type === "boolean" ? [true, false] : listed);
  return candidates?.filter(
    (value) =>
      tests.every((test) => passes(value, test, true)) &&
      !(written && schemaExcludes(value, first, tool)),
  );
}

/** A bound, and whether the number itself is left out. */
type End = readonly [number, open: boolean];

export interface Range {
  low: End;
  high: End;
}

/** The numbers that pass all of these tests on one subject. */
export function rangePassing(subject: Subject, tests: readonly Condition[], tool: Tool): Range {
  const lows: End[] = [
    [subject.type === "money" || subject.kind === "confidence" ? 0 : -Infinity, false],
  ];
  const highs: End[] = [[subject.kind === "confidence" ? 1 : Infinity, false]];
  const node = nodeOf(subject, tool);
  const currency = tests.find((test) => test.currency)?.currency;
  const inMajor = subject.type === "money" && referenceOf(subject, tool)?.field.unit === "major";
  const unit = inMajor && currency ? Number(toMajor({ minor: 1, currency })) : 1;
  for (const [ends, closed, open] of [
    [lows, node?.minimum, node?.exclusiveMinimum],
    [highs, node?.maximum, node?.exclusiveMaximum],
  ] as const) {
    const scaled = (bound: number) => Number((bound / unit).toPrecision(15));
    if (inMajor && !currency) continue;
    if (typeof closed === "number") ends.push([scaled(closed), open === true]);
    if (typeof open === "number") ends.push([scaled(open), true]);
  }
  for (const each of tests) {
    if (each.test === "min" || each.test === "above")
      lows.push([each.operand, each.test === "above"]);
    if (each.test === "max" || each.test === "below")
      highs.push([each.operand, each.test === "below"]);
  }
  const tightest = (ends: End[], sign: number) =>
    ends.reduce((a, b) => (sign * b[0] > sign * a[0] || (b[0] === a[0] && b[1]) ? b : a));
  const [low, high] = [tightest(lows, 1), tightest(highs, -1)];
  if (subject.type !== "money" && node?.type !== "integer") return { low, high };
  return {
    low: [low[1] ? Math.floor(low[0]) + 1 : Math.ceil(low[0]), false],
    high: [high[1] ? Math.ceil(high[0]) - 1 : Math.floor(high[0]), false],
  };
}

export function isEmpty({ low, high }: Range): boolean {
  return low[0] > high[0] || (low[0] === high[0] && (low[1] || high[1]));
}
