import type { Core } from "../../gate/core.ts";
import { DEFAULT_TENANT, operator } from "../../people/actor.ts";
import { readPeople } from "../../store/directory.ts";
import { consoleWasOpened } from "../../store/inbox.ts";
import { LINK_LIFETIME_MS, signInLink } from "./link.ts";

/** What a starting server says about the console. Only the very first start prints a secret. */
export async function consoleGreeting(core: Core): Promise<string[]> {
  const url = core.publicUrl ?? "";
  const exposed = /^http:\/\/(?!(?:127\.0\.0\.1|localhost|\[::1\])(?:[:/]|$))/.test(url);
  const lines = exposed
    ? ["warning: ASKFIRST_PUBLIC_URL is not https, so sign-ins travel unencrypted."]
    : [];
  if (await consoleWasOpened(core.database, DEFAULT_TENANT)) return lines;
  const admins = (await readPeople(core.database, DEFAULT_TENANT)).filter(({ roles }) =>
    roles.includes("admin"),
  );
  // Ids start with the time at which they were made.
  const [first] = admins.sort((a, b) => (a.id < b.id ? -1 : 1));
  if (!first) {
    return [
      ...lines,
      'To enter the console, run "askfirst people add EMAIL --roles admin", then "askfirst people link EMAIL".',
    ];
  }
  const secret = await core.issue(
    operator(DEFAULT_TENANT, "cli"),
    first.email,
    "link",
    LINK_LIFETIME_MS,
  );
  return [
    ...lines,
    `Sign in to the console as ${first.email}, once, within 24 hours:`,
    signInLink(url, secret),
  ];
}
