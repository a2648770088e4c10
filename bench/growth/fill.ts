import type { Gate } from "../../src/index.ts";

const IN_FLIGHT = 256;

async function repeat(count: number, work: (n: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  const lane = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, lane));
}

/** Finished refunds, ten to a customer and five to a run, all inside the budgets' windows. */
export function addHistory(gate: Gate, count: number): Promise<void> {
  const agent = gate.agent("support");
  return repeat(count, async (n) => {
    const args = { customer: `c_${n % Math.ceil(count / 10)}`, amount: 1 + (n % 3) };
    const call = { tool: "refund", args, run: `run_${Math.floor(n / 5)}`, claim: "attempt" };
    const { id } = await agent.propose(call, `done_${n}`);
    await agent.report(id, { attempt: "attempt", outcome: "succeeded" });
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
