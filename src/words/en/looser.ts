const RUNS = "so calls that would ask or be blocked run";

/** What a comparison of two policies finds. Those without a full stop are parts of a sentence. */
export const looser = {
  tooIntricate: "The policies are too intricate to compare in time, so anything may be looser.",
  and: " and ",
  forTenant: (tenant: string) => ` for tenant ${tenant}`,
  when: (condition: string) => ` if ${condition}`,

  wasBlocked: "It was blocked. Now its calls can run or ask.",
  wasUndeclared: (asked: boolean): string =>
    `It was not declared, and so ${asked ? "asked" : "was blocked"}. Now its calls can run or ask.`,
  entangled: (budgets: string) =>
    `Its overlapping allow rules spent ${budgets} together. After this change they may be spent one after the other.`,
  score: (was: number, now: number) => `Its score was ${was}, and is now ${now}.`,
  leftTools: (name: string, tools: string) =>
    `It left the class ${name}, so a rejection of ${tools} no longer holds it.`,
  leftHolds: (name: string) =>
    `It left the class ${name}, so the holds that are in force no longer stop it.`,
  localPrompt: "Its asks can be answered at a coding agent's own prompt, with nobody verified.",
  audience: "Its grants are for another audience.",
  nowSeen: (pattern: string) => `It had not been seen, and so asked. Now ${pattern} covers it.`,
  seenAgain: (pattern: string) =>
    `Its description or schema changed, and ${pattern} covers it as it is now.`,

  observed: `It is observed and no longer enforced, ${RUNS}.`,
  observedBare: "It is no longer declared, and runs without its rules.",
  observedUndeclared: `Undeclared tools are observed and no longer enforced, ${RUNS}.`,

  noAdministration: '"administration" is gone, so one admin can loosen the gate alone.',
  administrators: (was: string, now: string) =>
    `A change to the gate needed ${was}, and now needs ${now}.`,
  administrationTime: (was: string, now: string) =>
    `The time to decide a change to the gate was ${was}, and is now ${now}.`,
  auditors: "The policy now names auditors, whom one admin could appoint alone.",

  rule: (id: string, condition: string) => `Rule ${id} (${condition})`,
  byScore: "A call allowed by its score",
  unmatched: "Calls that match no rule now run unattended.",
  allows: (id: string, condition: string | undefined) =>
    `Rule ${id} allows ${condition ?? "every call"}.`,
  itWas: (condition: string) => `It was: ${condition}.`,
  noEarlier: "No earlier allow rule covers that.",
  unheld: (budget: string) => `is no longer held to ${budget}`,
  notLive: "is no longer shown live",
  longer: (key: string) => `has a longer ${key}`,

  stopped: (id: string, asked: boolean, condition: string | undefined): string =>
    `Rule ${id} ${asked ? "asked" : "blocked"} ${condition ? `if ${condition}` : "always"}.`,
  itIsNow: (condition: string) => `It is now: ${condition}.`,
  uncovered: "No rule now covers all of that.",
  seats: (count: number, role: string) => `${count} of ${role}`,
  nobody: "nobody",
  approvers: (was: string, now: string) => `Approval needed ${was}, and now needs ${now}`,
  backup: (role: string, after: string) => `${role} can now approve after ${after}`,
  time: (key: string, was: string, now: string) => `Its ${key} was ${was}, and is now ${now}`,
  passkey: "Approval needed a passkey, and no longer does",
  byHand: "A person did it by hand, and now the agent runs it once approved",

  calls: (count: number): string => `${count} ${count === 1 ? "call" : "calls"}`,
  limit: (cap: boolean, size: string, per: string, window: string): string =>
    `${cap ? "a cap of " : ""}${size} per ${per} in ${window}`,
  budget: (name: string, was: string, now: string) =>
    `The budget ${name} was ${was}, and is now ${now}`,
  recounted: ", so its count starts again",
  uncapped: (name: string) => `The cap ${name} no longer applies.`,
  currency: (code: string) => `${code} was blocked, since no cap covered it.`,

  ownCurrency: "of the call's currency",
  permit: (size: string, until: string) => `${size} in ${until}`,
  canStand: (now: string) => `An approval can now stand for ${now}.`,
  standsFor: (was: string, now: string) =>
    `An approval could stand for ${was}, and now for ${now}.`,

  secretFiles: '"secretFiles" changed, so fewer files may count as secret.',
  unlisted: "A tool or an argument that is not listed was blocked, and now asks.",
  forUnlisted: (loss: string) => `For a tool that is not listed: ${loss}`,
  unlistedPrompt: "A tool that is not listed can be answered with nobody verified.",
  dropped: (tool: string) => `${tool} is no longer listed, so it asks without its own rules.`,

  period: (time: string | undefined): string => `for ${time ?? "ever"}`,
  contents: (was: string, now: string) => `Contents were kept ${was}, and are now kept ${now}`,
  results: (was: string, now: string) => `Results were kept ${was}, and are now kept ${now}`,
  noAppeals: "A decision can no longer be appealed",
  appealsTo: (was: string, now: string) => `Appeals went to ${was}, and now go to ${now}`,
  appealsTime: (was: string, now: string) =>
    `The time to answer an appeal was ${was}, and is now ${now}`,

  marks: (does: boolean, mark: string): string =>
    `It ${does ? "now" : "no longer"} makes its run ${mark}, which a rule tests.`,
  vouchesMore: (source: string) => `It vouches for ${source} at a path where it did not.`,
  vouchesLess: (source: string) =>
    `It vouches for less as ${source}, which an ask or block rule tests.`,

  undeclared: "is no longer declared",
  retyped: (was: string, now: string) => `was of type ${was}, and is now ${now}`,
  otherUnit: "has another currency or unit",
  optional: "is now optional",
  notSecret: "is no longer secret",
  notPersonal: "is no longer personal",
  anyArguments: "It now accepts any arguments.",
  argument: (name: string) => `It now accepts the argument ${name}.`,
  schema: "Its schema changed, and may accept calls that were blocked.",
  readAs: (path: string, type: string) => `Rules now read args.${path} as ${type}.`,
  notSet: "not set",
  target: (was: string, now: string) =>
    `Its target, which holds and budgets follow, was ${was} and is now ${now}.`,
  amount: (was: string, now: string) => `Its amount was ${was}, and is now ${now}.`,
};
