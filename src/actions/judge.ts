import { canonical } from "../json/canonical.ts";
import type { Json } from "../json/value.ts";
import { memoized } from "../memo.ts";
import type { Call } from "../policy/call.ts";
import { assess, type ValidAssessment } from "../policy/decide/assess.ts";
import { decide } from "../policy/decide/decide.ts";
import type { Charge, Mode, Reading } from "../policy/decision.ts";
import { byLookup } from "../policy/lookup.ts";
import type { Context } from "./context.ts";
import { holdVerdict } from "./holds.ts";
import { recalled, traced } from "./origins.ts";
import { requireWithinReach } from "./reach.ts";
import type { Reason } from "./reason.ts";
import type { Reservation, StoredCall, StoredReading } from "./record.ts";

export type Judgement =
  | { verdict: "block"; reason: Reason; read: StoredReading; reading?: Reading | undefined }
  | {
      verdict: "allow" | "ask";
      reason: Reason;
      read: StoredReading;
      reading: ValidAssessment;
      /** The mode, and what to reserve, if it runs unattended. */
      mode: Mode;
      unattended: Reservation[];
      /** What to reserve if a person approves it. */
      caps: Reservation[];
      /** A hold is in force on it, whether or not it would have asked anyway. */
      held: boolean;
    };

export function fingerprintOf(context: Context, tool: string, args: Json): string {
  return context.keyedHash("call", tool, canonical(args));
}

export function identityOf(context: Context, call: StoredCall): string {
  const { agent, fingerprint, run = null, user = null, facts = null, attested } = call;
  return context.keyedHash("identity", canonical([agent, fingerprint, run, user, facts, attested]));
}

export function callOf(context: Context, call: StoredCall): Call {
  const person = call.user === undefined ? undefined : context.draft.personByEmail(call.user);
  const own = context.protectedPaths();
  return {
    tenant: call.tenant,
    agent: call.agent,
    tool: call.tool,
    args: call.args,
    run: call.run,
    user: call.user,
    userRoles: person?.roles ?? [],
    facts: call.facts,
    factsDropped: call.factsDropped,
    attested: call.attested,
    confidence: call.confidence,
    irreversible: call.irreversible,
    schema: call.schema,
    paths: call.paths && byLookup(call.paths),
    origins: recalled(context, call),
    protectedPaths: call.protect ? [...own, ...call.protect] : own,
  };
}

/** Turns the policy's charges into reservations, whose counters are named by keyed hashes. */
export function reserver(context: Context): (charge: Charge) => Reservation {
  const counterOf = memoized((name: string) => context.keyedHash("counter", name));
  return ({ counter, units, window }) => ({ counter: counterOf(counter), units, window });
}

/** The first decision of a call or of an edit, with what it learnt from the run. */
export function judgeAfresh(context: Context, call: StoredCall) {
  const asked = callOf(context, call);
  return traced(context, call, (origins) =>
    judge(context, call, Object.assign(asked, { origins })),
  );
}

/** Decides a call under the active policy, the budgets' use and the holds in force. */
export function judge(
  context: Context,
  call: StoredCall,
  asked = callOf(context, call),
): Judgement {
  const reading = assess(context.policy(), asked);
  if (!reading.valid) {
    const read = { targets: [], recipients: [], marks: [] };
    return { verdict: "block", reason: reading.reason, read };
  }

  requireWithinReach("recipients", reading.recipients.length);
  requireWithinReach("targets", reading.targets.length);
  const reserve = reserver(context);
  const own = new Map(call.charges.map(({ counter, units }) => [counter, units]));
  const decision = decide(reading, (charge) => {
    const { counter, window } = reserve(charge);
    return context.draft.usage(counter, window) - (own.get(counter) ?? 0);
  });
  const { risk, amount, targets, recipients } = reading;
  const marks = targets.map((target) => context.keyedHash("subject", target));
  const read = { class: reading.class, risk, amount, targets, recipients, marks };
  const block = (reason: Reason): Judgement => ({ verdict: "block", reason, read, reading });
  if (decision.verdict === "block") return block(decision.reason);

  const { id, agent, fingerprint } = call;
  const hold = holdVerdict(context, { id, agent, fingerprint, ...read });
  if (hold?.verdict === "block") return block(hold.reason);
  const held = decision.verdict === "allow" ? hold : undefined;
  const verdict = held ? "ask" : decision.verdict;
  if (verdict === "ask" && reading.routing.seats.length === 0) {
    return block({ code: "no_approvers" });
  }
  return {
    verdict,
    reason: held?.reason ?? decision.reason,
    read,
    reading,
    // Suggest is a way of asking, and a mode never turns an allow into an ask.
    mode: decision.mode === "suggest" ? "approve" : decision.mode,
    unattended: verdict === "allow" ? decision.charges.map(reserve) : [],
    caps: reading.caps.map(reserve),
    held: hold !== undefined,
  };
}
