import type { Policy } from "../../policy/policy.ts";
import { looserRouting } from "./asking.ts";
import type { Say } from "./wording.ts";

/** Changes to what holds for every tool: which files are secret, and what is not listed. */
export function looserDefaults(
  before: Policy,
  after: Policy,
  tenants: string[],
  say: Say,
): string[] {
  return [
    ...looserSecrets(before.secretFiles, after.secretFiles, say),
    ...looserUnlisted(before, after, tenants, say),
  ];
}

/** A later line overrules an earlier one, so only more secrets at the end are sure to tighten. */
function looserSecrets(before: readonly string[], after: readonly string[], say: Say): string[] {
  const kept = before.every((line, index) => after[index] === line);
  const freed = after.slice(before.length).some((line) => line.startsWith("!"));
  return kept && !freed ? [] : [say.secretFiles];
}

function looserUnlisted(before: Policy, after: Policy, tenants: string[], say: Say): string[] {
  const [was, now] = [before.unlisted, after.unlisted];
  if (!now) return [];
  if (!was) return [say.unlisted];
  const prompts = (policy: Policy, name: string) => policy.classes.get(name)?.localPrompt;
  const unverified = prompts(after, now.class) && !prompts(before, was.class);
  const dropped = [...before.tools.keys()].filter((name) => !after.tools.has(name));
  return [
    ...looserRouting(was, now, tenants, say).map(say.forUnlisted),
    ...(unverified ? [say.unlistedPrompt] : []),
    ...dropped.map(say.dropped),
  ];
}
