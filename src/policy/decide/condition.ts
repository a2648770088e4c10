import { RE2JS } from "re2js";
import { domainMatches } from "../address.ts";
import type { Condition, Scalar } from "../rule.ts";
import { mayRun, obstacleIn } from "../shell/commands.ts";
import { everyInvocation, quoteWord, type ShellLine } from "../shell/shell-line.ts";
import { normalForm } from "../target.ts";
import { LONGEST_CHECK_MS, sizeOf, withinTime } from "../time-limit.ts";
import { isUnder } from "./paths.ts";
import type { Value } from "./values.ts";

/** A pattern takes time in step with the text, which is still too long for megabytes of it. */
const QUICK_TEXT = 20_000;
/** Values on which a pattern ran out of time. They are in doubt for the other patterns too. */
const givenUp = new WeakSet<readonly Value[]>();

/** Yes, no, or in doubt. */
type Answer = boolean | undefined;

/**
 * Whether a subject's values meet a condition. Doubt tightens: it never passes an allow rule, and
 * always matches an ask or block rule.
 */
export function isMet(condition: Condition, values: readonly Value[], allowing: boolean): boolean {
  if (condition.test !== "matches" || sizeOf(values, QUICK_TEXT) < QUICK_TEXT) {
    return meets(condition, values, allowing);
  }
  if (givenUp.has(values)) return !allowing;
  // A match that is broken off may leave its program half written, so it gets one of its own.
  const copy = () => RE2JS.compile(condition.pattern.pattern(), condition.pattern.flags());
  const work = () => meets({ ...condition, pattern: copy() }, values, allowing);
  const finished = withinTime(LONGEST_CHECK_MS, work);
  if (!finished) givenUp.add(values);
  return finished ? finished.value : !allowing;
}

function meets(condition: Condition, values: readonly Value[], allowing: boolean): boolean {
  if (values.some((value) => inDoubt(condition, value))) return !allowing;
  // A line that names no file to write writes none outside a folder.
  const ofFiles = condition.subject.kind === "reads" || condition.subject.kind === "writes";
  if (ofFiles && values.length === 0) {
    if (condition.test === "present") return !condition.operand;
    return allowing && condition.test !== "has";
  }
  if (condition.test === "maxCount") {
    if (values.length === 0) return !allowing;
    return values.length <= condition.operand && values.some(({ kind }) => kind !== "absent");
  }
  if (values.length === 0) return condition.test === "present" && !allowing;

  if (!allowing) return values.some((value) => answer(condition, value, false) !== false);
  if (condition.test === "has") return values.some((value) => answer(condition, value, true));
  return values.every((value) => answer(condition, value, true));
}

function inDoubt({ currency }: Condition, value: Value): boolean {
  if (value.kind !== "money") return value.kind === "unreadable";
  return currency !== undefined && value.money.currency !== currency;
}

function answer(condition: Condition, value: Value, allowing: boolean): Answer {
  if (condition.test === "present") return (value.kind !== "absent") === condition.operand;
  switch (value.kind) {
    case "absent":
      return condition.test === "notIn" && !allowing;
    case "object":
    case "unreadable":
      return undefined;
    case "scalar":
      return compare(condition, value.value);
    case "money":
      return compare(condition, value.money.minor);
    case "address":
      if (condition.test !== "domains") return compare(condition, value.value);
      return condition.operands.some((pattern) => domainMatches(pattern, value.domain));
    case "path": {
      const answers = value.real.map((path) =>
        condition.test === "under"
          ? condition.operands.some((root) => isUnder(root, path))
          : compare(condition, path),
      );
      return answers.every((each) => each === answers[0]) ? answers[0] : undefined;
    }
    case "command":
      return answerForLine(condition, value.value, value.line, allowing);
  }
}

function answerForLine(condition: Condition, text: string, line: ShellLine, allowing: boolean) {
  if (condition.test === "commands") {
    return allowing ? !line.doubt && !obstacleIn(condition, line) : mayRun(condition, line);
  }
  if (allowing) {
    // Only spelling a compound command out in full can allow it.
    const spelledOut = condition.test === "equals" || condition.test === "in";
    return line.simple || spelledOut ? compare(condition, text) : undefined;
  }
  if (condition.test === "notIn") return compare(condition, text);
  // Quotes and backslashes must not hide a command from a rule about its text.
  const commands = everyInvocation(line.invocations).map(({ words }) =>
    words.map(({ text = "" }) => quoteWord(text)).join(" "),
  );
  return [text, ...commands].some((each) => compare(condition, each) !== false);
}

function compare(condition: Condition, value: Scalar): Answer {
  const comparable = condition.subject.kind === "target" ? normalForm(String(value)) : value;
  const number = typeof value === "number" ? value : undefined;
  switch (condition.test) {
    case "equals":
    case "in":
    case "has":
      return isAmong(condition.operands, comparable);
    case "notIn": {
      const among = isAmong(condition.operands, comparable);
      return among === undefined ? undefined : !among;
    }
    case "min":
      return number === undefined ? undefined : number >= condition.operand;
    case "max":
      return number === undefined ? undefined : number <= condition.operand;
    case "above":
      return number === undefined ? undefined : number > condition.operand;
    case "below":
      return number === undefined ? undefined : number < condition.operand;
    case "matches":
      return condition.pattern.testExact(String(comparable));
    default:
      return undefined;
  }
}

/** A tool may well take "7" for 7, so a match across types is in doubt. */
function isAmong(operands: readonly Scalar[], value: Scalar): Answer {
  if (operands.includes(value)) return true;
  const alike = (operand: Scalar) => typeof operand !== typeof value && `${operand}` === `${value}`;
  return operands.some(alike) ? undefined : false;
}
