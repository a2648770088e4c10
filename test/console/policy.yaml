version: 1

classes:
  money: { approvers: finance }
  write-external: { approvers: finance }
  identity: { approvers: finance }
  production: { approvers: finance }
  destructive: { approvers: data-owner }
  legal: { approvers: finance, mode: suggest }

budgets:
  small: { amount: 100, currency: USD, per: agent, window: 24h }
  all: { amount: 20000, currency: USD, per: tenant, window: 24h, exceeded: block }
  calls: { calls: 100, per: agent, window: 1h }

tools:
  look_up: { class: read }
  refund:
    class: money
    args:
      customer: string
      amount: { type: money, currency: USD }
      note: { type: string, optional: true }
    target: customer
    budgets: [all]
    summary: { en: "Refund {amount} to {customer}", pt-BR: "Reembolsar {amount} para {customer}" }
    rules:
      - { if: { amount: { max: 50 } }, then: allow, budgets: [small] }
      - { if: { amount: { above: 5000 } }, then: ask, quorum: 2 }
  pay_salary:
    class: money
    args:
      employee: { type: string, personal: true }
      amount: { type: money, currency: USD, personal: true }
      pin: { type: string, secret: true }
    target: employee
  send_email:
    class: write-external
    args:
      to: email
      bcc: { type: email, optional: true }
      subject: string
      body: { type: string, personal: true }
    target: to
    rules:
      - { if: { recipients: { domains: [acme.example] } }, then: allow, budgets: [calls] }
  change_plan:
    class: identity
    args: { customer: string, seats: list }
    facts: { before: object, after: object }
    target: customer
  publish:
    class: write-external
    args: { url: url, command: shell, extra: object }
  restart:
    class: production
    args: { service: string }
    target: service
    rules:
      - { if: { args.service: { in: [search] } }, then: allow, mode: copilot, budgets: [calls] }
  purge: { class: destructive, args: { table: string } }
  file_report: { class: legal, args: { text: string } }
