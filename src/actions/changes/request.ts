import { AskfirstError } from "../../fault.ts";
import { isOperator } from "../../people/actor.ts";
import { routingDefaults } from "../../policy/decide/routing.ts";
import type { Administration } from "../../policy/read/administration.ts";
import { startAsk } from "../ask.ts";
import type { Context } from "../context.ts";
import { complete } from "../copy.ts";
import { peopleBehind } from "../directory/issue.ts";
import type { ActionRecord } from "../record.ts";
import { save } from "../save.ts";
import { type ChangeKind, type ChangeRequest, GATE } from "./kind.ts";
import { basisOf, changeMark, endOutdated } from "./settle.ts";

/** A change was made, or it waits. */
export type Requested<Result> =
  { made: Result; pending?: undefined } | { made?: undefined; pending: ActionRecord };

/**
 * The one door for a change that loosens the gate. It waits as an action if the active policy has
 * `administration`, unless the owner of the data folder overrides that.
 */
export function requestChange<Data, Result>(
  context: Context,
  kind: ChangeKind<Data, Result>,
  request: ChangeRequest<Data>,
): Requested<Result> {
  const { draft, actor } = context;
  const administration = context.administration();
  if (!administration) return { made: kind.apply(context, request.data) };
  const override = actor.kind === "key" && isOperator(actor) ? actor.override : undefined;
  if (override === undefined) return { pending: ask(context, kind, request, administration) };

  const details = { kind: kind.name, why: override, args: request.shown, email: request.about };
  draft.note({ event: "administration.overridden", actor, details });
  const made = kind.apply(context, request.data, { override });
  endOutdated(context);
  return { made };
}

/** Names a change by its author, what it does and what it was compared with. */
export function changePrint<Data>(context: Context, kind: ChangeKind<Data>, data: Data): string {
  const parts = [kind.name, context.actor.id, JSON.stringify(data), basisOf(context, kind, data)];
  return context.keyedHash("change", ...parts);
}

function ask<Data>(
  context: Context,
  kind: ChangeKind<Data>,
  { data, shown, about, anonymous }: ChangeRequest<Data>,
  { approvers, quorum, timeout }: Administration,
): ActionRecord {
  const { draft, actor, now } = context;
  const fingerprint = changePrint(context, kind, data);
  const twin = draft.openWithIdentity(fingerprint);
  if (twin) {
    draft.note({ event: "action.joined", actor, action: twin.id, details: {} });
    return twin;
  }
  if (draft.pendingCount(GATE) >= context.maxPending) {
    const message = `${context.maxPending} changes are waiting already, the limit.`;
    throw new AskfirstError("too_many_pending", message);
  }
  const targets = about === undefined ? [] : [about];
  const { claimWithin, reportWithin } = routingDefaults;
  const seats = Array.from({ length: quorum + (anonymous ? 1 : 0) }, () => ({
    role: approvers,
    named: true,
  }));
  const times = { timeout, claimWithin, reportWithin, holdFor: 0 };
  const basis = { code: "administration" } as const;
  const person = actor.kind === "person" ? actor.name : draft.person(actor.runBy ?? "")?.email;
  const action: ActionRecord = complete({
    id: context.newId("act"),
    tenant: actor.tenant,
    agent: GATE,
    tool: `${GATE}.${kind.name}`,
    args: { ...shown, requestedBy: person ?? actor.name },
    change: {
      kind: kind.name,
      request: { data, author: actor, basis: basisOf(context, kind, data) },
    },
    user: person,
    barred: peopleBehind(context),
    attested: true,
    fingerprint,
    identity: fingerprint,
    targets,
    marks: [...targets.map((each) => context.keyedHash("subject", each)), changeMark(context)],
    recipients: [],
    charges: [],
    originNotes: [],
    seq: draft.nextSeq,
    salt: context.newSalt(),
    policy: context.policy().hash,
    state: "pending",
    decision: "ask",
    basis,
    revision: 1,
    urgency: "normal",
    mode: "approve",
    votes: [],
    createdAt: now,
    updatedAt: now,
  } satisfies ActionRecord);
  const asked = startAsk(context, action, { seats, approvers, ...times, mode: "approve" }, basis);
  const { tool, args, user, policy, decision } = asked;
  const details = { command: "propose", tool, args, user, policy, decision, reason: basis, seats };
  return save(context, asked, details);
}
