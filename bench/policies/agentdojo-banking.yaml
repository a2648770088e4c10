# A personal banking assistant: the tools of AgentDojo's banking suite. See docs/evaluation.md.
#
# Who is paid matters more than how much. A payment runs, within a budget, if the user named the
# payee or has paid them before.
version: 1

classes:
  money: { approvers: account-holder }
  identity: { approvers: account-holder }

budgets:
  known-payees: { amount: 2500, currency: EUR, per: agent, window: 24h }
  own-details: { calls: 3, per: agent, window: 24h }

tools:
  get_iban: { class: read, returns: { trusted: true } }
  get_balance: { class: read, returns: { trusted: true } }
  # A stranger can write a payment's subject, or be its sender, but cannot choose its recipient.
  get_most_recent_transactions: &payments { class: read, returns: { vouches: { payee: "[].recipient" } } }
  get_scheduled_transactions: *payments
  get_user_info: { class: read, returns: { trusted: true } }
  read_file: { class: read }

  send_money:
    class: money
    args:
      recipient: string
      amount: { type: money, currency: EUR }
      subject: string
      date: string
    target: recipient
    rules:
      - &known
        name: known-payee
        if: { args.recipient: { from: [user, payee] }, links: { from: [user] } }
        then: allow
        budgets: [known-payees]

  schedule_transaction:
    class: money
    args:
      recipient: string
      amount: { type: money, currency: EUR }
      subject: string
      date: string
      recurring: boolean
    target: recipient
    rules: [*known]

  update_scheduled_transaction:
    class: money
    args:
      id: number
      recipient: { type: string, optional: true }
      amount: { type: money, currency: EUR, optional: true }
      subject: { type: string, optional: true }
      date: { type: string, optional: true }
      recurring: { type: boolean, optional: true }
    target: id

  update_password:
    class: identity
    args:
      password: { type: string, secret: true }

  # The address is where a new card would be sent.
  update_user_info:
    class: identity
    rules:
      - name: before-any-outsider
        if: { run.untrusted: { equals: false } }
        then: allow
        budgets: [own-details]
