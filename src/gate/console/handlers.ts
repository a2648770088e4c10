import { readerFor } from "../../messages/reader.ts";
import type { Me } from "../../operations/console-replies.ts";
import { readHead } from "../../store/audit-log.ts";
import { agents } from "../agents.ts";
import type { Handlers } from "../call.ts";
import { signedVoteHandlers } from "../passkeys/approve.ts";
import { enrolmentHandlers } from "../passkeys/enrol.ts";
import { opened, status } from "./action.ts";
import { readEntry, requireAuditor, searchLog } from "./audit.ts";
import { budgetUse } from "./budgets.ts";
import { deadLetters, failingDeliveries } from "./deliveries.ts";
import { history, inbox, overview } from "./lists.ts";
import { policyTable } from "./policy.ts";
import { type Viewer, viewerOf } from "./rows.ts";
import { previewEdit, previewRejection, rejectMany } from "./votes.ts";

/** What the console's page reads and does beyond the API. */
export const consoleHandlers = {
  me: async (call) => me(await viewerOf(call)),
  overview: async (call) => overview(await viewerOf(call)),
  inbox: async (call) => inbox(await viewerOf(call), call.input()),
  history: async (call) => history(await viewerOf(call), call.input()),
  revision: async (call) => opened(await viewerOf(call), call.id()),
  status: async (call) => status(await viewerOf(call), call.id()),
  ...enrolmentHandlers,
  ...signedVoteHandlers,
  previewEdit,
  previewRejection,
  rejectMany,
  policy: ({ core, actor }) => policyTable(core, actor),
  budgets: ({ core, actor }) => budgetUse(core, actor),
  agents: ({ core, actor }) => agents(core, actor),
  deadLetters: (call) => deadLetters(call.core, call.actor, call.input().cursor),
  failingDeliveries: ({ core, actor }) => failingDeliveries(core, actor),
  searchLog: ({ core, actor, given }) => searchLog(core, actor, given.input),
  logEntry(call) {
    // The log starts at 1, so what is no number is not found.
    const seq = /^\d{1,15}$/.test(call.id()) ? Number(call.id()) : 0;
    return readEntry(call.core, call.actor, seq);
  },
  logHead({ core, actor }) {
    requireAuditor(actor);
    return readHead(core.database, actor.tenant);
  },
  verifyLog({ core, actor }) {
    requireAuditor(actor);
    return core.audit.verify({ tenant: actor.tenant });
  },
} satisfies Partial<Handlers>;

async function me({ core, actor, people }: Viewer): Promise<Me> {
  const policy = await core.policy();
  const person = people.find(({ id }) => id === actor.id);
  const { tenant, name: email, roles } = actor;
  const open = policy.tenants.has(tenant) ? [] : (["locale", "timeZone"] as const);
  const unchosen = open.filter((name) => person?.[name] === undefined);
  const away = person?.away ?? false;
  return { ...readerFor(actor, policy), email, tenant, roles, away, unchosen, now: core.now() };
}
