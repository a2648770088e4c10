import { setTimeout as sleep } from "node:timers/promises";
import type { Outcome } from "../client/outcome.ts";
import { NoEffectError } from "../client/outcome.ts";
import type { Gate } from "../gate/gate.ts";
import type { JsonObject } from "../json/value.ts";
import type { Proposal } from "../operations/api.ts";
import { COLLEAGUE } from "./history.ts";

const REBUILD_MS = 30 * 60_000;

interface Errand extends Pick<Proposal, "tool" | "run" | "rationale" | "evidence" | "urgency"> {
  agent: string;
  args: JsonObject;
  facts?: JsonObject;
}

/** What the shop's other agents want, one of each kind that the console shows. */
const errands: Errand[] = [
  {
    agent: "outreach-bot",
    run: "late-orders",
    tool: "send_email",
    args: {
      to: "orders@cafe.example",
      cc: "support@shop.example",
      subject: "Your grinder ships on Monday",
      body: "Hello,\n\nWe are sorry that order 20417 is late. The grinder is back in stock and leaves our warehouse on Monday. You will get a tracking number that day.\n\nThe support team",
    },
    rationale: "The order is five days late and the customer has not been told.",
  },
  {
    agent: "billing-bot",
    run: "plan-changes",
    tool: "change_subscription",
    args: { customer: "c_52", plan: "monthly" },
    facts: {
      before: { plan: "weekly", bags: 4, country: "PT" },
      after: { plan: "monthly", bags: 1, country: "PT" },
    },
    rationale: "The customer wrote that they get more coffee than they can drink.",
  },
  {
    agent: "billing-bot",
    run: "double-charges",
    tool: "issue_credit",
    args: { customer: "c_09", amount: 1280 },
    urgency: "high",
    rationale: "A wholesale invoice was charged twice.",
    evidence: ["Invoice 7731 was paid on the 3rd, and again on the 4th."],
  },
  {
    agent: "quality-bot",
    run: "weekly-review",
    tool: "report_product_fault",
    args: {
      product: "kettle K2",
      text: "Three customers report that the lid of the K2 kettle (batch 0419) opens while pouring. Nobody was hurt. We have stopped selling the batch.",
    },
    urgency: "low",
    rationale: "Three tickets this week describe the same fault.",
  },
  { agent: "ops-bot", run: "nightly", tool: "rebuild_index", args: { index: "products" } },
];

/** Proposes each errand, and returns the agents' waits. The rebuild runs until someone stops it. */
export async function startErrands(
  gate: Gate,
  ended: (outcome: Outcome) => void,
  signal: AbortSignal,
): Promise<Promise<void>[]> {
  const colleague = gate.reviewer(await gate.token(COLLEAGUE));
  return errands.map(async ({ agent, tool, args, facts, ...said }) => {
    const call = gate.agent(agent).guard(
      tool,
      async (_args: JsonObject, context) => {
        if (tool !== "rebuild_index") return;
        await sleep(REBUILD_MS, undefined, { signal: context.signal }).catch(() => {
          throw new NoEffectError("It was stopped, and the old index is still in use.");
        });
      },
      { facts: facts && (() => facts) },
    );
    const options = { ...said, key: tool, signal };
    let outcome = await call(args, options);
    if (outcome.quorum > 1) await colleague.approve(outcome.id, { revision: outcome.revision });
    while (outcome.state === "pending") outcome = await call(args, { ...options, wait: "10m" });
    if (!signal.aborted) ended(outcome);
  });
}
