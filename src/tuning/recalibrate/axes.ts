import { dirname } from "node:path";
import { visible } from "../../messages/visible.ts";
import { typeOf } from "../../policy/argument-types/index.ts";
import { type ArgumentType, absent, type Value } from "../../policy/argument-types/type.ts";
import { type TypedCall, valuesOf } from "../../policy/decide/read-call.ts";
import { type Field, hiddenOf } from "../../policy/field.ts";
import { type Key, keysOf, linkKey } from "../../policy/origins/keys.ts";
import { findLinks } from "../../policy/origins/links.ts";
import { USER } from "../../policy/origins/returns.ts";
import type { Tool } from "../../policy/policy.ts";
import type { Scalar } from "../../policy/rule.ts";
import { argumentsOf, isOpenDomain, mayBeDestination, movesMoney } from "./free-arguments.ts";

/** One way in which a tool's calls differ, and that a rule can test. */
export interface Axis {
  /** As a rule writes it, such as `args.table`. */
  subject: string;
  test: NonNullable<ArgumentType["boundBy"]> | "currency" | "from";
  /** An allow rule that left it open would reach anyone, anything or any amount. */
  required: boolean;
  /** Values that an allow rule must not name, because they take in strangers. */
  isTooWide?: ((value: Scalar) => boolean) | undefined;
  read(call: TypedCall): Coordinate;
}

/** A call's values on one axis. Empty if absent, and null if no rule could name them. */
export type Coordinate = readonly Scalar[] | null;

/** A call's place on each axis. A coordinate is missing if the call cannot be read. */
export type Point = readonly (Coordinate | undefined)[];

const LONGEST_VALUE = 100;
const MOST_VALUES = 50;

export function isOrdered({ test }: Axis): boolean {
  return test === "range" || test === "maxCount";
}

/** Whether the axis is about who calls, and so says nothing of what the call does. */
export function isCaller({ subject }: Axis): boolean {
  return subject === "agent" || subject === "tenant";
}

export function hidesAmount({ amount }: Tool): boolean {
  return amount.some(({ field }) => field.secret || field.personal);
}

export function axesOf(tool: Tool): Axis[] {
  const fields = argumentsOf(tool);
  // Money goes to one account, and a domain holds many.
  const exact = movesMoney(tool);
  const axes: Axis[] = [];
  const add = (subject: string, test: Axis["test"], required: boolean, read: Axis["read"]) => {
    // The policy takes a test on a count only from a tool with a target.
    if (test === "maxCount" && !tool.target) return;
    const isTooWide = test === "domains" && !exact ? isOpenDomain : undefined;
    axes.push({ subject, test, required, isTooWide, read });
  };
  if (tool.amount.length > 0) {
    add("amount", "currency", true, ({ totals }) => totals.map(({ currency }) => currency));
    add("amount", "range", true, ({ totals }) =>
      hidesAmount(tool) ? null : totals.map(({ minor }) => minor),
    );
  }
  if (fields.some(({ type }) => type === "email")) {
    const secret = fields.some((field) => field.type === "email" && field.secret);
    add("recipients", "domains", true, ({ recipients }) =>
      secret ? null : coordinateOf(recipients, "domains"),
    );
    if (exact) {
      const hidden = hiddenOf(fields.filter(({ type }) => type === "email"));
      add("recipients", "in", true, ({ recipients }) =>
        hidden && recipients.length > 0 ? null : coordinateOf(recipients, "in"),
      );
    }
    add("recipients", "maxCount", true, ({ recipients }) => [recipients.length]);
  }
  for (const field of fields) {
    if (field.type === "email" || tool.amount.some((part) => part.field === field)) continue;
    const addTest = (test: Axis["test"], required: boolean) =>
      add(`args.${field.path}`, test, required, (call) => readField(call, field, test));
    const test = typeOf(field).boundBy;
    // The range of past ids says nothing about the next one.
    if (test && test !== "in" && !(test === "range" && field.path === tool.target?.field.path)) {
      addTest(test, test !== "range");
    }
    const bounded = test === "under" || test === "commands" || (test === "domains" && !exact);
    const required = !bounded && (!test || test === "domains" || mayBeDestination(field, tool));
    if (required || test === "in") addTest("in", required);
  }
  add("agent", "in", true, ({ call }) => [call.agent]);
  add("tenant", "in", true, ({ call }) => [call.tenant]);
  return axes;
}

/** The same, but that where a call goes is bounded by where that came from, and so are its links. */
export function originAxesOf(tool: Tool): Axis[] {
  const { target } = tool;
  const traced =
    target?.source === "args" && ["string", "number", "url"].includes(target.field.type);
  const from = (
    subject: string,
    keys: (call: TypedCall) => Key[][],
    none: Coordinate = [],
  ): Axis => ({
    subject,
    test: "from",
    required: true,
    read(typed) {
      const sources = keys(typed).map(
        (own) => own.flatMap((key) => typed.call.origins?.sourcesOf(key) ?? [])[0],
      );
      if (sources.length === 0) return none;
      return sources.every((name) => name !== undefined) ? [...new Set(sources)] : null;
    },
  });
  const isReplaced = ({ subject, test }: Axis) =>
    test !== "maxCount" &&
    (subject === "recipients" || (traced && subject === `args.${target.field.path}`));
  const present = (values: readonly Value[]) => values.filter((v) => v !== absent).map(keysOf);
  return [
    ...(argumentsOf(tool).some(({ type }) => type === "email")
      ? [from("recipients", ({ recipients }) => present(recipients))]
      : []),
    ...(traced
      ? [from(`args.${target.field.path}`, (call) => present(valuesOf(target, call)))]
      : []),
    // A call without links passes the test, whatever it names.
    from("links", ({ call }) => findLinks(call.args).found.map((link) => [linkKey(link)]), [USER]),
    ...axesOf(tool).filter((axis) => !isReplaced(axis)),
  ];
}

function readField(call: TypedCall, field: Field, test: Axis["test"]): Coordinate {
  const found = valuesOf({ source: "args", field }, call).filter((value) => value !== absent);
  if (found.length === 0) return [];
  if (test === "maxCount") return [found.length];
  // A proposal goes into Git, so it names no hidden value. A host name is no person's own.
  const hidden = field.secret || (field.personal && test !== "domains");
  return hidden ? null : coordinateOf(found, test);
}

function coordinateOf(values: readonly Value[], test: Axis["test"]): Coordinate {
  const read = [...new Set(values.flatMap((value) => scalarsOf(value, test)))];
  return read.length <= MOST_VALUES && read.every(isNameable) ? read : null;
}

function scalarsOf(value: Value, test: Axis["test"]): (Scalar | undefined)[] {
  if (value.kind === "scalar") return [value.value];
  if (value.kind === "address") return [test === "in" ? value.value : value.domain];
  if (value.kind === "path") return value.real.map(folderOf);
  // An entry that ends in * would let any further words through.
  const simple = value.kind === "command" && value.line.simple && !value.value.includes("*");
  return [simple && test === "commands" ? value.value : undefined];
}

/** Undefined for a file so near the root that its folder would cover too much. */
function folderOf(path: string): string | undefined {
  const folder = dirname(path);
  return dirname(folder) === dirname(dirname(folder)) || folder.includes("*") ? undefined : folder;
}

function isNameable(value: Scalar | undefined): value is Scalar {
  if (typeof value !== "string") return value !== undefined;
  return value.length <= LONGEST_VALUE && visible(value) === value;
}

/** How often each value stands on an axis, the most frequent first. */
export function frequencies(points: readonly Point[], index: number): [Scalar, number][] {
  const counts = new Map<Scalar, number>();
  for (const point of points) {
    for (const value of point[index] ?? []) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1]);
}
