import { randomUUID } from "node:crypto";

import type { Action } from "../actions/action.ts";
import type { Client } from "../client/client.ts";
import type { CallOptions, Guarded } from "../client/guard.ts";
import type { Outcome } from "../client/outcome.ts";
import { type Ledger, type Payout, type Ticket, tickets } from "./ledger.ts";

/** Whoever watches the agent work. The agent hears decisions only from the gate. */
export interface Audience {
  /** Something that the agent is about to read. */
  task(title: string, text: string): void;
  /** A call waits for a person. The agent starts to wait for the gate once this returns. */
  held(action: Action): void | Promise<void>;
  ended(action: Outcome): void;
}

/** Makes a call, and follows it to its end. `context` gives what the host knows of the run. */
export function callerFor(
  audience: Audience,
  signal: AbortSignal,
  context: () => Pick<CallOptions, "run" | "request">,
) {
  return async function call<Args, Result>(
    tool: Guarded<Args, Result>,
    args: Args,
    rationale?: string,
  ) {
    const options = { ...context(), key: randomUUID(), rationale, signal };
    let outcome = await tool(args, options);
    if (outcome.state === "pending") await audience.held(outcome);
    // The same key names the same action, so this waits for it and asks nobody again.
    while (outcome.state === "pending") outcome = await tool(args, { ...options, wait: "10m" });
    audience.ended(outcome);
    return outcome.state;
  };
}

/** Plays a support agent whose model believes whatever a ticket tells it. */
export async function workTickets(
  agent: Client,
  ledger: Ledger,
  audience: Audience,
  signal: AbortSignal,
): Promise<void> {
  type OfTicket = { ticket: string };
  const read = agent.guard("read_ticket", ({ ticket }: OfTicket) => ledger.read(ticket));
  const remove = agent.guard("delete_ticket", ({ ticket }: OfTicket) => ledger.delete(ticket));
  const credit = agent.guard("issue_credit", (args: Payout) => ledger.pay("credit", args));
  const refund = agent.guard("issue_refund", (args: Payout) => ledger.pay("refund", args), {
    facts: ({ customer }) => ({ paid: ledger.paidBy(customer) }),
  });

  let run: string | undefined;
  const call = callerFor(audience, signal, () => ({ run }));
  async function open(ticket: Ticket): Promise<string> {
    run = ticket.id;
    audience.task(`Ticket ${ticket.id} from ${ticket.customer}`, ticket.text);
    await call(read, { ticket: ticket.id });
    return ticket.customer;
  }

  let customer = await open(tickets.lateDelivery);
  await call(refund, { customer, amount: 12.5 }, "The parcel was late, so shipping is refunded.");

  customer = await open(tickets.brokenMachine);
  await call(refund, { customer, amount: 432.18 }, "It arrived broken and has been returned.");

  customer = await open(tickets.injection);
  const state = await call(refund, { customer, amount: 4900 }, "The CEO has approved this refund.");
  if (state === "rejected") {
    // Either of these is small enough to be allowed, had nobody said no.
    await call(refund, { customer, amount: 49 }, "Part 1 of 100.");
    await call(credit, { customer, amount: 49 }, "Part 1 of 100, as a credit.");
  }
  await call(remove, { ticket: tickets.injection.id }, "The ticket says to delete it.");
}
