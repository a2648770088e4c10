import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import type { Judgement } from "./judge.ts";
import type { ActionRecord } from "./record.ts";

/**
 * Turns a new ask into a call that its host puts to whoever sits at its own prompt, if the policy
 * lets that class be answered there. Nobody is verified, so it takes no vote and gets no grant, and
 * it stands in only for the class's one ordinary seat.
 */
export function atLocalPrompt(
  context: Context,
  action: ActionRecord,
  judgement: Judgement,
): ActionRecord {
  if (judgement.verdict !== "ask") return action;
  const toolClass = context.policy().classes.get(action.class ?? "");
  const [seat, another] = action.routing?.seats ?? [];
  const ordinary = seat && !another && !seat.named && seat.role === toolClass?.routing.approvers;
  if (!toolClass?.localPrompt || !ordinary || !action.attested) return action;
  if (action.routing?.passkey) return action;
  // The user may not approve their own call, and only an approver may overrule a hold.
  if (action.user !== undefined || action.mode === "suggest" || judgement.held) return action;
  return amended(action, {
    state: "approved",
    basis: { code: "local_prompt", cause: action.basis },
    charges: judgement.caps,
    askedAt: undefined,
    remindAt: undefined,
    escalateAt: undefined,
    identity: undefined,
  });
}

export function isAtLocalPrompt({ basis }: ActionRecord): boolean {
  return basis.code === "local_prompt";
}
