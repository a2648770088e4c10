import { implies, premiseOf } from "../../policy/compile/implies.ts";
import { route } from "../../policy/decide/routing.ts";
import type { Routing } from "../../policy/decision.ts";
import type { Tool } from "../../policy/policy.ts";
import type { Rule } from "../../policy/rule.ts";
import { usablePermit } from "../../policy/standing/offer.ts";
import { openingsOf } from "../exposure/openings.ts";
import type { Say } from "./wording.ts";

const rulesOf = (tool: Tool, verdict: Rule["verdict"]) =>
  tool.rules.filter((rule) => rule.verdict === verdict);

/** Each old block rule needs a block rule that covers it, and each ask rule either kind. */
export function looserStopping(before: Tool, after: Tool, say: Say): string[] {
  const alwaysAsks = openingsOf(after).length === 0 && !usablePermit(after);
  return before.rules.flatMap((old) => {
    if (old.verdict === "allow") return [];
    // An expression that fails blocks the call, so an ask without it does not replace it.
    const asksAsBefore = (rule: Rule) =>
      old.verdict === "ask" && old.cel?.source === rule.cel?.source;
    const covered = after.rules.some(
      (rule) =>
        (rule.verdict === "block" || (rule.verdict === "ask" && asksAsBefore(rule))) &&
        implies(premiseOf(old), rule),
    );
    if (covered || (old.verdict === "ask" && !old.cel && alwaysAsks)) return [];
    const now = after.rules.find(({ id, verdict }) => id === old.id && verdict === old.verdict);
    const fate = now ? say.itIsNow(say.condition(now)) : say.uncovered;
    const condition = old.text === "always" ? undefined : say.condition(old);
    return [`${say.stopped(old.id, old.verdict === "ask", condition)} ${fate}`];
  });
}

/**
 * Compares who must approve, for the calls that match no ask rule and for those that match each.
 * A new ask rule can loosen too, by naming other approvers or a lower quorum than the class's.
 */
export function looserRouting(
  before: Tool,
  after: Tool,
  tenants: readonly string[],
  say: Say,
): string[] {
  const [earlier, later] = [rulesOf(before, "ask"), rulesOf(after, "ask")];
  const all = [...earlier, ...later];
  // A rule's own routing combines with that of any other that matches, so pairs are tried too.
  const pairs = all
    .filter(({ routing }) => Object.keys(routing).length > 0)
    .flatMap((one) => all.map((other) => [one, other]));
  const blocking = [...rulesOf(before, "block"), ...rulesOf(after, "block")];
  const found = new Map<string, string>();
  for (const rules of [[], ...all.map((rule) => [rule]), ...pairs]) {
    const premise = premiseOf(...rules);
    if (blocking.some((rule) => implies(premise, rule))) continue;
    const matching = (list: Rule[]) => list.filter((rule) => implies(premise, rule));
    const when = [...new Set(rules.map(say.condition))].join(say.and);
    for (const tenant of tenants) {
      const was = route(before, tenant, matching(earlier), []);
      for (const loss of lossesFrom(was, route(after, tenant, matching(later), []), say)) {
        const where = [tenant && say.forTenant(tenant), when && say.when(when)].join("");
        if (!found.has(loss)) found.set(loss, `${loss}${where}.`);
      }
    }
  }
  return [...found.values()];
}

function lossesFrom(was: Routing, now: Routing, say: Say): string[] {
  // With nobody to ask, no routing applied.
  if (was.seats.length === 0) return [];
  const losses: string[] = [];
  const seats = ({ seats }: Routing, role: string) => seats.filter((s) => s.role === role);
  const roles = [...new Set(was.seats.map(({ role }) => role))];
  if (roles.some((role) => seats(now, role).length < seats(was, role).length)) {
    losses.push(say.approvers(seatsText(was, say), seatsText(now, say)));
  }
  const [backup, earlier] = [backupOf(now), backupOf(was)];
  const named = (routing: Routing, role: string) => seats(routing, role).filter((s) => s.named);
  const unnamed = roles.some((role) => named(now, role).length < named(was, role).length);
  if (backup && (backup.to !== earlier?.to || backup.after < earlier.after || unnamed)) {
    losses.push(say.backup(backup.to, say.duration(backup.after)));
  }
  for (const key of ["timeout", "claimWithin", "reportWithin", "holdFor"] as const) {
    if (key === "holdFor" ? now[key] >= was[key] : now[key] <= was[key]) continue;
    losses.push(say.time(key, say.duration(was[key]), say.duration(now[key])));
  }
  if (was.passkey && !now.passkey) losses.push(say.passkey);
  if (was.mode === "suggest" && now.mode !== "suggest") {
    losses.push(say.byHand);
  }
  return losses;
}

function backupOf({ seats, escalate }: Routing): Routing["escalate"] {
  return seats.some(({ named }) => !named) ? escalate : undefined;
}

function seatsText({ seats }: Routing, say: Say): string {
  const roles = [...new Set(seats.map(({ role }) => role))];
  const each = roles.map((role) => say.seats(seats.filter((s) => s.role === role).length, role));
  return each.join(say.and) || say.nobody;
}
