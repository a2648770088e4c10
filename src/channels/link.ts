import type { Core } from "../gate/core.ts";
import { operator } from "../people/actor.ts";
import type { Person } from "../people/person.ts";
import { signInLink } from "../server/console/link.ts";

/**
 * A link that signs one person in and takes them to `path`. Opening it does not spend it. There is
 * none where an identity provider decides who gets in.
 */
export async function issueLink(
  core: Core,
  { tenant, email }: Person,
  path: string,
  lifetimeMs: number,
): Promise<string | undefined> {
  if (await core.records.provider(tenant)) return undefined;
  const secret = await core.issue(operator(tenant, "system"), email, "link", lifetimeMs);
  return signInLink(core.publicUrl ?? "", secret, path);
}
