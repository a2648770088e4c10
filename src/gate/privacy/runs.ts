import { isOpen } from "../../actions/state.ts";
import { readAction } from "../../store/actions.ts";
import { readEntries } from "../../store/audit-log.ts";
import type { Core } from "../core.ts";
import type { Wiped } from "./freezes.ts";

/**
 * The proposals of actions that stay, in a run whose name holds the subject's. An open action needs
 * its run, by which Stop and the budgets find it, so that one is left as a mention.
 */
export async function findNamedRuns(
  core: Core,
  tenant: string,
  erasing: ReadonlySet<string>,
  mentioned: (value: unknown) => boolean,
): Promise<Wiped[]> {
  const { database } = core;
  const found: Wiped[] = [];
  for await (const { seq, event, action: id, payload } of readEntries(database, tenant)) {
    if (id === null || erasing.has(id) || !event.startsWith("action.")) continue;
    if (!payload?.includes('"run"') || !mentioned([JSON.parse(payload).run])) continue;
    const action = await readAction(database, tenant, id);
    if (action && !isOpen(action.state)) found.push({ seq, action: id });
  }
  return found;
}
