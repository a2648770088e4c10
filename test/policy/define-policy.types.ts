import { definePolicy } from "../../src/files/load-policy.ts";
import type { RuleDocument, ToolDocument } from "../../src/policy/read/document.ts";

definePolicy({
  version: 1,
  classes: { money: { approvers: "accounts", timeout: "4 hours" } },
  budgets: { small: { amount: 300, currency: "USD", per: "agent", window: "24h" } },
  tools: {
    refund: {
      class: "money",
      args: { order: "string", amount: { type: "money", currency: "USD" } },
      target: "order",
      rules: [
        { if: { amount: { max: 30 }, "args.order": { in: ["a"] } }, then: "allow" },
        { if: { confidence: { below: 0.5 }, cel: "true" }, then: "ask", quorum: 2 },
      ],
    },
  },
});

export const tools: ToolDocument[] = [
  // @ts-expect-error a misspelt key
  { class: "read", aprovers: "a" },
  // @ts-expect-error money needs a currency
  { class: "money", args: { amount: "money" } },
  // @ts-expect-error a decision only tightens
  { class: "money", decision: "allow" },
  // @ts-expect-error a duration has a unit
  { class: "money", timeout: 30 },
  // @ts-expect-error scores stop at 2
  { class: "money", risk: { cost: 3 } },
];

export const rules: RuleDocument[] = [
  // @ts-expect-error the model's opinion cannot allow
  { if: { confidence: { min: 0.9 } }, then: "allow" },
  // @ts-expect-error nor can CEL
  { if: { cel: "true" }, then: "allow" },
  // @ts-expect-error an unknown subject
  { if: { amont: { max: 1 } }, then: "ask" },
  // @ts-expect-error an unknown test
  { if: { amount: { maximum: 1 } }, then: "ask" },
  // @ts-expect-error a block has no quorum
  { then: "block", quorum: 2 },
];
