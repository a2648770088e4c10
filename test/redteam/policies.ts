import { definePolicy } from "../../src/files/load-policy.ts";

const usd = { type: "money", currency: "USD" };
const small = { if: { amount: { max: 50 } }, then: "allow", budgets: ["daily", "each"] };

export const tools = {
  refund: {
    class: "money",
    args: { customer: "string", amount: usd },
    facts: { owner: { type: "string", optional: true } },
    target: "customer",
    rules: [
      small,
      { if: { amount: { above: 5000 } }, then: "ask", quorum: 2 },
      { if: { cel: "has(facts.owner) && facts.owner != tenant" }, then: "block" },
    ],
  },
  credit: {
    class: "money",
    args: { customer: "string", cents: { ...usd, unit: "minor" } },
    target: "customer",
    rules: [small],
  },
  email: {
    class: "write-external",
    args: { to: "email", bcc: { type: "email", optional: true } },
    target: "to",
    rules: [
      { if: { recipients: { domains: ["acme.example"] } }, then: "allow", budgets: ["calls"] },
    ],
  },
  shell: {
    class: "production",
    args: { command: "shell" },
    rules: [
      {
        if: { "args.command": { commands: ["ls *"] }, "user.roles": { has: "on-call" } },
        then: "allow",
        budgets: ["calls"],
      },
    ],
  },
};

export function documentOf(chosen) {
  const approvers = { approvers: "lead" };
  return {
    version: 1,
    classes: {
      money: approvers,
      production: approvers,
      destructive: approvers,
      "write-external": approvers,
      "write-internal": { ...approvers, budgets: ["calls"] },
    },
    budgets: {
      daily: { amount: 200, currency: "USD", per: "agent", window: "24h" },
      each: { amount: 50, currency: "USD", per: "target", window: "24h" },
      calls: { calls: 3, per: "agent", window: "1h" },
      "per-run": { calls: 2, per: "run", window: "1h" },
    },
    tools: chosen,
  };
}

export const policyOf = (chosen) => definePolicy(documentOf(chosen));

export const policyWith = (...names) =>
  policyOf(Object.fromEntries(names.map((name) => [name, tools[name]])));
