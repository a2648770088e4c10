import { RE2JS } from "re2js";
import { messageOf } from "../../fault.ts";
import { typeOf } from "../argument-types/index.ts";
import { asWritten, OUTSIDE, type Value } from "../argument-types/type.ts";
import type { OnSubject } from "../rule.ts";
import { normalForm } from "../target.ts";
import { LONGEST_CHECK_MS, sizeOf, withinTime } from "../time-limit.ts";
import { compare } from "./compare.ts";
import { textMatching } from "./sample-pattern.ts";
import { alone } from "./samples.ts";
import { type Answer, type RuleTest, unbounded } from "./test.ts";

export interface Matches {
  test: "matches";
  operand: string;
  pattern: RE2JS;
}

/** A pattern takes time in step with the text, which is still too long for megabytes of it. */
const QUICK_TEXT = 20_000;
/** Values on which a pattern ran out of time. They are in doubt for the other patterns too. */
const givenUp = new WeakSet<readonly Value[]>();

function answer(condition: Matches & OnSubject, value: Value, allowing: boolean): Answer {
  const formOf = condition.subject.kind === "target" ? normalForm : String;
  return compare(condition, value, allowing, (each) =>
    condition.pattern.testExact(formOf(String(each))),
  );
}

export const matches: RuleTest<Matches> = {
  appliesTo: (subject) => typeOf(subject).compares.includes("text"),
  read(entry, { verdict }, test) {
    const operand = asWritten(entry);
    if (operand === undefined) return undefined;
    try {
      // A newline must not hide the rest of a value from an ask or block rule.
      const pattern = RE2JS.compile(operand, verdict === "allow" ? 0 : RE2JS.DOTALL);
      return { test, operand, pattern };
    } catch (error) {
      return entry.fail(`${messageOf(error)}.`, "Use RE2 syntax: no lookaround or backreference.");
    }
  },
  revealing: true,
  shown: ({ operand }) => [operand],
  answer,
  answerAll(condition, values, allowing) {
    if (sizeOf(values, QUICK_TEXT) < QUICK_TEXT) return undefined;
    if (givenUp.has(values)) return !allowing;
    const finished = withinTime(LONGEST_CHECK_MS, () => {
      // A match that is broken off may leave its program half written, so it gets one of its own.
      const pattern = RE2JS.compile(condition.pattern.pattern(), condition.pattern.flags());
      const own = { ...condition, pattern };
      return allowing
        ? values.every((value) => answer(own, value, true))
        : values.some((value) => answer(own, value, false) !== false);
    });
    if (!finished) givenUp.add(values);
    return finished ? finished.value : !allowing;
  },
  follows: (known, { test, operand }) => known.test === test && known.operand === operand,
  most: unbounded,
  reach: ({ operand }) => [`matching ${operand}`],
  inside: ({ operand }, current) => [[current], [textMatching(operand)]],
  outside: ({ pattern }, current) =>
    alone([`${current}\n!`, `! ${current}`, `${current} !`].filter((t) => !pattern.testExact(t))),
  // A pattern that names a host, but does not say where it ends, lets any other follow.
  disguises({ subject, pattern }, allowed) {
    const isUrl = subject.type === "url";
    const host = isUrl ? /(?<=:\/\/)[^/?#]+/ : /(?<=@)[^@]+$/;
    if (!isUrl && subject.type !== "email") return {};
    if (!host.test(allowed) || pattern.testExact(allowed.replace(host, OUTSIDE))) return {};
    return {
      "the domain as a subdomain": allowed.replace(host, `$&.${OUTSIDE}`),
      ...(isUrl && { "the host as a user name": allowed.replace(host, `$&@${OUTSIDE}`) }),
    };
  },
};
