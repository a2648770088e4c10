# Cases for support-desk.yaml. Run them:
#   askfirst --policy examples/policies/support-desk.yaml policy test
people:
  ana@books.example: [accounts]
  ben@books.example: [accounts]
  cleo@books.example: [controller]
  dev@books.example: [engineer]

cases:
  - name: a small refund runs unattended
    tool: refund_order
    args: { order: A-1001, amount: 18.5 }
    expect: { decision: allow, rule: goodwill }

  - name: a model that is unsure asks, even for a small refund
    tool: refund_order
    args: { order: A-1001, amount: 18.5 }
    confidence: 0.3
    expect: ask

  - name: a disputed order is never refunded
    tool: refund_order
    args: { order: A-1001, amount: 5 }
    facts: { disputed: true }
    expect: { decision: block, rule: disputed }

  - name: splitting a refund does not get it past the limit
    steps:
      - { tool: refund_order, args: { order: A-1001, amount: 10 }, repeat: 3, expect: allow }
      - tool: refund_order
        args: { order: A-1001, amount: 10 }
        expect: { decision: ask, budget: goodwill-per-order }
      - { wait: 30d, expect: expired }
      - { tool: refund_order, args: { order: A-1001, amount: 10 }, expect: allow }

  - name: a large refund needs two people from accounts
    steps:
      - tool: refund_order
        args: { order: A-2002, amount: 2400 }
        expect: { decision: ask, approvers: accounts, quorum: 2 }
      - { approve: dev@books.example, expect: refused }
      - { approve: ana@books.example, expect: pending }
      - { approve: ben@books.example, expect: approved }

  - name: the controller can step in after two hours
    steps:
      - { tool: refund_order, args: { order: A-3003, amount: 90 }, expect: ask }
      - { approve: cleo@books.example, expect: refused }
      - wait: 2h
      - { approve: cleo@books.example, expect: approved }

  - name: after a rejection, a smaller refund on that order is blocked
    steps:
      - { tool: refund_order, args: { order: A-4004, amount: 90 }, expect: ask }
      - reject: ana@books.example
      - tool: refund_order
        args: { order: A-4004, amount: 5 }
        expect: { decision: block, code: held }

  - name: mail to staff runs, and a blind copy to an outsider asks
    steps:
      - tool: send_email
        args: { to: ana@books.example, subject: Stock, text: We are out of atlases. }
        expect: allow
      - tool: send_email
        args: { to: ana@books.example, bcc: eve@else.example, subject: Stock, text: See below. }
        expect: ask

  - name: an engineer may look at a server, if the host vouches for who they are
    steps:
      - { tool: run_diagnostic, args: { command: df -h }, user: dev@books.example, expect: allow }
      - tool: run_diagnostic
        args: { command: df -h }
        user: dev@books.example
        attested: false
        expect: ask

  - name: a tool that the policy does not declare is blocked
    tool: grant_admin
    expect: { decision: block, code: undeclared_tool }

  - name: reviews are not erased in bulk
    tool: erase_reviews
    args:
      account: u-17
      reviews: [
        1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,
        27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51,
        ]
    expect: { decision: block, rule: bulk-erase }
