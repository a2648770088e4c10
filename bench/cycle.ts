import type { Gate, PolicyDocument } from "askfirst";
import type { Contender } from "./contest.ts";

const daily = { currency: "USD", window: "24h" } as const;

/** A refund as a team would write it: typed, with a target, rules, two allowances and a cap. */
export const refunds: PolicyDocument = {
  version: 1,
  classes: { money: { approvers: "finance", timeout: "30d" } },
  budgets: {
    small: { ...daily, amount: 1e9, per: "agent" },
    perCustomer: { ...daily, amount: 50, per: "target" },
    total: { ...daily, amount: 1e12, per: "tenant", exceeded: "block" },
  },
  tools: {
    refund: {
      class: "money",
      args: { customer: "string", amount: { type: "money", currency: "USD" } },
      target: "customer",
      budgets: ["total"],
      summary: "Refund {amount} to {customer}",
      rules: [
        { if: { amount: { max: 50 } }, then: "allow", budgets: ["small", "perCustomer"] },
        { if: { amount: { above: 5000 } }, then: "ask", quorum: 2 },
      ],
    },
  },
};

/** Four durable writes: propose, approve with a token, claim with a signed grant, report. */
export async function cycleOn(gate: Gate): Promise<Contender> {
  await gate.admin().addPerson({ email: "ana@example.com", roles: ["finance"] });
  const reviewer = gate.reviewer(await gate.token("ana@example.com"));
  const agent = gate.agent("support");
  const executor = gate.executor();
  return async (key) => {
    const args = { customer: key, amount: 432.18 };
    const { id, revision } = await agent.propose({ tool: "refund", args }, key);
    await reviewer.approve(id, { revision });
    await executor.claim(id, { attempt: key });
    const { state } = await executor.report(id, {
      attempt: key,
      outcome: "succeeded",
      result: args,
    });
    if (state !== "succeeded") throw new Error(`The cycle ended as ${state}.`);
  };
}
