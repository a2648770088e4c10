# The help desk of an online bookshop. Try it:
#   askfirst --policy examples/policies/support-desk.yaml policy explain refund_order \
#     '{"order": "A-1001", "amount": 18.5}'
version: 1

# Who decides when a call asks.
classes:
  write-internal: { approvers: desk-lead, budgets: [notes] }
  write-external: { approvers: desk-lead }
  identity: { approvers: desk-lead }
  production: { approvers: on-call, timeout: 20m }
  destructive: { approvers: privacy }
  legal: { approvers: counsel, mode: suggest, timeout: 2d }
  money:
    approvers: accounts
    timeout: 8h
    escalate: { after: 2h, to: controller }
    budgets: [daily-payout]

tenants:
  livraria:
    locale: pt-BR
    timeZone: America/Recife
    classes:
      money: { approvers: tesouraria }

budgets:
  # Allowances: what may run with nobody watching. Past one, calls ask.
  notes: { calls: 300, per: agent, window: 1h }
  staff-mail: { calls: 40, per: agent, window: 1h }
  diagnostics: { calls: 120, per: agent, window: 1h }
  goodwill: { amount: 300, currency: USD, per: agent, window: 24h }
  goodwill-per-order: { amount: 30, currency: USD, per: target, window: 30d }
  # A cap: it counts approved calls too. Past it, calls are blocked.
  daily-payout: { amount: 15000, currency: USD, per: tenant, window: 24h, exceeded: block }

tools:
  find_order: { class: read }
  search_catalogue: { class: read }
  save_draft: { class: draft }
  add_note: { class: write-internal }

  refund_order:
    class: money
    args:
      order: string
      amount: { type: money, currency: USD }
      note: { type: string, optional: true, personal: true }
    facts:
      disputed: { type: boolean, optional: true }
    target: order
    summary:
      en: Refund {amount} on order {order}
      pt-BR: Reembolsar {amount} do pedido {order}
    rules:
      - name: goodwill
        if: { amount: { max: 30 } }
        then: allow
        budgets: [goodwill, goodwill-per-order]
      - name: large-refund
        if: { amount: { above: 2000 } }
        then: ask
        quorum: 2
      - name: unsure
        if: { confidence: { below: 0.5 } }
        then: ask
      - name: disputed
        if: { facts.disputed: { equals: true } }
        then: block
        reason: The bank is already handling a dispute on this order.

  send_email:
    class: write-external
    args:
      to: email
      cc: { type: email, optional: true }
      bcc: { type: email, optional: true }
      subject: string
      text: { type: string, personal: true }
    target: to
    summary: Write to {to} about {subject}
    rules:
      - name: staff-only
        if: { recipients: { domains: [books.example], maxCount: 5 } }
        then: allow
        budgets: [staff-mail]

  reset_password:
    class: identity
    args:
      account: string
      password: { type: string, secret: true }
    target: account

  run_diagnostic:
    class: production
    args: { command: shell }
    rules:
      - name: look-only
        if:
          args.command: { commands: [uptime, df -h, ls, ls *] }
          user.roles: { has: engineer }
        then: allow
        mode: copilot
        budgets: [diagnostics]

  erase_reviews:
    class: destructive
    args: { account: string, reviews: list }
    target: account
    rules:
      - name: bulk-erase
        if: { cel: "size(args.reviews) > 50" }
        then: block
        reason: Bulk erasure goes through the privacy team's own tool.

  answer_subpoena:
    class: legal
    args: { court: string, answer: string }
    target: court

  export_customers: { class: destructive, decision: block }

# Without this, one admin could add a second person and fill a quorum of two alone.
administration: { approvers: admin, quorum: 1 }
