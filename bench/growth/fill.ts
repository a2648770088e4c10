import { definePolicy, type Gate, type PolicyDocument } from "../../src/index.ts";
import { refunds } from "../cycle.ts";

const IN_FLIGHT = 256;

const POLICY_CHANGES = 20;
const STANDING_APPROVALS = 500;

/** The benchmark's refunds, whose runs are remembered and whose approvals may stand. */
export const policy = {
  ...refunds,
  classes: {
    money: { ...refunds.classes?.money, standing: { until: "8h", calls: 100, amount: 1000 } },
  },
  tools: {
    ...refunds.tools,
    payees: { class: "read", returns: { vouches: { payees: "[]" } } },
  },
} satisfies PolicyDocument;

async function repeat(count: number, work: (n: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  const lane = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, lane));
}

/** Finished refunds, ten to a customer and five to a run, all inside the budgets' windows. */
export async function addHistory(gate: Gate, count: number): Promise<void> {
  const agent = gate.agent("support");
  await repeat(count, async (n) => {
    if (n % Math.ceil(count / POLICY_CHANGES) === 0) {
      const tools = { ...policy.tools, [`search_${n}`]: { class: "read" } };
      await gate.applyPolicy(definePolicy({ ...policy, tools }));
    }
    const args = { customer: `c_${n % Math.ceil(count / 10)}`, amount: 1 + (n % 3) };
    const call = { tool: "refund", args, run: `run_${Math.floor(n / 5)}`, claim: "attempt" };
    const { id } = await agent.propose(
      { ...call, request: `Refund ${args.customer}.` },
      `done_${n}`,
    );
    await agent.report(id, { attempt: "attempt", outcome: "succeeded" });
  });
  await addStanding(gate);
}

async function addStanding(gate: Gate): Promise<void> {
  await gate.admin().addPerson({ email: "ben@example.com", roles: ["finance"] });
  const reviewer = gate.reviewer(await gate.token("ben@example.com"));
  const standing = { for: "agent", until: "8h", calls: 10, amount: 1000 } as const;
  await repeat(STANDING_APPROVALS, async (n) => {
    const call = { tool: "refund", args: { customer: `regular_${n}`, amount: 100 } };
    const { id, revision } = await gate.agent("support").propose(call, `standing_${n}`);
    await reviewer.approve(id, { revision, standing });
  });
}

/** Open asks about customers who have a history. Returns their ids. */
export async function addPending(gate: Gate, count: number): Promise<string[]> {
  const agent = gate.agent("support");
  const ids: string[] = [];
  await repeat(count, async (n) => {
    const call = { tool: "refund", args: { customer: `c_${n}`, amount: 432.18 }, run: `run_${n}` };
    ids.push((await agent.propose(call, `open_${n}`)).id);
  });
  return ids;
}
