import type { Actor } from "../people/actor.ts";
import { readAgents } from "../store/inbox.ts";
import { listKeys } from "../store/lists.ts";
import { PAGE_ROWS } from "../store/page.ts";
import type { Core } from "./core.ts";

/** Whoever has a role can freeze any agent or read of it, and a freeze needs the exact name. */
export async function agents({ database }: Core, actor: Actor): Promise<string[]> {
  if (actor.roles.length === 0) return [];
  const names = new Set(await readAgents(database, actor.tenant));
  for (let cursor: string | undefined, more = true; more; more = cursor !== undefined) {
    const { items, next } = await listKeys(database, actor, { limit: PAGE_ROWS, cursor });
    for (const { name, roles, revokedAt } of items) {
      if (roles.includes("agent") && revokedAt === undefined) names.add(name);
    }
    cursor = next ?? undefined;
  }
  return [...names].sort();
}
