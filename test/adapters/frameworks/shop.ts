import { z } from "zod";

const amount = { type: "money", currency: "USD" };

/** Refunds up to `allowedUpTo` run unattended, and larger ones ask finance. */
export const shopPolicy = (allowedUpTo = 50) => ({
  version: 1,
  classes: { money: { approvers: "finance", timeout: "2d" } },
  budgets: { small: { amount: 5000, currency: "USD", per: "agent", window: "24h" } },
  tools: {
    search: { class: "read" },
    refund: {
      class: "money",
      args: { customer: "string", amount },
      target: "customer",
      rules: [{ if: { amount: { max: allowedUpTo } }, then: "allow", budgets: ["small"] }],
    },
  },
});

/** The tools that each framework wraps in its own way. `wipe` is not in the policy. */
export const shopTools = (effect) => ({
  search: { schema: z.object({ query: z.string() }), run: ({ query }) => `found ${query}` },
  wipe: { schema: z.object({}), run: () => effect("wipe") },
  refund: {
    schema: z.object({ customer: z.string().startsWith("c"), amount: z.number() }),
    async run({ customer, amount }) {
      await effect(`${customer} ${amount}`);
      return `refunded ${amount} to ${customer}`;
    },
  },
});

export const mapTools = (effect, wrap, more = {}) =>
  Object.entries({ ...shopTools(effect), ...more }).map(([name, { schema, run }]) =>
    wrap(name, schema, run),
  );
