import type { Locale } from "../policy/locale.ts";
import { unenforcedBy } from "../policy/observe/scope.ts";
import type { Policy } from "../policy/policy.ts";
import { words } from "../words/index.ts";
import { visible } from "./visible.ts";

const MOST_NAMED = 20;

/** Says what the policy only observes. Undefined if it enforces everything. */
export function wordUnenforced(policy: Policy, locale: Locale = "en"): string | undefined {
  const unenforced = unenforcedBy(policy);
  if (!unenforced) return undefined;
  const say = words[locale].observe;
  const { tools, undeclared, all } = unenforced;
  const parts = tools.slice(0, MOST_NAMED).map((name) => visible(name));
  if (tools.length > MOST_NAMED) parts.push(say.more(tools.length - MOST_NAMED));
  if (undeclared) parts.push(say.undeclared);
  return say.unenforced(all ? say.everything : new Intl.ListFormat(locale).format(parts));
}
