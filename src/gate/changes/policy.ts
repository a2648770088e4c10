import type { ChangeKind } from "../../actions/changes/kind.ts";
import { endOutdated } from "../../actions/changes/settle.ts";
import type { Context } from "../../actions/context.ts";
import { endLapsed } from "../../actions/standing/end.ts";
import type { JsonObject } from "../../json/value.ts";
import { system } from "../../people/actor.ts";
import { StoreDraft } from "../../store/draft.ts";
import { policiesTable } from "../../store/policies.ts";
import type { Settings } from "../../store/settings.ts";

/** File systems date by a coarser clock, so an edit made just after a moment may seem to precede it. */
const FILE_TIMES_LAG_MS = 20;

export interface Activation {
  setting: Settings["policy"];
  document: JsonObject;
  why?: string | undefined;
  how: "apply" | "rollback" | "start";
}

/** The active policy is the whole store's, which is more than a command's own draft shows. */
export function storeOf({ draft }: Context): StoreDraft {
  if (draft instanceof StoreDraft) return draft;
  throw new Error("A policy can be activated only in a store.");
}

/** A file that was last edited before a policy was applied is older, whenever that was written. */
function datedNow(setting: Settings["policy"]): Settings["policy"] {
  const { source } = setting;
  const editedAt = Math.max(source?.editedAt ?? 0, Date.now() - FILE_TIMES_LAG_MS);
  return { ...setting, source: source && { ...source, editedAt } };
}

export const policyKind: ChangeKind<Activation, void> = {
  name: "policy",
  basis: (context) => storeOf(context).setting("policy")?.hash,
  apply(context, { setting, document, why, how }, warrant) {
    const [draft, { actor }] = [storeOf(context), context];
    const { hash } = setting;
    const previous = draft.setting("policy")?.hash;
    // With the document in the log, an auditor needs nothing else to read a decision's rule.
    const details = { policy: hash, previous, document: previous === hash ? undefined : document };
    context.learnPolicy(hash, document);
    draft.putRow(policiesTable, { hash, document: JSON.stringify(document) });
    // Names and a person's words go in the next entry, so that this one can always be exported.
    const by = actor.kind === "person" ? system(actor.tenant) : actor;
    const next = how === "start" ? setting : datedNow(setting);
    draft.putSetting("policy", next, { event: "policy.activated", actor: by, details });
    const runBy = actor.kind === "key" ? actor.runBy : undefined;
    if (by !== actor || runBy || why !== undefined || how === "rollback" || warrant) {
      const more = { policy: hash, why, how, runBy, ...warrant };
      draft.note({ event: "policy.attributed", actor, details: more });
    }
    endLapsed(context);
    endOutdated(context);
  },
};
