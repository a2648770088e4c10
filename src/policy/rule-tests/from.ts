import { keysOf } from "../origins/keys.ts";
import { USER } from "../origins/returns.ts";
import { alsoAmong, otherThan } from "./samples.ts";
import { type RuleTest, readEach, unbounded } from "./test.ts";

/** The operands are `user`, and names that tools vouch for. */
export interface From {
  test: "from";
  operands: readonly string[];
}

/** More values than this are in doubt. */
const MOST_VALUES = 1000;

export const from: RuleTest<From> = {
  appliesTo(subject) {
    if (["object", "boolean", "any"].includes(subject.type)) return false;
    if (subject.kind === "field") return subject.reference.source === "args";
    return ["target", "recipients", "links"].includes(subject.kind);
  },
  read: (entry, _, test) => ({ test, operands: readEach(entry, (item) => item.text()) }),
  revealing: false,
  shown: ({ operands }) => operands,
  needsCall: true,
  answer({ operands }, value, _, typed) {
    if (value.kind === "absent") return false;
    const origins = typed?.call.origins;
    const sources = keysOf(value).map((key) => origins?.sourcesOf(key));
    if (sources.some((names) => names?.some((name) => operands.includes(name)))) return true;
    // Else a new run, or one that is made to forget, would get past an ask or block rule.
    return origins?.complete && sources.every(Boolean) ? false : undefined;
  },
  answerAll(condition, values, allowing, typed) {
    if (values.length > MOST_VALUES) return !allowing;
    // Every value is looked up, so that a store can fetch them together.
    const answers = values.map((value) => from.answer(condition, value, allowing, typed));
    if (!allowing) return answers.some((answer) => answer !== false);
    return answers.length > 0 && answers.every(Boolean);
  },
  follows: (known, { test, operands }) =>
    known.test === test && known.operands.every((name) => operands.includes(name)),
  // An attacker may get any value named by the user, or vouched for.
  most: unbounded,
  reach: () => undefined,
  // Any value passes once it has the origin, and the user's word takes no other call.
  inside: (_, current) => [[current]],
  outside: ({ subject }, current) => alsoAmong([otherThan(current, subject)], subject, current),
  setting: ({ operands }) => ({ source: operands.includes(USER) ? USER : (operands[0] ?? USER) }),
};
