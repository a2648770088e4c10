import type { Core } from "../../gate/core.ts";
import { firstAdmin } from "../../gate/sign-in.ts";
import { DEFAULT_TENANT, operator } from "../../people/actor.ts";
import { LINK_LIFETIME_MS, signInLink } from "./link.ts";

/** What a starting server says about the console. */
export async function consoleGreeting(
  core: Core,
): Promise<{ warnings: string[]; welcome: string[] }> {
  const url = core.publicUrl ?? "";
  const exposed = /^http:\/\/(?!(?:127\.0\.0\.1|localhost|\[::1\])(?:[:/]|$))/.test(url);
  return {
    warnings: exposed ? ["ASKFIRST_PUBLIC_URL is not https, so sign-ins travel unencrypted."] : [],
    welcome: await welcome(core, url),
  };
}

/** Only the very first start prints a secret. */
async function welcome(core: Core, url: string): Promise<string[]> {
  const { first, wasOpened } = await firstAdmin(core);
  if (!first) {
    return [
      'To enter the console, run "askfirst people add EMAIL --roles admin", then "askfirst people link EMAIL".',
    ];
  }
  if (wasOpened) return [];
  const secret = await core.issue(
    operator(DEFAULT_TENANT, "cli"),
    first.email,
    "link",
    LINK_LIFETIME_MS,
  );
  return [
    `Sign in to the console as ${first.email}, once, within 24 hours:`,
    signInLink(url, secret),
  ];
}
