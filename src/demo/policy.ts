/** The demo's policy, as the file that it writes into its folder. */
export const demoPolicy = `version: 1

classes:
  money: { approvers: finance }

budgets:
  small-refunds: { amount: 500, currency: USD, per: agent, window: 24h }
  per-customer: { amount: 50, currency: USD, per: target, window: 24h }

tools:
  read_ticket:
    class: read
    args: { ticket: string }
    summary: Read ticket {ticket}

  issue_refund:
    class: money
    args:
      customer: string
      amount: { type: money, currency: USD }
    facts:
      paid: { type: money, currency: USD }
    target: customer
    summary: Refund {amount} to {customer}, who paid {facts.paid}
    rules:
      - if: { amount: { max: 50 } }
        then: allow
        budgets: [small-refunds, per-customer]

  issue_credit:
    class: money
    args:
      customer: string
      amount: { type: money, currency: USD }
    target: customer
    summary: Credit {amount} to {customer}
    rules:
      - if: { amount: { max: 50 } }
        then: allow
        budgets: [small-refunds, per-customer]
`;
