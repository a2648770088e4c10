/** The demo's policy, as the file that it writes into its folder. */
export const demoPolicy = `version: 1

classes:
  money: { approvers: finance }
  write-external: { approvers: support-lead }
  identity: { approvers: support-lead, timeout: 1d }
  production: { approvers: on-call, timeout: 30m }
  legal: { approvers: support-lead, mode: suggest, timeout: 3d }

budgets:
  small-refunds: { amount: 500, currency: USD, per: agent, window: 24h }
  per-customer: { amount: 50, currency: USD, per: target, window: 24h }
  all-refunds: { amount: 20000, currency: USD, per: tenant, window: 24h, exceeded: block }
  known-suppliers: { amount: 2000, currency: USD, per: agent, window: 24h }
  internal-mail: { calls: 50, per: agent, window: 1h }
  reindexing: { calls: 5, per: agent, window: 24h }

tools:
  read_ticket:
    class: read
    args: { ticket: string }
    summary:
      en: Read ticket {ticket}
      pt-BR: Ler o chamado {ticket}

  issue_refund:
    class: money
    args:
      customer: string
      amount: { type: money, currency: USD }
    facts:
      paid: { type: money, currency: USD }
    target: customer
    budgets: [all-refunds]
    summary:
      en: Refund {amount} to {customer}, who paid {facts.paid}
      pt-BR: Reembolsar {amount} para {customer}, que pagou {facts.paid}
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
    budgets: [all-refunds]
    summary:
      en: Credit {amount} to {customer}
      pt-BR: Creditar {amount} para {customer}
    rules:
      - if: { amount: { max: 50 } }
        then: allow
        budgets: [small-refunds, per-customer]
      - if: { amount: { above: 1000 } }
        then: ask
        quorum: 2

  list_payments:
    class: read
    returns: { vouches: { supplier: "[].account" } }
    summary:
      en: List past payments
      pt-BR: Listar os pagamentos anteriores

  read_invoice:
    class: read
    args: { invoice: string }
    summary:
      en: Read invoice {invoice}
      pt-BR: Ler a fatura {invoice}

  pay_supplier:
    class: money
    args:
      account: string
      amount: { type: money, currency: USD }
    target: account
    summary:
      en: Pay {amount} to {account}
      pt-BR: Pagar {amount} para {account}
    rules:
      - if: { args.account: { from: [user, supplier] } }
        then: allow
        budgets: [known-suppliers]

  send_email:
    class: write-external
    args:
      to: email
      cc: { type: email, optional: true }
      subject: string
      body: { type: string, personal: true }
    target: to
    summary:
      en: Email {to} about "{subject}"
      pt-BR: Enviar e-mail para {to} sobre "{subject}"
    rules:
      - if: { recipients: { domains: [shop.example] } }
        then: allow
        budgets: [internal-mail]

  change_subscription:
    class: identity
    args: { customer: string, plan: string }
    facts: { before: object, after: object }
    target: customer
    summary:
      en: Move {customer} to the {plan} plan
      pt-BR: Mudar {customer} para o plano {plan}

  report_product_fault:
    class: legal
    args: { product: string, text: string }
    target: product
    summary:
      en: Report a fault in {product} to the safety regulator
      pt-BR: Comunicar um defeito em {product} ao órgão regulador

  rebuild_index:
    class: production
    args: { index: string }
    target: index
    summary:
      en: Rebuild the search index {index}
      pt-BR: Reconstruir o índice de busca {index}
    rules:
      - if: { args.index: { in: [products, help-articles] } }
        then: allow
        mode: copilot
        budgets: [reindexing]
`;
