import type { Policy } from "../policy.ts";
import type { Entry } from "./entry.ts";

/** How long after a proposal each part of an action is kept, in milliseconds. For ever if absent. */
export interface Retention {
  results?: number | undefined;
  contents?: number | undefined;
}

/** Erasing cannot be undone, so `30m` written for thirty months must not pass. */
const SHORTEST = 86_400_000;

export function readRetention(entry: Entry): Retention {
  entry.only(["results", "contents"]);
  const period = (key: string) => {
    const ms = entry.get(key).duration();
    if (ms === undefined || ms >= SHORTEST) return ms;
    return entry
      .get(key)
      .fail("A retention period must be a day or more.", "Write it in days, as in 90d.");
  };
  return { results: period("results"), contents: period("contents") };
}

export function retentionOf(policy: Policy, tenant: string): Retention {
  const own = policy.tenants.get(tenant)?.retention;
  const { results, contents } = policy.retention;
  return { results: own?.results ?? results, contents: own?.contents ?? contents };
}
