import { expect, test } from "vitest";
import { callReader } from "../../src/analysis/backtest/recorded.ts";
import { loosenings } from "../../src/analysis/diff/diff.ts";
import { exposureOf } from "../../src/analysis/exposure/exposure.ts";
import { assess } from "../../src/policy/decide/assess.ts";
import { decide } from "../../src/policy/decide/decide.ts";
import {
  compiled,
  dice,
  randomBudget,
  randomCall,
  randomDocument,
  randomRule,
  toolNames,
} from "./exposure-policies.ts";

const seeds = Number(process.env.ASKFIRST_TEST_SEEDS ?? 40) * 20;
const strictness = { allow: 0, ask: 1, block: 2 };

function mutate(document, roll) {
  const copy = structuredClone(document);
  const tool = copy.tools[roll.pick(...toolNames)];
  const rule = roll.pick(...tool.rules) ?? {};
  const budget = roll.pick("a", "b", "c", "d", "cap");
  roll.pick(
    () => tool.rules.push(randomRule(roll)),
    () => tool.rules.splice(tool.rules.indexOf(rule), 1),
    () => Object.assign(rule, { if: randomRule(roll).if }),
    () => Object.assign(rule, { if: { ...rule.if, ...randomRule(roll).if } }),
    () => Object.assign(rule, { ...randomRule(roll), if: rule.if }),
    () => rule.budgets?.pop(),
    () => delete rule.mode,
    () => Object.assign(tool, { budgets: roll.some(["a", "b", "cap"], 0.5) }),
    () => Object.assign(tool, { class: roll.pick("money", "write-internal", "read") }),
    () => Object.assign(tool, roll.pick({ decision: "ask" }, { quorum: 1 }, { quorum: 3 })),
    () => Object.assign(copy.budgets, { [budget]: randomBudget(roll) }),
    () => Object.assign(copy.budgets[budget], { exceeded: roll.pick("ask", "block") }),
  )();
  return copy;
}

/** How a policy treats a call when the budgets named in `full` have no room. */
function treat(policy, call, full) {
  const assessment = assess(policy, callReader(policy)(call));
  const decision = decide(assessment, ({ budget }) => (full.includes(budget) ? 1e9 : 0));
  return { ...decision, seats: assessment.routing?.seats.map(({ role }) => role) ?? [] };
}

test("when nothing is called looser, no call fares better and the exposure does not grow", () => {
  let cleared = 0;
  for (let seed = 0; seed < seeds; seed++) {
    const roll = dice(seed);
    const document = randomDocument(roll);
    const changed = mutate(roll.chance(0.3) ? mutate(document, roll) : document, roll);
    const [before, after] = [compiled(document), compiled(changed)];
    if (!before || !after || before.hash === after.hash) continue;
    if (loosenings(before, after).length > 0) continue;
    cleared++;
    const faults = [];
    for (let serial = 0; serial < 150; serial++) {
      const call = { ...randomCall(roll, serial), userRoles: roll.pick([], ["lead"]) };
      const full = roll.some(["a", "b", "c", "d", "cap"], roll.pick(0, 0.3));
      const [was, now] = [treat(before, call, full), treat(after, call, full)];
      const count = ({ seats }, role) => seats.filter((own) => own === role).length;
      const same = now.verdict === was.verdict;
      if (
        strictness[now.verdict] < strictness[was.verdict] ||
        (same && now.verdict === "ask" && was.seats.some((r) => count(now, r) < count(was, r))) ||
        (same && now.verdict === "allow" && was.mode === "copilot" && now.mode !== "copilot")
      ) {
        faults.push({ call, full, was, now });
      }
    }
    expect(faults.slice(0, 1), `seed ${seed}`).toEqual([]);
    const [was, now] = [exposureOf(before), exposureOf(after)];
    expect(now.calls ?? Infinity, `seed ${seed}`).toBeLessThanOrEqual(was.calls ?? Infinity);
  }
  expect(cleared).toBeGreaterThan(seeds / 8);
});

test("a policy is no looser than itself with its rules in another order", () => {
  for (let seed = 0; seed < seeds / 4; seed++) {
    const document = randomDocument(dice(seed));
    const before = compiled(document);
    if (!before) continue;
    for (const tool of Object.values(document.tools)) tool.rules.reverse();
    expect(loosenings(before, compiled(document)), `seed ${seed}`).toEqual([]);
  }
});
