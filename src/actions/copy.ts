import type { ActionRecord } from "./record.ts";

/**
 * Names every key, so that all records share one hidden class. On Node 20 each spread of a record
 * makes a new class, which slows the next spread and all code that reads records.
 */
function withEveryKey(from: Partial<ActionRecord>): Record<keyof ActionRecord, unknown> {
  return {
    id: from.id,
    tenant: from.tenant,
    agent: from.agent,
    tool: from.tool,
    args: from.args,
    run: from.run,
    conversation: from.conversation,
    user: from.user,
    facts: from.facts,
    factsDropped: from.factsDropped,
    attested: from.attested,
    confidence: from.confidence,
    irreversible: from.irreversible,
    schema: from.schema,
    paths: from.paths,
    cwd: from.cwd,
    protect: from.protect,
    origins: from.origins,
    originNotes: from.originNotes,
    fingerprint: from.fingerprint,
    charges: from.charges,
    chargedAt: from.chargedAt,
    class: from.class,
    risk: from.risk,
    amount: from.amount,
    targets: from.targets,
    recipients: from.recipients,
    marks: from.marks,
    seq: from.seq,
    salt: from.salt,
    policy: from.policy,
    state: from.state,
    decision: from.decision,
    basis: from.basis,
    ending: from.ending,
    revision: from.revision,
    originalArgs: from.originalArgs,
    editNote: from.editNote,
    rationale: from.rationale,
    evidence: from.evidence,
    urgency: from.urgency,
    mode: from.mode,
    routing: from.routing,
    votes: from.votes,
    barred: from.barred,
    identity: from.identity,
    askedAt: from.askedAt,
    remindAt: from.remindAt,
    escalateAt: from.escalateAt,
    escalated: from.escalated,
    approvedAt: from.approvedAt,
    expiresAt: from.expiresAt,
    claim: from.claim,
    result: from.result,
    drill: from.drill,
    change: from.change,
    incidentAt: from.incidentAt,
    appeal: from.appeal,
    stoppedAt: from.stoppedAt,
    released: from.released,
    lateReport: from.lateReport,
    erasedAt: from.erasedAt,
    runMark: from.runMark,
    sealed: from.sealed,
    secretPrints: from.secretPrints,
    createdAt: from.createdAt,
    updatedAt: from.updatedAt,
  };
}

/** The parts as one record that has every key. */
export function complete<Given extends Partial<ActionRecord>, Rest extends Partial<ActionRecord>>(
  given: Given,
  rest?: Rest,
): Given & Rest {
  return Object.assign(withEveryKey(given) as Given, rest);
}

/** A copy of the action with these changes. */
export function amended(action: ActionRecord, changes: Partial<ActionRecord>): ActionRecord {
  return complete(action, changes);
}
