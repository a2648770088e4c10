import type { Core } from "../gate/core.ts";
import { operator } from "../people/actor.ts";
import type { Person } from "../people/person.ts";

/**
 * A link that signs one person in and takes them to `path`. The secret is in the fragment, which no
 * server is sent, and only a button on the page spends it, so a mail scanner cannot.
 */
export async function signInLink(
  core: Core,
  { tenant, email }: Person,
  path: string,
  lifetimeMs: number,
): Promise<string> {
  const secret = await core.issue(operator(tenant, "system"), email, "link", lifetimeMs);
  return `${core.publicUrl}/sign-in#token=${secret}&next=${path}`;
}
