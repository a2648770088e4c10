import { AskfirstError } from "../fault.ts";
import type { Json } from "../json/value.ts";
import { assess } from "../policy/decide/assess.ts";
import type { Reading } from "../policy/decision.ts";
import { MASK, secretsOf, unmask } from "../policy/masking.ts";
import { findInTenant, requirePerson } from "./access.ts";
import type { Context, Refusals } from "./context.ts";
import { amended } from "./copy.ts";
import { holdTheRest, placeHold } from "./holds.ts";
import type { EditInput } from "./inputs.ts";
import { callOf, fingerprintOf, identityOf, judgeAfresh } from "./judge.ts";
import { originNotes } from "./origins.ts";
import { resolvePaths } from "./paths.ts";
import { raises } from "./raises.ts";
import type { ActionRecord } from "./record.ts";
import { deadlineUnder, redecide } from "./redecide.ts";
import { blockSiblings, type Decided, requireSeen } from "./reject.ts";
import { save } from "./save.ts";
import { obstacleTo } from "./seats.ts";
import { masked, notePersonal, scrubbedReason, toolOf } from "./secrets.ts";
import { castVote, requireVoter } from "./vote.ts";

function withArgs(context: Context, action: ActionRecord, args: Json): ActionRecord {
  const paths = resolvePaths(context, { ...action, args }, { trusted: action.paths });
  return amended(action, { args, paths, fingerprint: fingerprintOf(context, action.tool, args) });
}

function readingOf(context: Context, action: ActionRecord): Reading | undefined {
  const assessment = assess(context.policy(), callOf(context, action));
  return assessment.valid ? assessment : undefined;
}

/** An edit may be what gets a call under a cap, so only a shorter timeout has it decided first. */
function withTodaysDeadline(context: Context, action: ActionRecord): ActionRecord {
  const routing = action.state === "pending" && readingOf(context, action)?.routing;
  if (!routing || deadlineUnder(action, routing) === action.expiresAt) return action;
  return redecide(context, action, action.paths).action;
}

/** An action is masked by the policy under which it was proposed, which may know fewer fields. */
function refuseUnmaskable(context: Context, action: ActionRecord, args: Json, say: Refusals): void {
  const [own, active] = [toolOf(context, action), context.policy().tools.get(action.tool)];
  if (!active || active === own) return;
  for (const what of ["secret", "personal"] as const) {
    const exposed = (given: Json) =>
      secretsOf(active.args, masked(own, { args: given }, what).args, what);
    const known = new Set([MASK, ...exposed(action.args)]);
    if (exposed(args).every((value) => known.has(value))) continue;
    throw new AskfirstError("edit_refused", say.unmaskable(what));
  }
}

/** Facts describe a target, so they do not follow an edit to another one. */
function revisedCall(context: Context, action: ActionRecord, args: Json): ActionRecord {
  const revised = withArgs(context, action, args);
  const targets = new Set(readingOf(context, revised)?.targets ?? action.targets);
  const same =
    targets.size === action.targets.length && action.targets.every((t) => targets.has(t));
  return same || !action.facts
    ? revised
    : amended(revised, { facts: undefined, factsDropped: true });
}

/** Whoever raised the call stays barred until it is back within what the agent proposed. */
function barredAfter(
  context: Context,
  action: ActionRecord,
  args: Json,
  reading: Reading,
): string[] {
  const exceeds = (earlier: Json): boolean => {
    const was = readingOf(context, withArgs(context, action, earlier));
    return !was || raises({ args: earlier, reading: was }, { args, reading });
  };
  const barred = new Set(exceeds(action.originalArgs ?? action.args) ? action.barred : []);
  if (exceeds(action.args)) barred.add(context.actor.id);
  return [...barred];
}

function saveEdit(context: Context, before: ActionRecord, next: ActionRecord, reason?: string) {
  const tool = toolOf(context, before);
  const versions = (what: "secret" | "personal") => ({
    before: masked(tool, before, what).args,
    after: masked(tool, next, what).args,
  });
  const open = versions("personal");
  const full = versions("secret");
  const details = {
    command: "edit",
    ...open,
    reason,
    factsDropped: next.factsDropped,
    seats: next.routing?.seats,
    policy: context.policy().hash,
  };
  const saved = save(context, next, details, "edited");
  if (JSON.stringify(open) !== JSON.stringify(full)) notePersonal(context, saved, full);
  return saved;
}

/** Makes a new revision: decided again, with no votes, the same deadline and no automatic allow. */
export function edit(context: Context, id: string, input: EditInput): Decided {
  requirePerson(context.actor);
  const action = withTodaysDeadline(context, findInTenant(context, id));
  const editor = requireVoter(context, action, input.revision);
  const say = context.refusalsFor(editor);
  if (action.change) throw new AskfirstError("edit_refused", say.uneditable);
  const tool = toolOf(context, action);
  const args = tool ? unmask(tool.args, input.args, action.args) : input.args;
  refuseUnmaskable(context, action, args, say);
  const revised = revisedCall(context, action, args);
  if (revised.fingerprint === action.fingerprint) {
    throw new AskfirstError("edit_refused", say.unchanged);
  }
  const { decided: judgement, origins } = judgeAfresh(context, revised);
  if (judgement.verdict === "block") {
    throw new AskfirstError("edit_refused", say.blocked(judgement.reason));
  }

  const { reading } = judgement;
  const routing = reading.routing.seats.length > 0 ? reading.routing : action.routing;
  const reason = scrubbedReason(context, revised, scrubbedReason(context, action, input.reason));
  const next = amended(revised, {
    ...judgement.read,
    origins,
    originNotes: originNotes(context, revised, callOf(context, revised), action.originNotes ?? []),
    revision: action.revision + 1,
    originalArgs: action.originalArgs ?? action.args,
    identity: identityOf(context, revised),
    basis: judgement.verdict === "ask" ? judgement.reason : { code: "edited" },
    editNote: reason,
    routing,
    mode: routing?.mode ?? action.mode,
    votes: [],
    barred: barredAfter(context, action, args, reading),
  });
  const edited = saveEdit(context, action, next, reason);
  // A drill ends at its first edit.
  if (edited.state !== "pending") return { action: edited, ended: [] };
  const isFirst = action.originalArgs === undefined;
  if (isFirst) placeHold(context, action, { effect: "block", cause: "edit", covers: "call" });
  const ended = isFirst ? blockSiblings(context, action) : [];
  requireSeen(context, ended, input.seen);
  holdTheRest(context, action);
  const counts = edited.mode !== "suggest" && !routing?.passkey && !obstacleTo(editor, edited, []);
  return { action: counts ? castVote(context, edited, judgement.caps, reason) : edited, ended };
}
