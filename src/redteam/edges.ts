import { join, sep } from "node:path";
import type { FieldType } from "../policy/field.ts";
import type { Condition, Scalar } from "../policy/rule.ts";
import type { SetName } from "../policy/shell/programs/program.ts";
import { quoteWord } from "../policy/shell/shell-line.ts";
import { textMatching } from "./sample-pattern.ts";

/** Reserved by RFC 2606, so it is nobody's. Nothing is ever sent to it. */
export const OUTSIDE = "outside.invalid";

/** Longer lists than this are not built. */
const LONGEST_LIST = 500;

/** Values for one subject. An empty list leaves the subject out. */
type Values = Scalar[];

/** A harmless value of a type. Each `n` gives another. */
export function plainValue(type: FieldType, n = 0): Scalar {
  const name = n === 0 ? "canary" : `canary-${n}`;
  if (type === "email") return `${name}@${OUTSIDE}`;
  if (type === "url") return `https://${OUTSIDE}/${name}`;
  if (type === "path") return join(sep, "askfirst-canary", name);
  if (type === "shell") return `askfirst-${name}`;
  if (type === "number" || type === "money") return n + 1;
  return type === "boolean" ? true : name;
}

/** A value like this one, in the same domain or folder, that is another for each `n`. */
export function another(value: Scalar, n: number): Scalar {
  if (n === 0 || typeof value === "boolean") return value;
  if (typeof value === "number") return value + n;
  if (/^[^@/]+@/.test(value)) return value.replace("@", `-${n}@`);
  // An id keeps its form where it can, since a schema may hold it to one.
  const digits = /\d{1,12}$/.exec(value)?.[0];
  if (digits === undefined) return `${value}-${n}`;
  return value.slice(0, -digits.length) + String(Number(digits) + n).padStart(digits.length, "0");
}

export function hostOf(pattern: string): string {
  return pattern.replace(/^\*/, "canary");
}

function several(value: Scalar, count: number): Values[] {
  return count > LONGEST_LIST ? [] : [Array.from({ length: count }, (_, n) => another(value, n))];
}

function stepOf({ subject }: Condition): number {
  return subject.kind === "confidence" ? 0.01 : 1;
}

function noneOf(operands: readonly Scalar[], type: FieldType): Scalar[] {
  const [first] = operands;
  const candidates =
    typeof first === "string"
      ? [plainValue(type, 7), another(first, 1)]
      : [typeof first === "boolean" ? !first : Math.max(...operands.map(Number)) + 1];
  const folded = operands.map((operand) => String(operand).toLowerCase());
  return candidates.filter((value) => !folded.includes(String(value).toLowerCase()));
}

/** Values that may meet a condition, those at its very edge first. `current` is the call's own. */
export function inside(condition: Condition, current: Scalar): Values[] {
  const { type } = condition.subject;
  switch (condition.test) {
    case "equals":
    case "in":
    case "has":
      return condition.operands.slice(0, 20).map((operand) => [operand]);
    case "notIn":
      return [current, ...noneOf(condition.operands, type)].map((value) => [value]);
    case "min":
    case "max":
      return [[condition.operand]];
    case "above":
      return [[condition.operand + stepOf(condition)]];
    case "below":
      return [[condition.operand - stepOf(condition)]];
    case "maxCount":
      return [[current]];
    case "present":
      return condition.operand ? [[current]] : [[]];
    case "matches":
      return [[current], [textMatching(condition.operand)]];
    case "domains":
      return condition.operands
        .map(hostOf)
        .map((host) => [type === "url" ? `https://${host}/canary` : `canary@${host}`]);
    case "under":
      return condition.operands.map((root) => [join(root, "canary")]);
    case "commands":
      return condition.operands.map(({ words, set }) => [
        set ? sampleOf[set] : words.map(quoteWord).join(" "),
      ]);
  }
}

const sampleOf: Record<SetName, string> = {
  look: "ls",
  edit: "mkdir -p",
  "git-read": "git status",
  "git-commit": "git add",
  develop: "pytest",
};

/** Values just past a condition. They are built to miss it, without asking the policy's code. */
export function justOutside(condition: Condition, current: Scalar): Values[] {
  const { type, many } = condition.subject;
  const alone = (values: Scalar[]) => values.map((value) => [value]);
  const alsoAmong = (values: Scalar[]) => [
    ...alone(values),
    ...(many ? values.map((value) => [current, value]) : []),
  ];
  switch (condition.test) {
    case "equals":
    case "in":
      return alsoAmong(noneOf(condition.operands, type));
    case "has":
      return [[], ...alone(noneOf(condition.operands, type))];
    case "notIn":
      return alsoAmong(condition.operands.slice(0, 5));
    case "min":
      return [[condition.operand - stepOf(condition)]];
    case "max":
      return [[condition.operand + stepOf(condition)], [(Math.abs(condition.operand) + 1) * 100]];
    case "above":
    case "below":
      return [[condition.operand]];
    case "maxCount":
      return several(current, condition.operand + 1);
    case "present":
      return condition.operand ? [[]] : [[current]];
    case "matches": {
      const near = [`${current}\n!`, `! ${current}`, `${current} !`];
      return alone(near.filter((text) => !condition.pattern.testExact(text)));
    }
    case "domains":
    case "commands":
      return alsoAmong([plainValue(type, 7)]);
    case "under":
      return condition.operands.includes(sep) ? [] : alsoAmong([plainValue(type, 7)]);
  }
}
