import { AskfirstError } from "../fault.ts";
import { keyHas } from "../people/actor.ts";
import { normalName } from "../people/person.ts";
import { toolFor } from "../policy/observe/tool-for.ts";
import { findInTenant, mayExecute } from "./access.ts";
import { startAsk } from "./ask.ts";
import { type Granted, grantIfFree, startRun } from "./claim.ts";
import type { Context } from "./context.ts";
import { amended, complete } from "./copy.ts";
import type { AuditEvent } from "./event.ts";
import { freezeOver } from "./freeze.ts";
import type { ProposeInput } from "./inputs.ts";
import { fingerprintOf, identityOf, type Judgement, judgeAfresh } from "./judge.ts";
import { atLocalPrompt } from "./local-prompt.ts";
import { type Observation, underObservation } from "./observe.ts";
import { conversationOf, hear } from "./origins.ts";
import { resolvePaths } from "./paths.ts";
import type { ActionRecord, StoredCall } from "./record.ts";
import { save } from "./save.ts";
import { masked, notePersonal, scrubber, withoutSecrets } from "./secrets.ts";
import { underStanding } from "./standing/cover.ts";

/** A command may run several times on the one private copy of its input. */
const fingerprints = new WeakMap<ProposeInput, string>();

export function storedCall(context: Context, input: ProposeInput): StoredCall {
  const { actor } = context;
  const { tool, args, facts } = input;
  const attested = keyHas(actor, "attest");
  const given = attested ? { trusted: input.paths } : { claimed: input.paths };
  const paths = resolvePaths(context, { tool, args, facts }, given);
  const fingerprint = fingerprints.get(input) ?? fingerprintOf(context, tool, args);
  fingerprints.set(input, fingerprint);
  return {
    id: context.newId("act"),
    tenant: actor.tenant,
    agent: actor.name,
    tool,
    args,
    run: input.run,
    conversation: conversationOf(context, input),
    user: input.user === undefined ? undefined : normalName(input.user),
    facts,
    attested,
    confidence: input.confidence,
    irreversible: input.irreversible,
    // Under a pattern, even an unattested one can show that the tool has changed.
    schema: attested || context.policy().tools.get(input.tool)?.seen ? input.schema : undefined,
    paths,
    cwd: paths && !given.trusted ? context.cwd : undefined,
    protect: input.protect,
    origins: undefined,
    fingerprint,
    charges: [],
  };
}

export function newAction(
  context: Context,
  call: StoredCall,
  input: ProposeInput,
  judgement: Judgement | Observation,
): ActionRecord {
  const { now, draft } = context;
  const policy = context.policy();
  const tool = toolFor(policy, call);
  const scrub = scrubber(tool, call);
  const action: ActionRecord = complete(call, {
    seq: draft.nextSeq,
    ...judgement.read,
    salt: context.newSalt(),
    policy: policy.hash,
    state: "blocked",
    decision: judgement.verdict,
    basis: judgement.reason,
    revision: 1,
    rationale: scrub.text(input.rationale),
    evidence: scrub.json(input.evidence),
    urgency: input.urgency ?? "normal",
    mode: "approve",
    routing: judgement.reading?.routing,
    votes: [],
    createdAt: now,
    updatedAt: now,
  } satisfies Partial<ActionRecord>);
  if (judgement.verdict === "block") {
    return amended(action, withoutSecrets(policy, call, judgement.reading !== undefined));
  }
  const { routing } = judgement.reading;
  if (judgement.verdict === "allow") {
    action.mode = judgement.mode;
    action.charges = judgement.unattended;
  }
  if (judgement.verdict !== "ask") {
    action.state = "approved";
    action.approvedAt = now;
    action.expiresAt = now + routing.claimWithin;
    return action;
  }
  if (draft.pendingCount(call.agent) >= context.maxPending) {
    const message = `This agent already has ${context.maxPending} pending actions, the limit.`;
    throw new AskfirstError("too_many_pending", message);
  }
  return startAsk(context, action, routing, judgement.reason);
}

export function saveProposal(context: Context, action: ActionRecord): ActionRecord {
  const tool = toolFor(context.policy(), action);
  const { run, user, attested, rationale, evidence, confidence, irreversible, policy } = action;
  const full = masked(tool, action, "secret");
  const open = masked(tool, full, "personal");
  const hasPersonal = open.args !== full.args || open.facts !== full.facts;
  // The model's prose may repeat a personal value, so it goes wherever those go.
  const prose = { rationale, evidence };
  const saved = save(context, action, {
    command: "propose",
    tool: action.tool,
    ...open,
    ...(hasPersonal ? {} : prose),
    ...{ run, user, attested, confidence, irreversible, policy },
    decision: action.decision,
    reason: action.basis,
    seats: action.state === "pending" ? action.routing?.seats : undefined,
  });
  if (hasPersonal) notePersonal(context, saved, { ...full, ...prose });
  return saved;
}

/** Decides a call, unless its key or an identical open ask shows that it has been decided. */
export function propose(context: Context, input: ProposeInput, key: string): Granted {
  const { draft, actor } = context;
  if (!keyHas(actor, "agent")) {
    throw new AskfirstError("forbidden", "Proposing needs a key with the agent role.");
  }
  if (input.claim !== undefined && !mayExecute(actor, { agent: actor.name, tool: input.tool })) {
    throw new AskfirstError("forbidden", "`claim` needs the executor role for that tool.");
  }
  const call = storedCall(context, input);
  hear(context, call, input);
  const keyed = {
    key: context.keyedHash("key", actor.name, key),
    request:
      call.user === undefined ? call.fingerprint : context.keyedHash(call.fingerprint, call.user),
  };
  const rejoin = (action: ActionRecord, event: AuditEvent): Granted => {
    draft.note({ event, actor, action: action.id, details: {} });
    if (input.claim === undefined) return { action };
    return grantIfFree(context, action, { attempt: input.claim, paths: input.paths });
  };

  const known = draft.idempotencyKey(keyed.key);
  if (known) {
    if (known.request === keyed.request) {
      return rejoin(findInTenant(context, known.action), "action.replayed");
    }
    const first = input.keepFirstArgs ? findInTenant(context, known.action) : undefined;
    if (first?.tool === call.tool && first.user === call.user) {
      return rejoin(first, "action.replayed");
    }
    const message = "This idempotency key was used for another tool, other arguments or user.";
    throw new AskfirstError("idempotency_conflict", message);
  }

  const freeze = freezeOver(context, call);
  const twin = freeze ? undefined : draft.openWithIdentity(identityOf(context, call));
  if (twin) {
    draft.putIdempotencyKey({ action: twin.id, ...keyed });
    return rejoin(twin, "action.joined");
  }

  const { decided: judged, origins } = judgeAfresh(context, call);
  call.origins = origins;
  const judgement: Judgement | Observation = freeze
    ? {
        ...judged,
        verdict: "block",
        reason: { code: "frozen", text: freeze.reason, by: freeze.by.id },
      }
    : underObservation(context, call, underStanding(context, call, judged));
  const decided = newAction(context, call, input, judgement);
  const prompts = input.localPrompt && input.claim !== undefined;
  const action = saveProposal(
    context,
    prompts && judgement.verdict === "ask" ? atLocalPrompt(context, decided, judgement) : decided,
  );
  draft.putIdempotencyKey({ action: action.id, ...keyed });
  if (input.claim === undefined || action.state !== "approved") return { action };
  return startRun(context, action, input.claim);
}
