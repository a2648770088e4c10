import { amended } from "../actions/copy.ts";
import type { ActionRecord } from "../actions/record.ts";
import { hasSecrets } from "../actions/secrets.ts";
import { isSealOf } from "../audit/seal.ts";
import { system } from "../people/actor.ts";
import { LATEST_SEAL } from "../store/agreement.ts";
import { readTenants } from "../store/audit-log.ts";
import type { Row } from "../store/database.ts";
import { rewriteActions } from "../store/erasure.ts";
import { walk } from "../store/page.ts";
import { TO_BE_SEALED } from "../store/sealing.ts";
import { readSetting } from "../store/settings.ts";
import type { Core } from "./core.ts";

const ACTIONS_PER_COMMIT = 100;

/**
 * Seals or drops the secrets that a store of version 5 or older holds in plain text, and then
 * rewrites its files. If it is cut short, the next run finishes.
 */
export async function sealStoredSecrets(core: Core): Promise<void> {
  const { database, policies } = core;
  if (!(await readSetting(database, "unsealed"))) return;
  const withSecrets = new Map<string, Set<string>>();
  for (const row of await database.all<{ hash: string }>("SELECT hash FROM policies")) {
    for (const [name, tool] of (await policies.read(row.hash)).tools) {
      if (hasSecrets(tool)) withSecrets.set(name, new Set(withSecrets.get(name)).add(row.hash));
    }
  }
  for (const tenant of await readTenants(database)) {
    for (const [tool, hashes] of withSecrets) await sealCalls(core, tenant, tool, hashes);
  }
  if (withSecrets.size > 0) await rewriteActions(database);
  await database.all("DELETE FROM settings WHERE name = 'unsealed'");
}

async function sealCalls(core: Core, tenant: string, tool: string, policies: Set<string>) {
  const rows = walk(core.database, (last: Row | undefined) => ({
    columns: `seq, ${LATEST_SEAL}`,
    from: "FROM actions WHERE tenant = ? AND tool = ? AND seq > ? ORDER BY seq",
    params: [tenant, tool, last?.seq ?? 0],
  }));
  const page: string[] = [];
  const flush = () => Promise.all(page.splice(0).map((id) => sealOne(core, tenant, id)));
  for await (const { body, seal } of rows) {
    // Writing an altered row would make the log vouch for the alteration.
    if (!isSealOf(String(body), seal)) continue;
    const action: ActionRecord = JSON.parse(String(body));
    if (!policies.has(action.policy) || !isPlain(action)) continue;
    if (page.push(action.id) === ACTIONS_PER_COMMIT) await flush();
  }
  await flush();
}

function isPlain({ sealed, erasedAt }: ActionRecord): boolean {
  return sealed === undefined && erasedAt === undefined;
}

function sealOne(core: Core, tenant: string, id: string): Promise<void> {
  return core.write({
    actor: system(tenant),
    name: "seal",
    action: id,
    run({ draft, actor, newSalt }) {
      const action = draft.action(id);
      if (!action || !isPlain(action)) return;
      // With the old salt gone, the seals in the log cannot confirm a guess at a secret.
      draft.putAction(amended(action, { sealed: TO_BE_SEALED, salt: newSalt() }), {
        event: "action.updated",
        actor,
        action: id,
        details: { revision: action.revision, command: "seal" },
      });
    },
  });
}
