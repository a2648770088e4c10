import type { Action } from "../actions/action.ts";
import { AskfirstError } from "../fault.ts";
import { coreOf, type Gate, type InTenant } from "../gate/gate.ts";
import type { Api } from "../operations/api.ts";
import { enrol } from "./directory.ts";

export type Answer =
  | "approve"
  | "reject"
  | "ignore"
  | { reject: string }
  | { requestChanges: string }
  | { edit: unknown };

export interface ScriptedReviewerOptions extends InTenant {
  roles: readonly string[];
  /** Give each reviewer their own, to fill a quorum. */
  email?: string | undefined;
  /** One answer for every ask, or a function that is given each revision once. */
  answer: Answer | ((action: Action) => Answer | Promise<Answer>);
}

export interface ScriptedReviewer {
  /** The asks that were put to them, in order. */
  readonly seen: readonly Action[];
  /** Stops answering. Rejects if the script threw, or if the gate refused one of its answers. */
  stop(): Promise<void>;
}

/**
 * A person in the directory who answers each ask as it arrives, under the same rules as anyone.
 *
 * @example await scriptedReviewer(gate, { roles: ["finance"], answer: { reject: "Too much." } });
 */
export async function scriptedReviewer(
  gate: Gate,
  options: ScriptedReviewerOptions,
): Promise<ScriptedReviewer> {
  const { email = "reviewer@example.com", roles, answer } = options;
  await enrol(gate.admin(options), email, roles);
  const core = coreOf(gate);
  const actor = await core.authenticate(await gate.token(email, options), "embedded");
  const api = core.api(actor);
  const seen: Action[] = [];
  const answered = new Set<string>();
  const faults: unknown[] = [];
  let turn = Promise.resolve();

  async function consider(id: string): Promise<void> {
    const action = await api.get(id);
    if (action.state !== "pending" || answered.has(`${id} ${action.revision}`)) return;
    answered.add(`${id} ${action.revision}`);
    seen.push(action);
    const after = await give(
      api,
      action,
      typeof answer === "function" ? await answer(action) : answer,
    );
    answered.add(`${id} ${after.revision}`);
  }

  function notice({ id, state }: Action): void {
    if (state !== "pending") return;
    turn = turn
      .then(() => consider(id))
      .catch((error) => {
        // Another reviewer may have got there first.
        const late =
          error instanceof AskfirstError && ["wrong_state", "stale_revision"].includes(error.code);
        if (!late) faults.push(error);
      });
  }

  const unwatch = await core.watch(actor, ({ action }) => notice(action));
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const page = await api.list({ state: "pending", order: "oldest", cursor });
    page.items.forEach(notice);
    cursor = page.next;
  }
  return {
    seen,
    async stop() {
      unwatch();
      await turn;
      if (faults.length > 0) throw faults[0];
    },
  };
}

async function give(api: Api, action: Action, answer: Answer): Promise<Action> {
  const { id, revision, mode } = action;
  if (answer === "ignore") return action;
  if (answer === "approve")
    return api[mode === "suggest" ? "markDone" : "approve"](id, { revision });
  if (answer === "reject") return api.reject(id, { revision });
  if ("reject" in answer) return api.reject(id, { revision, reason: answer.reject });
  if ("edit" in answer) return api.edit(id, { revision, args: answer.edit });
  return api.requestChanges(id, { revision, reason: answer.requestChanges });
}
