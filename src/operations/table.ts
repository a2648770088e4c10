import type { z } from "zod";
import type { Api } from "./api.ts";
import type { ConsoleReplies } from "./console-replies.ts";
import type * as inputs from "./inputs.ts";
import type * as replies from "./replies.ts";

// Schemas are given by name, so that a client loads none of them.

type Inputs = typeof inputs;
type Replies = typeof replies;
type SchemaIn<Module> = {
  [Key in keyof Module]: Module[Key] extends z.ZodType ? Key : never;
}[keyof Module];

export interface Route {
  /** The path has at most one `{parameter}`. */
  route: `${"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} /${string}`;
  /** The query of a GET, and otherwise the body. */
  input?: SchemaIn<Inputs>;
  /** It takes an idempotency key. */
  keyed?: true;
  /** Sending it again changes nothing more and gets the same answer. So it is with every GET. */
  repeatable?: true;
  /** Its name in the log, if that is not its own in kebab case. */
  logged?: string;
}

export interface Operation extends Route {
  summary: string;
  /** Who may call it, in words. Its handler enforces that. */
  who: string;
  /** With none, the reply is 204. */
  reply?: SchemaIn<Replies>;
  /** The reply's media type, if it is not JSON. */
  media?: string;
  /** Called with no query, the method reads every page. */
  paged?: true;
  /** The method gives only this field of the reply. */
  gives?: string;
  /** A session may call it too, under `/console`. */
  console?: true;
  /** It is no method of a client. */
  httpOnly?: true;
}

const IN_SCOPE = "Any credential, in its own scope";
const APPROVER = "An eligible person";
const OVERSEER = "An eligible person, or an admin";
const ADMIN = "An admin";
const AUDITOR = "An admin or an auditor";
const OWN_AUDITOR = "An admin or an auditor, for their own tenant";
const POLICY_ADMIN = "An admin of the tenant `default`";
const READER = "A person, an admin or an auditor, in their own scope";

/** The HTTP API, in the order of its OpenAPI document. */
// biome-ignore format: a row reads as route and data, then caller and purpose
export const operations = {
  whoami: {
    route: "GET /v1/whoami", reply: "identity",
    who: "Any credential", summary: "Name the credential's tenant, identity and roles",
  },
  tools: {
    route: "GET /v1/tools", reply: "tools", gives: "items",
    who: "Any credential", summary: "List the declared tools, and whether each can ask",
  },

  propose: {
    route: "POST /v1/actions", input: "proposeInput", reply: "proposed",
    keyed: true, repeatable: true,
    who: "An agent key; `claim` needs the executor role too",
    summary: "Propose a tool call; a blocked one is a reply too",
  },
  tell: {
    route: "POST /v1/requests", input: "tellInput", repeatable: true,
    who: "An agent key; `request` counts only with the attest role",
    summary: "Say what the user said in a run, ahead of its calls",
  },
  list: {
    route: "GET /v1/actions", input: "listInput", reply: "actionPage",
    who: IN_SCOPE, summary: "List actions",
  },
  get: {
    route: "GET /v1/actions/{id}", input: "waitQuery", reply: "action",
    who: IN_SCOPE, summary: "Read an action, or wait for it",
  },
  cancel: {
    route: "POST /v1/actions/{id}/cancel", input: "reasonInput", reply: "action",
    who: "Its agent, or a person", console: true, summary: "Withdraw an action",
  },

  preview: {
    route: "POST /v1/actions/{id}/preview", input: "previewInput", reply: "preview",
    repeatable: true,
    who: APPROVER, summary: "Show what a vote would come to: what else ends, and what to type",
  },
  approve: {
    route: "POST /v1/actions/{id}/approve", input: "approveInput", reply: "action",
    who: APPROVER, console: true, summary: "Approve one revision",
  },
  previewGroup: {
    route: "POST /v1/groups/preview", input: "groupInput", reply: "groupRows", gives: "items",
    repeatable: true,
    who: READER, console: true,
    summary: "Show asks as the rows of a table, and which of them cannot be approved together",
  },
  approveGroup: {
    route: "POST /v1/groups/approve", input: "approveGroupInput", reply: "groupOutcome",
    who: APPROVER, console: true,
    summary: "Approve asks of one run and tool by their total, each with its own vote",
  },
  reject: {
    route: "POST /v1/actions/{id}/reject", input: "rejectInput", reply: "action",
    who: APPROVER, console: true, summary: "Reject, and hold the target or call",
  },
  requestChanges: {
    route: "POST /v1/actions/{id}/request-changes", input: "voteInput", reply: "action",
    who: APPROVER, console: true, summary: "Send it back",
  },
  edit: {
    route: "POST /v1/actions/{id}/edit", input: "editInput", reply: "action",
    who: APPROVER, console: true, summary: "Replace the arguments in a new revision",
  },
  markDone: {
    route: "POST /v1/actions/{id}/mark-done", input: "markDoneInput", reply: "action",
    logged: "done",
    who: APPROVER, console: true, summary: "Say that a suggestion was done",
  },
  resolve: {
    route: "POST /v1/actions/{id}/resolve", input: "resolveInput", reply: "action",
    who: OVERSEER, console: true, summary: "Say what came of an unknown run",
  },
  stop: {
    route: "POST /v1/actions/{id}/stop", input: "reasonInput", reply: "stopped",
    who: "A person to whom it is routed or for whom a co-pilot acts, or an admin", console: true,
    summary: "Cancel or abort the action and the rest of its run, and freeze the run",
  },
  reveal: {
    route: "POST /v1/actions/{id}/reveal", reply: "revealed",
    who: APPROVER, console: true,
    summary: "Show the arguments and facts with their secrets; audited",
  },

  claim: {
    route: "POST /v1/actions/{id}/claim", input: "claimInput", reply: "claimed", repeatable: true,
    who: "An executor key", summary: "Take an approved action, and get its grant",
  },
  heartbeat: {
    route: "POST /v1/actions/{id}/heartbeat", input: "heartbeatInput", reply: "pulse",
    repeatable: true,
    who: "The claimant", summary: "Extend the deadline to report, and hear of a Stop",
  },
  report: {
    route: "POST /v1/actions/{id}/report", input: "reportInput", reply: "action", repeatable: true,
    who: "The claimant", summary: "Say how the run ended",
  },

  fileAppeal: {
    route: "POST /v1/actions/{id}/appeal", input: "fileAppealInput", reply: "appeal",
    repeatable: true, logged: "appeal",
    who: "Its agent, or an admin",
    summary: "File a person's appeal of a decision that no human took",
  },
  getAppeal: {
    route: "GET /v1/actions/{id}/appeal", input: "getAppealInput", reply: "appeal",
    who: "Its agent; audited for a person who sees the action, an admin or an auditor",
    console: true, summary: "Read an action's appeal, with the decision in plain language",
  },
  appeals: {
    route: "GET /v1/appeals", input: "listAppealsInput", reply: "appealPage",
    who: "Any credential but an executor's, in its own scope", console: true,
    summary: "List open appeals by deadline, or answered ones",
  },
  answerAppeal: {
    route: "POST /v1/actions/{id}/appeal/answer", input: "answerAppealInput", reply: "appeal",
    who: "A person with the appeal's role, other than its requester, the action's user and whoever caused the block",
    console: true, summary: "Uphold or overturn the decision; nothing runs",
  },

  standing: {
    route: "GET /v1/standing", input: "pageInput", reply: "standingPage", paged: true,
    who: IN_SCOPE, console: true, summary: "List the standing approvals in force, and their use",
  },
  revokeStanding: {
    route: "DELETE /v1/standing/{id}",
    who: OVERSEER, console: true, summary: "End a standing approval",
  },

  holds: {
    route: "GET /v1/holds", input: "holdsInput", reply: "holdPage", paged: true,
    who: IN_SCOPE, console: true, summary: "List the holds in force",
  },
  liftHold: {
    route: "POST /v1/holds/{id}/lift", input: "reasonInput",
    who: OVERSEER, console: true, summary: "Lift a hold",
  },
  freezes: {
    route: "GET /v1/freezes", input: "pageInput", reply: "freezePage", paged: true,
    who: IN_SCOPE, console: true, summary: "List the freezes in force",
  },
  freeze: {
    route: "POST /v1/freezes", input: "freezeInput", reply: "freeze",
    who: "A reviewer; for the whole tenant, an admin", console: true,
    summary: "Freeze a run, an agent or the whole tenant",
  },
  unfreeze: {
    route: "DELETE /v1/freezes/{id}",
    who: "Whoever placed it, or an admin", console: true, summary: "End a freeze",
  },

  people: {
    route: "GET /v1/people", input: "pageInput", reply: "personPage", paged: true,
    who: AUDITOR, console: true, summary: "List the tenant's people",
  },
  addPerson: {
    route: "POST /v1/people", input: "personInput", reply: "enrolled",
    who: ADMIN, console: true, summary: "Add a person",
  },
  changePerson: {
    route: "PATCH /v1/people/{email}", input: "personChange", reply: "enrolled",
    who: ADMIN, console: true, summary: "Change a person's roles, language, time zone or absence",
  },
  removePerson: {
    route: "DELETE /v1/people/{email}",
    who: ADMIN, console: true, summary: "Remove a person",
  },
  revokeTokens: {
    route: "DELETE /v1/people/{email}/tokens",
    who: "That person, or an admin", console: true,
    summary: "End every token, link and sign-in of a person",
  },
  setPreferences: {
    route: "PATCH /v1/preferences", input: "preferencesInput", reply: "person",
    who: "A person", console: true, summary: "Set one's own language, time zone and absence",
  },
  keys: {
    route: "GET /v1/keys", input: "pageInput", reply: "keyPage", paged: true,
    who: AUDITOR, console: true, summary: "List the tenant's keys",
  },
  createKey: {
    route: "POST /v1/keys", input: "keyInput", reply: "createdKey",
    who: ADMIN, console: true, summary: "Create a key",
  },
  revokeKey: {
    route: "DELETE /v1/keys/{id}",
    who: ADMIN, console: true, summary: "Revoke a key",
  },

  getPolicy: {
    route: "GET /v1/policy", input: "policyQuery", reply: "storedPolicy",
    who: AUDITOR, summary: "Read the active policy, or an earlier one",
  },
  putPolicy: {
    route: "PUT /v1/policy", input: "policyInput", reply: "policyOutcome", logged: "apply-policy",
    who: POLICY_ADMIN, summary: "Activate a policy; under `administration` a looser one waits",
  },
  policyHistory: {
    route: "GET /v1/policy/history", input: "policyPageInput", reply: "policyPage", paged: true,
    who: AUDITOR, console: true, summary: "List the policy's versions, with who, when and why",
  },
  rollBackPolicy: {
    route: "POST /v1/policy/rollback", input: "rollbackInput", reply: "policyOutcome",
    who: POLICY_ADMIN, console: true, summary: "Activate an earlier policy again",
  },

  events: {
    route: "GET /v1/events", reply: "events", media: "text/event-stream", httpOnly: true,
    who: IN_SCOPE,
    summary: "Follow changes to actions; the stream has no history, so list after connecting",
  },
  exportAudit: {
    route: "GET /v1/audit/export", input: "exportQuery", reply: "auditLines",
    media: "application/x-ndjson", httpOnly: true,
    who: OWN_AUDITOR, console: true,
    summary: "Export the audit log, with personal data withheld unless asked for",
  },
  checkpoint: {
    route: "GET /v1/audit/checkpoint", reply: "checkpoint", httpOnly: true,
    who: OWN_AUDITOR, console: true,
    summary: "Sign the audit log's present head; keep the reply away from the gate",
  },
  oversight: {
    route: "GET /v1/report", input: "reportQuery", reply: "report", httpOnly: true,
    who: OWN_AUDITOR, console: true,
    summary: "Report what reviewers did with the asks of a period, and what needs attention",
  },
  oversightHtml: {
    route: "GET /v1/report.html", input: "reportQuery", reply: "text",
    media: "text/html", httpOnly: true,
    who: OWN_AUDITOR, console: true, summary: "Export the oversight report as HTML",
  },
  oversightCsv: {
    route: "GET /v1/report.csv", input: "reportQuery", reply: "text",
    media: "text/csv", httpOnly: true,
    who: OWN_AUDITOR, console: true, summary: "Export the oversight report as CSV",
  },

  drills: {
    route: "GET /v1/drills", input: "numberedPageInput", reply: "drillList",
    who: OWN_AUDITOR, console: true, summary: "Say whether drills are on, and list the latest",
  },
  switchDrills: {
    route: "PATCH /v1/drills", input: "switchInput",
    who: ADMIN, console: true, summary: "Turn drills on or off; off withdraws any that wait",
  },
  plantDrill: {
    route: "POST /v1/drills", input: "plantInput", reply: "drill",
    who: ADMIN, console: true,
    summary: "Put a known-bad proposal, which can never run, before the reviewers",
  },
  incidents: {
    route: "GET /v1/incidents", input: "numberedPageInput", reply: "incidentPage", paged: true,
    who: READER, console: true, summary: "List the latest actions that are marked as incidents",
  },
  incident: {
    route: "GET /v1/actions/{id}/incident", reply: "incidentIfAny", gives: "incident",
    who: READER, console: true,
    summary: "Read an action's mark as an incident, which is null if it has none",
  },
  markIncident: {
    route: "POST /v1/actions/{id}/incident", input: "reasonInput", reply: "incident",
    logged: "incident",
    who: OVERSEER, console: true, summary: "Record that an action should not have run",
  },
  clearIncident: {
    route: "POST /v1/actions/{id}/clear-incident", input: "reasonInput",
    who: OVERSEER, console: true, summary: "Take a mistaken mark back",
  },

  metrics: {
    route: "GET /metrics", reply: "metrics", media: "text/plain", httpOnly: true,
    who: OWN_AUDITOR, summary: "The tenant's figures, for Prometheus",
  },
  ready: {
    route: "GET /readyz", reply: "readiness", httpOnly: true,
    who: "Anyone", summary: "Say that this node can decide calls now; 503 if not",
  },
  listDeadLetters: {
    route: "GET /v1/dead-letters", input: "cursorQuery", reply: "deadLetterPage", httpOnly: true,
    who: OWN_AUDITOR, console: true, summary: "List the notices that could not be delivered",
  },
  retryDeadLetters: {
    route: "POST /v1/dead-letters/retry", input: "retryInput", reply: "retried", httpOnly: true,
    who: "An admin, for their own tenant", console: true, summary: "Send undelivered notices again",
  },
  jwks: {
    route: "GET /.well-known/jwks.json", reply: "jwks", httpOnly: true,
    who: "Anyone", summary: "The public keys that verify grants and checkpoints",
  },
  health: {
    route: "GET /healthz", reply: "health", httpOnly: true,
    who: "Anyone", summary: "Say that the process is alive",
  },
  openApi: {
    route: "GET /openapi.json", reply: "openApi", httpOnly: true,
    who: "Anyone", summary: "This document",
  },
} as const satisfies Record<string, Operation>;

/** What only the console's page calls, under `/console`. All but the first three need a session. */
const consoleRoutes = {
  signInMethods: { route: "GET /sign-in" },
  lookAtLink: { route: "POST /sign-in/look", input: "linkInput" },
  signIn: { route: "POST /sign-in", input: "linkInput" },
  signInChallenge: { route: "POST /sign-in/challenge" },
  signInByPasskey: { route: "POST /sign-in/passkey", input: "answerInput" },
  passkeys: { route: "GET /passkeys" },
  enrolmentChallenge: { route: "POST /passkeys/challenge" },
  enrolPasskey: { route: "POST /passkeys", input: "enrolInput" },
  removePasskey: { route: "POST /passkeys/remove", input: "passkeyInput" },
  approvalChallenge: { route: "POST /actions/{id}/challenge", input: "challengeInput" },
  approveSigned: {
    route: "POST /actions/{id}/signed",
    input: "signedVoteInput",
    logged: "approve",
  },
  signOut: { route: "POST /sign-out" },
  invite: { route: "POST /people/{email}/link" },
  changes: { route: "GET /changes" },
  me: { route: "GET /me" },
  overview: { route: "GET /overview" },
  inbox: { route: "GET /inbox", input: "filterQuery" },
  history: { route: "GET /history", input: "filterQuery" },
  revision: { route: "GET /actions/{id}" },
  status: { route: "GET /actions/{id}/status" },
  previewEdit: { route: "POST /actions/{id}/preview", input: "editInput" },
  previewRejection: { route: "POST /rejection/preview", input: "rejectionInput" },
  rejectMany: { route: "POST /rejection", input: "rejectionInput", logged: "reject" },
  policy: { route: "GET /policy" },
  proposals: { route: "GET /policy/proposals" },
  budgets: { route: "GET /budgets" },
  agents: { route: "GET /agents" },
  deadLetters: { route: "GET /dead-letters", input: "cursorQuery" },
  failingDeliveries: { route: "GET /deliveries/failing" },
  searchLog: { route: "GET /audit", input: "searchQuery" },
  logHead: { route: "GET /audit/head" },
  verifyLog: { route: "GET /audit/verify" },
  logEntry: { route: "GET /audit/{id}" },
} as const satisfies Record<keyof ConsoleReplies, Route>;

export type Table = typeof operations & typeof consoleRoutes;
export type Name = keyof Table;
export type NameWith<Flags> = { [N in Name]: Table[N] extends Flags ? N : never }[Name];

/** Every row but an `httpOnly` one is a method of `Api`, or this does not compile. */
export type Method = keyof Pick<
  Api,
  Exclude<keyof typeof operations, NameWith<{ httpOnly: true }>>
>;

export type ConsoleName = keyof typeof consoleRoutes | NameWith<{ console: true }>;

export type InputOf<N extends Name> = Table[N] extends { input: infer Key extends keyof Inputs }
  ? z.output<Inputs[Key]>
  : unknown;

export type ReplyOf<N extends Name> = N extends keyof ConsoleReplies
  ? ConsoleReplies[N]
  : Table[N] extends { reply: infer Key extends keyof Replies }
    ? z.output<Replies[Key]>
    : unknown;

/** Finds a path's parameter and captures its name. */
export const PARAMETER = /\{(\w+)\}/;

export type Row = Route & Partial<Operation> & { method: string; path: string; logged: string };

/** Both tables by name, with each route taken apart. */
export const rows = Object.fromEntries(
  Object.entries<Route>({ ...operations, ...consoleRoutes }).map(([name, row]) => {
    const [method, path] = row.route.split(" ");
    const logged = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    return [name, { method, path, logged, ...row }];
  }),
) as Record<Name, Row>;
