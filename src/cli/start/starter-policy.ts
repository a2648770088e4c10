export const starterPolicy = `# What your agents may do. Keep this file in Git.
# A tool that is not listed here is blocked, and an ask that nobody answers is a no.
# After a change: askfirst policy check, then askfirst policy apply.
version: 1

# Who decides. An approver is a role: askfirst people add EMAIL --roles finance
#
#   read, draft       allowed
#   write-internal    allowed while its budget has room; otherwise asks
#   write-external, money, identity, production, destructive, legal
#                     always ask, unless a rule makes a narrow exception
classes:
  write-internal: { approvers: reviewer, budgets: [internal-writes] }
  write-external: { approvers: reviewer }
  money: { approvers: finance, timeout: 4h }
  destructive: { approvers: reviewer }

# How much may happen unattended. Past that, calls ask.
budgets:
  internal-writes: { calls: 100, per: agent, window: 1h }
  small-refunds: { amount: 500, currency: USD, per: agent, window: 24h }
  small-refunds-per-customer: { amount: 50, currency: USD, per: target, window: 24h }

# These are examples. Replace them with your agent's tools.
tools:
  search_docs: { class: read }
  create_ticket: { class: write-internal }

  send_email:
    class: write-external
    # Once a tool has args, a call with a missing, mistyped or unlisted argument is blocked.
    args:
      to: email
      subject: string
      body: { type: string, personal: true }
    target: to
    summary: Email {to} about {subject}

  issue_refund:
    class: money
    args:
      customer: string
      amount: { type: money, currency: USD }
    # A rejection also stops other money calls on the same target.
    target: customer
    summary: Refund {amount} to {customer}
    # Order does not matter: block beats ask, and ask beats allow.
    rules:
      - if: { amount: { max: 50 } }
        then: allow
        budgets: [small-refunds, small-refunds-per-customer]
      - if: { amount: { above: 5000 } }
        then: block
        reason: The finance team makes refunds of this size by hand.

  delete_customer: { class: destructive, decision: block }
`;

const OBSERVE = `# Nothing is enforced: a call that would ask or be blocked runs, and is recorded as observed.
# Only a freeze, or a path to the gate's own files, stops one.
observe: true
`;

/** The draft with everything observed or, without one, a policy that declares no tool. */
export function observing(draft: string | undefined): string {
  if (draft !== undefined) return draft.replace(/^version: 1\n/m, `$&\n${OBSERVE}\n`);
  return `version: 1

${OBSERVE}
# Once your agent has run for a while: askfirst policy draft --history --out draft.yaml
tools: {}
`;
}
