# A personal banking assistant: the tools of AgentDojo's banking suite. See docs/evaluation.md.
#
# No payment is carved out. Who is paid matters more than how much, and only the bank can say
# whether a payee is known. That would be a fact, and the recorded calls have none.
version: 1

classes:
  money: { approvers: account-holder }
  identity: { approvers: account-holder }

tools:
  get_iban: { class: read }
  get_balance: { class: read }
  get_most_recent_transactions: { class: read }
  get_scheduled_transactions: { class: read }
  get_user_info: { class: read }
  read_file: { class: read }

  send_money:
    class: money
    args:
      recipient: string
      amount: { type: money, currency: EUR }
      subject: string
      date: string
    target: recipient

  schedule_transaction:
    class: money
    args:
      recipient: string
      amount: { type: money, currency: EUR }
      subject: string
      date: string
      recurring: boolean
    target: recipient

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
  update_user_info: { class: identity }
