import { z } from "zod";
import * as appealInput from "../actions/appeal-inputs.ts";
import * as input from "../actions/inputs.ts";
import { routes } from "../client/routes.ts";
import type { Core } from "../gate/core.ts";
import type { Api } from "../operations/api.ts";
import { keyInput, personChange, personInput, preferencesInput } from "../people/inputs.ts";
import { appeal, appealPage } from "./appeal-schemas.ts";
import type { RequestContext } from "./context.ts";
import { longPoll, longPollQuery } from "./long-poll.ts";
import type { Operation } from "./operation.ts";
import { idempotencyKey, listQuery, readJson } from "./request.ts";
import * as reply from "./schemas.ts";

interface Incoming {
  c: RequestContext;
  /** The path's parameter. */
  id: string;
  /** Fits every method, because each method checks its own input. */
  body: never;
  /** The idempotency key, for a method that takes one. */
  key: string;
}

interface Method
  extends Pick<Operation, "summary" | "who" | "headers" | "query" | "body" | "reply"> {
  call(api: Api, incoming: Incoming): Promise<unknown>;
}

const APPROVER = "An eligible person";
const OVERSEER = "An eligible person, or an admin";
const ANYONE = "Any credential, in its own scope";

const methods: Record<keyof Api, Method> = {
  whoami: {
    summary: "Name the credential's tenant, identity and roles",
    who: "Any credential",
    reply: reply.identity,
    call: (api) => api.whoami(),
  },
  tools: {
    summary: "List the declared tools, and whether each can ask",
    who: "Any credential",
    reply: reply.itemsOf(reply.tool),
    call: async (api) => ({ items: await api.tools() }),
  },
  propose: {
    summary: "Propose a tool call; a blocked one is a reply too",
    who: "An agent key; `claim` needs the executor role too",
    headers: z.object({ "Idempotency-Key": input.identifier }),
    body: input.proposeInput,
    reply: reply.proposed,
    call: (api, { body, key }) => api.propose(body, key),
  },
  list: {
    summary: "List actions",
    who: ANYONE,
    query: input.listInput,
    reply: reply.actionPage,
    call: (api, { c }) => api.list(listQuery(c)),
  },
  get: {
    summary: "Read an action, or wait for it",
    who: ANYONE,
    query: longPollQuery,
    reply: reply.action,
    call: (api, { c, id }) => longPoll(c, api, id),
  },
  cancel: onAction("cancel", input.reasonInput, "Withdraw an action", "Its agent, or a person"),
  preview: {
    summary: "Show what a vote would come to: what else ends, and what to type",
    who: APPROVER,
    body: input.previewInput,
    reply: reply.preview,
    call: (api, { id, body }) => api.preview(id, body),
  },
  approve: onAction("approve", input.approveInput, "Approve one revision", APPROVER),
  reject: onAction("reject", input.rejectInput, "Reject, and hold the target or call", APPROVER),
  requestChanges: onAction("requestChanges", input.voteInput, "Send it back", APPROVER),
  edit: onAction("edit", input.editInput, "Replace the arguments in a new revision", APPROVER),
  markDone: onAction("markDone", input.approveInput, "Say that a suggestion was done", APPROVER),
  resolve: onAction("resolve", input.resolveInput, "Say what came of an unknown run", OVERSEER),
  stop: {
    summary: "Cancel or abort the action and the rest of its run, and freeze the run",
    who: "A person to whom it is routed, or an admin",
    body: input.reasonInput,
    reply: reply.stopped,
    call: (api, { id, body }) => api.stop(id, body),
  },
  reveal: {
    summary: "Show the arguments and facts with their secrets; audited",
    who: APPROVER,
    reply: reply.revealed,
    call: (api, { id }) => api.reveal(id),
  },
  claim: {
    summary: "Take an approved action, and get its grant",
    who: "An executor key",
    body: input.claimInput,
    reply: reply.claimed,
    call: (api, { id, body }) => api.claim(id, body),
  },
  heartbeat: {
    summary: "Extend the deadline to report, and hear of a Stop",
    who: "The claimant",
    body: input.heartbeatInput,
    reply: reply.pulse,
    call: (api, { id, body }) => api.heartbeat(id, body),
  },
  report: onAction("report", input.reportInput, "Say how the run ended", "The claimant"),
  fileAppeal: {
    summary: "File a person's appeal of a decision that no human took",
    who: "Its agent, or an admin",
    body: appealInput.fileAppealInput,
    reply: appeal,
    call: (api, { id, body }) => api.fileAppeal(id, body),
  },
  getAppeal: {
    summary: "Read an action's appeal, with the decision in plain language",
    who: "Its agent; audited for a person who sees the action, an admin or an auditor",
    query: appealInput.getAppealInput,
    reply: appeal,
    call: (api, { c, id }) => api.getAppeal(id, listQuery(c)),
  },
  appeals: {
    summary: "List open appeals by deadline, or answered ones",
    who: "Any credential but an executor's, in its own scope",
    query: appealInput.listAppealsInput,
    reply: appealPage,
    call: (api, { c }) => api.appeals(listQuery(c)),
  },
  answerAppeal: {
    summary: "Uphold or overturn the decision; nothing runs",
    who: "A person with the appeal's role, other than its requester, the action's user and whoever caused the block",
    body: appealInput.answerAppealInput,
    reply: appeal,
    call: (api, { id, body }) => api.answerAppeal(id, body),
  },
  holds: {
    summary: "List the holds in force",
    who: ANYONE,
    query: input.holdsInput,
    reply: reply.pageOf(reply.hold),
    call: (api, { c }) => api.holds(listQuery(c)),
  },
  liftHold: {
    summary: "Lift a hold",
    who: OVERSEER,
    body: input.reasonInput,
    call: (api, { id, body }) => api.liftHold(id, body),
  },
  freezes: {
    summary: "List the freezes in force",
    who: ANYONE,
    query: input.pageInput,
    reply: reply.pageOf(reply.freeze),
    call: (api, { c }) => api.freezes(listQuery(c)),
  },
  freeze: {
    summary: "Freeze a run, an agent or the whole tenant",
    who: "A reviewer; for the whole tenant, an admin",
    body: input.freezeInput,
    reply: reply.freeze,
    call: (api, { body }) => api.freeze(body),
  },
  unfreeze: {
    summary: "End a freeze",
    who: "Whoever placed it, or an admin",
    call: (api, { id }) => api.unfreeze(id),
  },
  people: {
    summary: "List the tenant's people",
    who: "An admin or an auditor",
    query: input.pageInput,
    reply: reply.pageOf(reply.person),
    call: (api, { c }) => api.people(listQuery(c)),
  },
  addPerson: {
    summary: "Add a person",
    who: "An admin",
    body: personInput,
    reply: reply.person,
    call: (api, { body }) => api.addPerson(body),
  },
  changePerson: {
    summary: "Change a person's roles, language, time zone or absence",
    who: "An admin",
    body: personChange,
    reply: reply.person,
    call: (api, { id, body }) => api.changePerson(id, body),
  },
  removePerson: {
    summary: "Remove a person",
    who: "An admin",
    call: (api, { id }) => api.removePerson(id),
  },
  revokeTokens: {
    summary: "End every token, link and sign-in of a person",
    who: "That person, or an admin",
    call: (api, { id }) => api.revokeTokens(id),
  },
  setPreferences: {
    summary: "Set one's own language, time zone and absence",
    who: "A person",
    body: preferencesInput,
    reply: reply.person,
    call: (api, { body }) => api.setPreferences(body),
  },
  keys: {
    summary: "List the tenant's keys",
    who: "An admin or an auditor",
    query: input.pageInput,
    reply: reply.pageOf(reply.key),
    call: (api, { c }) => api.keys(listQuery(c)),
  },
  createKey: {
    summary: "Create a key",
    who: "An admin",
    body: keyInput,
    reply: reply.createdKey,
    call: (api, { body }) => api.createKey(body),
  },
  revokeKey: { summary: "Revoke a key", who: "An admin", call: (api, { id }) => api.revokeKey(id) },
};

type Vote = "approve" | "reject" | "requestChanges" | "edit" | "markDone";

function onAction(
  name: Vote | "cancel" | "resolve" | "report",
  body: z.ZodType,
  summary: string,
  who: string,
): Method {
  return { summary, who, body, reply: reply.action, call: (api, to) => api[name](to.id, to.body) };
}

async function readInput(
  c: RequestContext,
  method: Pick<Method, "body" | "headers">,
): Promise<{ body: unknown; key: string }> {
  try {
    const body = method.body && (await readJson(c));
    return { body, key: method.headers ? idempotencyKey(c) : "" };
  } catch (fault) {
    // The gate meets the fault as it copies this body, and audits it like any refused attempt.
    const toJSON = (): never => {
      throw fault;
    };
    return { body: { toJSON }, key: "" };
  }
}

/** One operation for each method of the API. */
export function apiOperations(core: Core): Operation[] {
  return (Object.keys(methods) as (keyof Api)[]).map((name) => {
    const { call, ...described } = methods[name];
    const handle = async (c: RequestContext) => {
      const { body, key } = await readInput(c, described);
      const id = c.req.param("id") ?? c.req.param("email") ?? "";
      const value = await call(core.api(c.var.actor), { c, id, body: body as never, key });
      return described.reply ? c.json(value) : c.body(null, 204);
    };
    return { name, ...routes[name], ...described, handle };
  });
}
