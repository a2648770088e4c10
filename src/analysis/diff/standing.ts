import { formatDuration } from "../../messages/format.ts";
import type { Tool } from "../../policy/policy.ts";
import { usablePermit } from "../../policy/standing/offer.ts";
import type { Permit } from "../../policy/standing/permit.ts";

export function permitText({ calls, amount, currency, until }: Permit, tool: Tool): string {
  const own = tool.amount[0]?.field.currency;
  const fixed = typeof own === "string" ? own : undefined;
  const money =
    tool.amount.length > 0 ? ` and ${amount} ${currency ?? fixed ?? "of the call's currency"}` : "";
  return `${calls} ${calls === 1 ? "call" : "calls"}${money} in ${formatDuration(until, "en")}`;
}

export function looserStanding(before: Tool, after: Tool): string[] {
  const [was, now] = [usablePermit(before), usablePermit(after)];
  if (!now) return [];
  if (!was) return [`An approval can now stand for ${permitText(now, after)}.`];
  const moreMoney =
    after.amount.length > 0 && ((now.amount ?? 0) > (was.amount ?? 0) || !covers(was, now, after));
  if (!moreMoney && now.calls <= was.calls && now.until <= was.until) return [];
  const [from, to] = [permitText(was, before), permitText(now, after)];
  return [`An approval could stand for ${from}, and now for ${to}.`];
}

/** Whether the earlier permit was good in every currency that the later one is. */
function covers(was: Permit, now: Permit, { amount }: Tool): boolean {
  if (was.currency === undefined || was.currency === now.currency) return true;
  return amount.every(({ field }) => field.currency === was.currency);
}
