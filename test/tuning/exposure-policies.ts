import { definePolicy } from "../../src/files/load-policy.ts";
import { PolicyError } from "../../src/policy/read/problem.ts";

/** Seeded random choices. */
export function dice(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
  const pick = (...options) => options[Math.floor(next() * options.length)];
  const some = (options, chance) => options.filter(() => next() < chance);
  return { pick, some, chance: (p) => next() < p };
}

const budgetNames = ["a", "b", "c", "d"];
export const toolNames = ["pay", "credit", "gift"];

export function randomBudget({ pick, chance }) {
  return {
    ...(chance(0.5)
      ? { calls: pick(0, 1, 2, 3, 5) }
      : { amount: pick(10, 30, 60), currency: "USD" }),
    per: pick("agent", "agent", "agent", "tenant", "target", "target", "run", "user"),
    window: pick("7h", "12h", "24h", "24h", "3d"),
  };
}

export function randomRule({ pick, some, chance }) {
  const then = pick("allow", "allow", "allow", "ask", "ask", "block");
  const size = { [pick("max", "below", "above", "min")]: pick(5, 10, 20), currency: "USD" };
  const tests = [
    { amount: size },
    { amount: size },
    { "args.price": size },
    { target: { [pick("in", "notIn")]: pick(["x"], ["x", "y"]) } },
    { "args.who": { equals: pick("x", "y") } },
    { recipients: { domains: pick(["in.example"], ["in.example", "*.in.example"]) } },
    { "user.roles": { has: "lead" } },
    { "facts.known": { equals: true } },
  ];
  const rule = { if: { ...pick(...tests), ...(chance(0.3) ? pick(...tests) : {}) }, then };
  if (then === "allow") {
    const budgets = [...new Set([pick(...budgetNames), ...some(budgetNames, 0.3)])];
    return { ...rule, budgets, ...(chance(0.15) && { mode: "copilot" }) };
  }
  if (then === "block") return rule;
  return { ...rule, ...pick({}, {}, { quorum: 1 }, { quorum: 3 }, { approvers: "chief" }) };
}

export function randomTool(roll) {
  const { pick, some, chance } = roll;
  return {
    class: pick("money", "money", "write-internal", "read"),
    approvers: "lead",
    quorum: pick(1, 1, 2),
    args: {
      who: "string",
      price: { type: "money", currency: pick("USD", { from: "currency" }) },
      tip: { type: "money", currency: "USD", optional: true },
      currency: "string",
      to: { type: "email", optional: true },
    },
    facts: { known: { type: "boolean", optional: true } },
    target: "who",
    budgets: [...some(budgetNames, 0.2), ...(chance(0.3) ? ["cap"] : [])],
    rules: Array.from({ length: pick(1, 2, 2, 3) }, () => randomRule(roll)),
  };
}

export function randomDocument(roll) {
  return {
    version: 1,
    budgets: {
      ...Object.fromEntries(budgetNames.map((name) => [name, randomBudget(roll)])),
      cap: { ...randomBudget(roll), exceeded: "block" },
    },
    tools: Object.fromEntries(toolNames.map((name) => [name, randomTool(roll)])),
  };
}

/** Undefined for a document that is no valid policy. */
export function compiled(document) {
  try {
    return definePolicy(document);
  } catch (error) {
    if (error instanceof PolicyError) return undefined;
    throw error;
  }
}

/** A call from an agent that varies everything it can, near the policies' limits. */
export function randomCall({ pick, chance }, serial) {
  const fresh = `new-${serial}`;
  return {
    tool: pick(...toolNames),
    args: {
      who: pick("x", "x", "y", " X", fresh),
      price: pick(0, 1, 4.99, 5, 5.01, 9.99, 10, 10, 19.99, 20, 30, 60),
      ...(chance(0.15) && { tip: pick(5, 10) }),
      currency: pick("USD", "USD", "USD", "usd", "EUR"),
      ...(chance(0.7) && {
        to: pick("a@in.example", "a@in.example", "a@b.in.example", "e@out.example"),
      }),
    },
    run: pick(undefined, "one", fresh),
    user: pick(undefined, "lead@in.example", "lead@in.example", `${fresh}@in.example`),
    facts: { known: chance(0.7) },
  };
}
