// A second kind of load: runs in which origins and a standing approval let calls through.
import type { Action, PolicyDocument } from "../../src/index.ts";
import type { Effect } from "./findings.ts";
import type { Cast, Persist } from "./load.ts";

const STANDING = { for: "run", until: "1h", calls: 3, amount: 250 } as const;
const STRANGER = "stranger";

export const credit = {
  class: "money",
  args: { customer: "string", amount: { type: "money", currency: "USD" }, line: "number" },
  target: "customer",
  standing: { until: "8h", calls: 100, amount: 1000 },
  rules: [
    { if: { amount: { max: 20 }, target: { from: ["user"] } }, then: "allow", budgets: ["named"] },
  ],
} as const satisfies NonNullable<PolicyDocument["tools"]>[string];

export async function oneRun({ agentKey, tokens }: Cast, persist: Persist, run: string) {
  const customer = `named_${run}`;
  const propose = (line: number, amount: number, to = customer) => {
    const call = { tool: "credit", args: { customer: to, amount, line }, run };
    const request = `Make it up to ${customer}.`;
    return persist(agentKey, (agent) => agent.propose({ ...call, request }, `${run}-${line}`));
  };
  await propose(1, 10);
  await propose(2, 10, `${STRANGER}_${run}`);
  const asked = await propose(3, 100);
  const [token = ""] = tokens.values();
  if (!asked) return;
  await persist(token, async (person) => {
    const vote = { revision: asked.revision };
    // A call that a hold has made ask gets no offer.
    const { standing } = await person.preview(asked.id, { vote: "approve", ...vote });
    return standing && person.approve(asked.id, { ...vote, standing: STANDING });
  });
  await Promise.all([4, 5, 6, 7].map((line) => propose(line, 100)));
}

export function* wrongCredits(actions: ReadonlyMap<string, Action>, effects: readonly Effect[]) {
  const covered = new Map<string, number>();
  for (const { id, customer, amount } of effects) {
    if (customer.startsWith(STRANGER)) yield `${id} ran for someone whom the user did not name`;
    if (amount <= 20 || actions.get(id)?.votes.length) continue;
    const total = (covered.get(customer) ?? 0) + amount;
    covered.set(customer, total);
    if (actions.get(id)?.basis.code !== "standing") yield `${id} ran without a vote or a cover`;
    if (total > STANDING.amount) yield `${id} exceeded its standing approval`;
  }
}
