import { type Channel, DEFAULT_TENANT, operator } from "../people/actor.ts";
import type { Policy } from "../policy/policy.ts";
import { policiesTable } from "../store/policies.ts";
import { readSetting } from "../store/settings.ts";
import type { Engine } from "./engine.ts";

/** Makes this the policy that every process on the store follows, from their next command on. */
export async function activate(engine: Engine, policy: Policy, channel: Channel): Promise<void> {
  const { hash, files, document } = policy;
  engine.environment.policies.remember(policy);
  await engine.write({
    actor: operator(DEFAULT_TENANT, channel),
    name: "apply-policy",
    run({ draft, actor }) {
      const previous = draft.setting("policy")?.hash;
      // With the document in the log, an auditor needs nothing else to read a decision's rule.
      const details = {
        policy: hash,
        previous,
        document: previous === hash ? undefined : document,
      };
      draft.putRow(policiesTable, { hash, document: JSON.stringify(document) });
      draft.putSetting("policy", { hash, files }, { event: "policy.activated", actor, details });
    },
  });
}

/** A start that changes nothing writes nothing, so that short-lived processes stay quick. */
export async function activateIfNew(
  engine: Engine,
  policy: Policy,
  channel: Channel,
): Promise<void> {
  const { database, policies } = engine.environment;
  const active = await readSetting(database, "policy");
  policies.remember(policy);
  const same =
    active?.hash === policy.hash && policy.files.every((file) => active.files.includes(file));
  if (!same) await activate(engine, policy, channel);
}
