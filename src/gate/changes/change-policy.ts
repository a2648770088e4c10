import { GATE } from "../../actions/changes/kind.ts";
import { requestChange } from "../../actions/changes/request.ts";
import { changeMark } from "../../actions/changes/settle.ts";
import type { Context } from "../../actions/context.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { AskfirstError } from "../../fault.ts";
import { type Actor, DEFAULT_TENANT, isAdmin } from "../../people/actor.ts";
import { childOf } from "../../policy/field.ts";
import type { Policy } from "../../policy/policy.ts";
import type { StoreDraft } from "../../store/draft.ts";
import type { Settings } from "../../store/settings.ts";
import type { Core } from "../core.ts";
import { endUnpermitted } from "../standing.ts";
import { type Activation, policyKind } from "./policy.ts";

const MOST_TRIES = 5;
const MOVED = Symbol("the active policy changed while this one was weighed");

interface Options extends Pick<Activation, "why" | "how"> {
  /** The hash of the policy that the caller means to replace. */
  replaces?: string | undefined;
  /** Called under the lock. With no setting, nothing changes. */
  settingAfter(draft: StoreDraft): Settings["policy"] | undefined;
}

export const short = (hash: string) => hash.slice(0, 12);

export function administersPolicy(actor: Actor): boolean {
  return isAdmin(actor) && actor.tenant === DEFAULT_TENANT;
}

export function requirePolicyAdmin(actor: Actor): void {
  if (administersPolicy(actor)) return;
  const message = `Tenants share the policy, so this needs an admin of the tenant "${DEFAULT_TENANT}".`;
  throw new AskfirstError("forbidden", message);
}

/** Every start would otherwise weigh the same edit, and ask again after a no. */
function askedBefore(context: Context, policy: Policy): ActionRecord | undefined {
  const { draft } = context;
  const marks = [changeMark(context)];
  const asked = [...draft.waitingOnTargets(GATE, marks), ...draft.rejectedOnTargets(GATE, marks)];
  return asked.find(
    ({ args }) =>
      childOf(args, "policy") === policy.hash &&
      childOf(args, "replaces") === context.policy().hash,
  );
}

/**
 * The one way in which the active policy changes. It is weighed outside the lock, and applied only
 * if what it was weighed against is still active. Returns the action, if it was not applied.
 */
export async function changePolicy(
  core: Core,
  actor: Actor,
  policy: Policy,
  { why, how, replaces, settingAfter }: Options,
): Promise<ActionRecord | undefined> {
  const name = "apply-policy";
  core.policies.remember(policy);
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const active = await core.records.activePolicy();
    const mayWait = active?.administration !== undefined;
    if (mayWait && how === "start") {
      const run = (context: Context) => askedBefore(context, policy);
      const asked = await core.write({ actor, name, dryRun: true, run });
      if (asked) return asked;
    }
    const weighed = mayWait && (await (await import("./weigh.ts")).weigh(core, active, policy));
    const outcome = await core.write({
      actor,
      name,
      run(context) {
        requirePolicyAdmin(context.actor);
        const current = context.draft.setting("policy")?.hash;
        if (replaces !== undefined && replaces !== current) throw policyMoved();
        const setting = settingAfter(context.draft);
        if (!setting) return undefined;
        if (current !== active?.hash && context.administration()) return MOVED;
        const data = { setting, document: policy.document, why, how };
        if (!weighed) return void policyKind.apply(context, data);
        const shown = {
          ...(why && { reason: why }),
          ...(how === "rollback" && { rollback: true }),
        };
        return requestChange(context, policyKind, { data, shown: { ...shown, ...weighed } })
          .pending;
      },
    });
    if (outcome === MOVED) continue;
    if (!outcome) await endUnpermitted(core, actor.channel);
    return outcome;
  }
  throw policyMoved();
}

function policyMoved(): AskfirstError {
  return new AskfirstError(
    "policy_changed",
    "The active policy has changed meanwhile. Look at it again.",
  );
}
