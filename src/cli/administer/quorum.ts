import { shortfallsOf, wordShortfall } from "../../channels/staffing.ts";
import { loadPolicy } from "../../files/load-policy.ts";
import type { Api } from "../../operations/api.ts";
import { note } from "../output.ts";

/** Makes a change to the directory, and warns of each role that it leaves with too few people. */
export async function mindingQuorums<Result>(
  api: Api,
  policyFile: string,
  change: () => Promise<Result>,
): Promise<Result> {
  const policy = await loadPolicy(policyFile).catch(() => undefined);
  if (!policy) return change();
  const { tenant } = await api.whoami();
  const shortfalls = async () => shortfallsOf(policy, tenant, await api.people());
  const before = await shortfalls().catch(() => []);
  const result = await change();
  // An admin who has just removed themselves can no longer read the directory.
  for (const now of await shortfalls().catch(() => [])) {
    const wasAsShort = before.some(
      ({ role, present }) => role === now.role && present <= now.present,
    );
    if (!wasAsShort) note(`warning: ${wordShortfall(now)}`);
  }
  return result;
}
