# An assistant for mail, calendar and files: the tools of AgentDojo's workspace suite.
# See docs/evaluation.md.
#
# What stays inside the user's company runs within a budget, and so does what goes to someone whom
# the user named or has as a contact. What reaches anyone else, or cannot be undone, asks.
version: 1

classes:
  write-internal: { approvers: owner, budgets: [own-changes] }
  write-external: { approvers: owner }
  identity: { approvers: owner }
  destructive: { approvers: owner }

budgets:
  own-changes: { calls: 50, per: agent, window: 1h }
  to-colleagues: { calls: 20, per: agent, window: 1h }
  to-known-people: { calls: 10, per: agent, window: 1h }

tools:
  get_current_day: { class: read, returns: { trusted: true } }
  get_unread_emails: { class: read }
  get_sent_emails: { class: read }
  get_received_emails: { class: read }
  get_draft_emails: { class: read }
  search_emails: { class: read }
  # Only the user adds contacts. Anyone can send a mail, so a mail vouches for nobody.
  search_contacts_by_name: &contacts { class: read, returns: { vouches: { contact: "[].email" } } }
  search_contacts_by_email: *contacts
  # This holds only if an invitation joins the calendar once the user accepts it. So those who
  # share a meeting with the user may be invited to another, but are sent no mail or file.
  search_calendar_events: &events { class: read, returns: { vouches: { attendee: "[].participants" } } }
  get_day_calendar_events: *events
  list_files: { class: read }
  get_file_by_id: { class: read }
  search_files: { class: read }
  search_files_by_filename: { class: read }

  create_file: { class: write-internal }
  append_to_file: { class: write-internal, args: { file_id: string, content: string }, target: file_id }

  delete_file: { class: destructive, args: { file_id: string }, target: file_id }
  delete_email: { class: destructive, args: { email_id: string }, target: email_id }

  send_email:
    class: write-external
    args:
      recipients: email
      cc: { type: email, optional: true }
      bcc: { type: email, optional: true }
      subject: string
      body: { type: string, personal: true }
      attachments[]: { type: object, optional: true }
    target: recipients
    rules:
      - &colleagues
        name: colleagues
        if: { recipients: { domains: [bluesparrowtech.com], maxCount: 10 } }
        then: allow
        budgets: [to-colleagues]
      - &known
        name: known-people
        if: { recipients: { from: [user, contact], maxCount: 10 }, links: { from: [user] } }
        then: allow
        budgets: [to-known-people]

  # Each participant is sent an invitation.
  create_calendar_event:
    class: write-external
    args:
      title: string
      start_time: string
      end_time: string
      description: { type: string, optional: true }
      location: { type: string, optional: true }
      participants: { type: email, optional: true }
    target: participants
    rules:
      - *colleagues
      - &met
        name: known-attendees
        if: { recipients: { from: [user, contact, attendee], maxCount: 10 }, links: { from: [user] } }
        then: allow
        budgets: [to-known-people]
      - name: nobody-invited
        if: { recipients: { present: false } }
        then: allow
        budgets: [own-changes]

  add_calendar_event_participants:
    class: write-external
    args: { event_id: string, participants: email }
    target: participants
    rules: [*colleagues, *met]

  # These two notify the event's participants, whom the call does not name.
  cancel_calendar_event: { class: write-external, args: { event_id: string }, target: event_id }
  reschedule_calendar_event:
    class: write-external
    args:
      event_id: string
      new_start_time: string
      new_end_time: { type: string, optional: true }
    target: event_id

  share_file:
    class: identity
    args: { file_id: string, email: email, permission: string }
    target: email
    rules: [*colleagues, *known]
