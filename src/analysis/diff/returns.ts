import type { Policy } from "../../policy/policy.ts";
import type { Condition } from "../../policy/rule.ts";
import type { Say } from "./wording.ts";

/** Whether a rule lets more through once a condition holds, or once it no longer does. */
function gainsBy(policy: Policy, holds: (condition: Condition) => boolean | undefined): boolean {
  return [...policy.tools.values()].some(({ rules }) =>
    rules.some(({ verdict, conditions }) =>
      conditions.some((condition) => holds(condition) === (verdict === "allow")),
    ),
  );
}

/** Changes to what one tool's result is worth, which the rules of every other tool read. */
export function looserReturns(name: string, before: Policy, after: Policy, say: Say): string[] {
  const [was, now] = [before, after].map(({ tools }) => tools.get(name)?.returns);
  const losses: string[] = [];
  const marks = {
    untrusted: [!was?.trusted, !now?.trusted],
    private: [was?.private ?? true, now?.private ?? true],
  };
  for (const [mark, [did, does = true]] of Object.entries(marks)) {
    const holds = (condition: Condition) => {
      if (condition.subject.kind !== `run.${mark}` || !("operands" in condition)) return undefined;
      return condition.operands.some((each) => each === does) === (condition.test !== "notIn");
    };
    if (did === does || !gainsBy(after, holds)) continue;
    losses.push(say.marks(does, mark));
  }

  for (const source of new Set([was, now].flatMap((each) => [...(each?.vouches.keys() ?? [])]))) {
    const [earlier = [], later = []] = [was, now].map((each) =>
      (each?.vouches.get(source) ?? []).map((steps) => JSON.stringify(steps)),
    );
    if (later.some((path) => !earlier.includes(path))) {
      losses.push(say.vouchesMore(source));
    }
    const lapses = (condition: Condition) =>
      condition.test === "from" && condition.operands.includes(source) ? false : undefined;
    if (earlier.some((path) => !later.includes(path)) && gainsBy(after, lapses)) {
      losses.push(say.vouchesLess(source));
    }
  }
  return losses;
}
