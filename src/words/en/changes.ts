/** Changes to the gate itself. */
export const changes = {
  /** One for each kind, from the action's arguments as text. */
  summaries: {
    policy: ({ policy = "" }: Record<string, string>) =>
      `Activate a looser policy, ${policy.slice(0, 12)}`,
    person: ({ email, gains }: Record<string, string>) =>
      gains ? `Give ${email} the roles: ${gains}` : `Let ${email} back in`,
    key: ({ name, roles }: Record<string, string>) =>
      `Create the key ${name}, with the roles: ${roles}`,
    passkey: ({ email }: Record<string, string>) =>
      `Give ${email} another passkey. Ask them first whether they enrolled it`,
  },
  heading: "The change",
  labels: {
    requestedBy: "Asked by",
    reason: "Reason given",
    email: "Person",
    gains: "Would gain",
    has: "Has now",
    name: "Key's name",
    roles: "Roles",
    tools: "Only for the tools",
    passkey: "Passkey",
    policy: "New policy",
    replaces: "Replaces",
  },
  none: "none",
  isRollback: "It is a rollback to an earlier policy.",
  looser: "Looser, or not provably as strict",
  diff: "Every difference",
  places: { tools: "Tool", budgets: "Budget", classes: "Class", tenants: "Tenant" },
  rule: (number: number) => `rule ${number}`,
  added: (place: string, now: string) => `${place} was added: ${now}`,
  removed: (place: string, was: string) => `${place} was removed. It was ${was}`,
  changed: (place: string, was: string, now: string) => `${place} went from ${was} to ${now}`,
  exposure: "The most that can run unattended in 24 hours",
  money: "Money",
  writes: "Writes",
  unbounded: "unbounded",
  anyCurrency: "any currency",
  unknown: "too intricate to work out",
  asBefore: (now: string) => `${now}, as before`,
  backtest: "Backtest",
  noCalls: "There are no recent calls to replay.",
  replayed: (calls: string, moved: string) =>
    `Recent calls replayed: ${calls}. Decided differently: ${moved}.`,
  verdicts: { allow: "run unattended", ask: "ask", block: "be blocked", observe: "run unenforced" },
  moved: (tool: string, calls: string, from: string, to: string) =>
    `${tool}: ${calls} would ${to}, and not ${from}.`,
  proposals: {
    rule: (rule: string) => `Add the rule ${rule}`,
    budget: (name: string, budget: string) => `Add the budget ${name}: ${budget}`,
    approvals: (approvals: number, days: number, reviewers: number) =>
      `Approvals: ${approvals}. Days: ${days}. Reviewers: ${reviewers}.`,
    incidents: (incidents: number, sound: number) =>
      `Incidents: ${incidents}. Calls that ran without one: ${sound}.`,
    asks: (calls: number, before: number, after: number) =>
      `Past calls: ${calls}. Their asks go from ${before} to ${after}.`,
    refusals: (passed: number, refusals: number) =>
      `It allows ${passed} of the ${refusals} calls ever refused, edited or stopped.`,
    unlimited: (names: string) => `It does not limit: ${names}.`,
  },
  own: "This change is your own, so someone else must decide.",
  uneditable: "A change to the gate cannot be edited. Reject it, and its author can ask again.",
};
