import type { Policy } from "../../policy/policy.ts";
import { looserRouting } from "./asking.ts";

/** Changes to what holds for every tool: which files are secret, and what is not listed. */
export function looserDefaults(before: Policy, after: Policy, tenants: string[]): string[] {
  return [
    ...looserSecrets(before.secretFiles, after.secretFiles),
    ...looserUnlisted(before, after, tenants),
  ];
}

/** A later line overrules an earlier one, so only more secrets at the end are sure to tighten. */
function looserSecrets(before: readonly string[], after: readonly string[]): string[] {
  const kept = before.every((line, index) => after[index] === line);
  const freed = after.slice(before.length).some((line) => line.startsWith("!"));
  return kept && !freed ? [] : ['"secretFiles" changed, so fewer files may count as secret.'];
}

function looserUnlisted(before: Policy, after: Policy, tenants: string[]): string[] {
  const [was, now] = [before.unlisted, after.unlisted];
  if (!now) return [];
  if (!was) return ["A tool or an argument that is not listed was blocked, and now asks."];
  const prompts = (policy: Policy, name: string) => policy.classes.get(name)?.localPrompt;
  const unverified = prompts(after, now.class) && !prompts(before, was.class);
  const dropped = [...before.tools.keys()].filter((name) => !after.tools.has(name));
  return [
    ...looserRouting(was, now, tenants).map((loss) => `For a tool that is not listed: ${loss}`),
    ...(unverified ? ["A tool that is not listed can be answered with nobody verified."] : []),
    ...dropped.map((name) => `${name} is no longer listed, so it asks without its own rules.`),
  ];
}
