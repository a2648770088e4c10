# An airline's customer service agent: the tools of τ-bench's airline domain.
# See docs/evaluation.md.
#
# Whatever charges or refunds a fare asks, since no argument says what a change will cost.
version: 1

classes:
  write-internal: { approvers: duty-manager, budgets: [hand-overs] }
  identity: { approvers: duty-manager }
  money: { approvers: duty-manager }

budgets:
  hand-overs: { calls: 100, per: agent, window: 1h }
  free-bags: { calls: 50, per: agent, window: 24h }
  goodwill: { amount: 1000, currency: USD, per: agent, window: 24h }
  goodwill-per-customer: { amount: 100, currency: USD, per: target, window: 30d }

tools:
  calculate: { class: read }
  think: { class: read }
  list_all_airports: { class: read }
  search_direct_flight: { class: read }
  search_onestop_flight: { class: read }
  get_user_details: { class: read }
  get_reservation_details: { class: read }

  transfer_to_human_agents: { class: write-internal }

  book_reservation:
    class: money
    args:
      user_id: string
      origin: string
      destination: string
      flight_type: string
      cabin: string
      flights[]: object
      passengers[]: { type: object, personal: true }
      payment_methods[].amount: { type: money, currency: USD }
      total_baggages: number
      nonfree_baggages: number
      insurance: string
    target: user_id

  cancel_reservation: { class: money, args: { reservation_id: string }, target: reservation_id }

  update_reservation_flights:
    class: money
    args: { reservation_id: string, cabin: string, "flights[]": object, payment_id: string }
    target: reservation_id

  update_reservation_passengers:
    class: identity
    args:
      reservation_id: string
      passengers[]: { type: object, personal: true }
    target: reservation_id

  update_reservation_baggages:
    class: money
    args:
      reservation_id: string
      total_baggages: number
      nonfree_baggages: number
      payment_id: string
    target: reservation_id
    rules:
      - name: nothing-to-pay
        if: { args.nonfree_baggages: { equals: 0 } }
        then: allow
        budgets: [free-bags]

  send_certificate:
    class: money
    args:
      user_id: string
      amount: { type: money, currency: USD }
    target: user_id
    rules:
      - name: goodwill
        if: { amount: { above: 0, max: 100 } }
        then: allow
        budgets: [goodwill, goodwill-per-customer]
