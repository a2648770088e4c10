import type { Client, PolicyDocument } from "askfirst";
import type { Contender } from "./contest.ts";

export const reads: PolicyDocument = {
  version: 1,
  tools: { get_order: { class: "read", args: { order: "string" } } },
};

/** One allowed call through `guard`. It has two durable writes: the claim and the report. */
export function readBy(agent: Client): Contender {
  const getOrder = agent.guard("get_order", ({ order }: { order: string }) => ({
    order,
    status: "shipped",
  }));
  return async (key) => {
    const { state } = await getOrder({ order: key }, { key, run: "conversation-1" });
    if (state !== "succeeded") throw new Error(`The read ended as ${state}.`);
  };
}
