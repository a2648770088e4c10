import type { Tool } from "../../policy/policy.ts";
import { usablePermit } from "../../policy/standing/offer.ts";
import type { Permit } from "../../policy/standing/permit.ts";
import type { Say } from "./wording.ts";

export function permitText(
  { calls, amount, currency, until }: Permit,
  tool: Tool,
  say: Say,
): string {
  const own = tool.amount[0]?.field.currency;
  const fixed = typeof own === "string" ? own : undefined;
  const money =
    tool.amount.length > 0 ? `${say.and}${amount} ${currency ?? fixed ?? say.ownCurrency}` : "";
  return say.permit(say.calls(calls) + money, say.duration(until));
}

export function looserStanding(before: Tool, after: Tool, say: Say): string[] {
  const [was, now] = [usablePermit(before), usablePermit(after)];
  if (!now) return [];
  if (!was) return [say.canStand(permitText(now, after, say))];
  const moreMoney =
    after.amount.length > 0 && ((now.amount ?? 0) > (was.amount ?? 0) || !covers(was, now, after));
  if (!moreMoney && now.calls <= was.calls && now.until <= was.until) return [];
  return [say.standsFor(permitText(was, before, say), permitText(now, after, say))];
}

/** Whether the earlier permit was good in every currency that the later one is. */
function covers(was: Permit, now: Permit, { amount }: Tool): boolean {
  if (was.currency === undefined || was.currency === now.currency) return true;
  return amount.every(({ field }) => field.currency === was.currency);
}
