import { locales } from "../locale.ts";
import { defaultReader, type RoutingSettings, type Tenant } from "../policy.ts";
import { type AppealSettings, readAppeals } from "../read/appeals.ts";
import type { Entry } from "../read/entry.ts";
import { readRetention } from "../read/retention.ts";
import { readRole } from "../read/role.ts";
import { suggest } from "../read/suggest.ts";

export const routingKeys = [
  "approvers",
  "quorum",
  "passkey",
  "timeout",
  "claimWithin",
  "reportWithin",
  "holdFor",
  "escalate",
  "mode",
] as const;

/** Holds only the keys that are set, so that spreading one over another overrides. */
export function readRouting(entry: Entry): RoutingSettings {
  const settings: RoutingSettings = {
    approvers: readRole(entry.get("approvers")),
    quorum: entry.get("quorum").integer(1, 100),
    passkey: entry.get("passkey").boolean(),
    timeout: entry.get("timeout").duration(),
    claimWithin: entry.get("claimWithin").duration(),
    reportWithin: entry.get("reportWithin").duration(),
    holdFor: entry.get("holdFor").duration(),
    escalate: readEscalation(entry.get("escalate")),
    mode: entry.get("mode").oneOf(["approve", "suggest", "copilot"]),
  };
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
}

function readEscalation(entry: Entry): RoutingSettings["escalate"] {
  if (!entry.given || !entry.only(["after", "to"])) return undefined;
  if (!entry.get("after").given || !entry.get("to").given) {
    return entry.failKey('"escalate" needs "after" and "to".', "Write { after: 1h, to: ROLE }.");
  }
  return { after: entry.get("after").duration() ?? 0, to: readRole(entry.get("to")) ?? "" };
}

export function compileTenant(
  entry: Entry,
  classes: string[],
  tools: string[],
  appeals: AppealSettings | undefined,
): Tenant {
  entry.only(["locale", "timeZone", "retention", "appeals", "classes", "tools"]);
  return {
    reader: {
      locale: entry.get("locale").oneOf(locales) ?? defaultReader.locale,
      timeZone: readTimeZone(entry.get("timeZone")) ?? defaultReader.timeZone,
    },
    retention: readRetention(entry.get("retention")),
    appeals: readAppeals(entry.get("appeals"), appeals),
    classes: readOverrides(entry.get("classes"), "class", classes),
    tools: readOverrides(entry.get("tools"), "tool", tools),
  };
}

function readOverrides(entry: Entry, noun: string, known: string[]) {
  const overrides = new Map<string, RoutingSettings>();
  for (const [name, override] of entry.entries()) {
    if (!known.includes(name))
      override.failKey(`There is no ${noun} "${name}".`, suggest(name, known));
    override.only(routingKeys);
    overrides.set(name, readRouting(override));
  }
  return overrides;
}

function readTimeZone(entry: Entry): string | undefined {
  const timeZone = entry.text();
  if (timeZone === undefined) return undefined;
  try {
    return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  } catch {
    return entry.fail(`Unknown time zone "${timeZone}".`, "Use a name such as America/Sao_Paulo.");
  }
}
