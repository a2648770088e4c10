import { hasOpenAppeal } from "../actions/appeal-record.ts";
import type { Freeze, Hold } from "../actions/draft.ts";
import { type ActionRecord, dueAt, isDisputed } from "../actions/record.ts";
import { approverRoles } from "../actions/seats.ts";
import { isOpen, urgencies } from "../actions/state.ts";
import type { Credential } from "../people/credential.ts";
import type { PersonRecord } from "../people/person.ts";
import type { Shape } from "./collection.ts";

const byId = ({ id }: { id: string }): string => id;

/** Later than any deadline, so that urgency always outranks time left. */
const RANK_STEP = 1e14;

/** How a role stands in the `roles` column, so that none can be found inside another. */
export function roleToken(role: string): string {
  return `|${role.replaceAll("%", "%25").replaceAll("|", "%7C")}|`;
}

export const actionShape: Shape<ActionRecord> = {
  table: {
    name: "actions",
    key: ["id"],
    fixed: ["tenant", "seq", "agent", "tool", "run", "created_at", "drill", "change_kind"],
    changing: [
      "state",
      "roles",
      "amount",
      "currency",
      "identity",
      "due_at",
      "inbox_rank",
      "incident_at",
      "disputed",
      "appeal_role",
      "appeal_due_at",
      "appeal_answered_at",
      "body",
    ],
  },
  keyOf: byId,
  columnsOf: (action) => ({
    id: action.id,
    seq: action.seq,
    agent: action.agent,
    tool: action.tool,
    run: action.run ?? null,
    created_at: action.createdAt,
    state: action.state,
    roles: approverRoles(action).map(roleToken).join(""),
    amount: action.amount?.minor ?? null,
    currency: action.amount?.currency ?? null,
    identity: isOpen(action.state) ? (action.identity ?? null) : null,
    due_at: dueAt(action) ?? null,
    inbox_rank: action.state === "pending" ? inboxRank(action) : null,
    drill: action.drill ? 1 : null,
    change_kind: action.change?.kind ?? null,
    incident_at: action.incidentAt ?? null,
    disputed: isDisputed(action) ? 1 : null,
    appeal_role: action.appeal?.role ?? null,
    appeal_due_at: hasOpenAppeal(action) ? (action.appeal?.answerBy ?? null) : null,
    appeal_answered_at: action.appeal?.answer?.at ?? null,
  }),
};

/** The most urgent first, and then the one with the least time left. */
function inboxRank({ urgency, expiresAt = 0 }: ActionRecord): number {
  return (urgencies.length - 1 - urgencies.indexOf(urgency)) * RANK_STEP + expiresAt;
}

export const holdShape: Shape<Hold> = {
  table: {
    name: "holds",
    key: ["tenant", "scope", "id"],
    fixed: ["action"],
    changing: ["expires_at", "body"],
  },
  keyOf: ({ id, scope }) => `${id} ${scope}`,
  columnsOf: ({ id, scope, action, expiresAt }) => ({ id, scope, action, expires_at: expiresAt }),
};

export const freezeShape: Shape<Freeze> = {
  table: { name: "freezes", key: ["tenant", "id"], fixed: [], changing: ["body"] },
  keyOf: byId,
  columnsOf: ({ id }) => ({ id }),
};

export const personShape: Shape<PersonRecord> = {
  table: { name: "people", key: ["id"], fixed: ["tenant"], changing: ["email", "body"] },
  keyOf: byId,
  columnsOf: ({ id, email }) => ({ id, email }),
};

export const credentialShape: Shape<Credential> = {
  table: {
    name: "credentials",
    key: ["id"],
    fixed: ["tenant", "digest", "person"],
    changing: ["body"],
  },
  keyOf: byId,
  columnsOf: (credential) => ({
    id: credential.id,
    digest: credential.digest,
    person: credential.kind === "key" ? null : credential.person,
  }),
};
