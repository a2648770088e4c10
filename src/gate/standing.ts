import { canSee } from "../actions/access.ts";
import type { Action } from "../actions/action.ts";
import type { ActionRecord } from "../actions/record.ts";
import type { Coverable } from "../actions/standing/cover.ts";
import { endLapsed, revokeStanding } from "../actions/standing/end.ts";
import { countersOf, type StandingApproval } from "../actions/standing/record.ts";
import { readerFor } from "../messages/reader.ts";
import { wordLikeness } from "../messages/standing.ts";
import { isoTime } from "../messages/view.ts";
import type { StandingOffer, StandingView } from "../operations/api.ts";
import { type Channel, operator } from "../people/actor.ts";
import { toMajor } from "../policy/money.ts";
import { readAction } from "../store/actions.ts";
import { readUse } from "../store/budget-use.ts";
import { readClock, windowOf } from "../store/clock.ts";
import { readStanding, tenantsWithStanding } from "../store/standing.ts";
import type { Call, Handlers } from "./call.ts";
import type { Core } from "./core.ts";

export async function offerView(
  { core, actor }: Pick<Call, "core" | "actor">,
  view: Action,
  { patterns, until, calls, amount }: Coverable,
): Promise<StandingOffer> {
  const { locale } = readerFor(actor, await core.policy());
  return {
    covers: wordLikeness(view, patterns, locale),
    for: view.run === undefined ? ["agent"] : ["run", "agent"],
    until: until / 1000,
    calls,
    amount: amount && Number(toMajor(amount)),
    currency: amount?.currency,
  };
}

async function viewOf(
  call: Call,
  approval: StandingApproval,
  source: ActionRecord,
): Promise<StandingView> {
  const { core, actor } = call;
  const { id, agent, tool, by, calls, amount, patterns } = approval;
  const clock = await readClock(core.database, actor.tenant);
  const used = ({ counter, window }: { counter: string; window: number }) =>
    readUse(core.database, counter, windowOf(clock, core.now(), window));
  const counters = countersOf(approval);
  const action = await call.view(source);
  return {
    ...{ id, agent, tool, by: by.email, action, calls, amount },
    for: approval.run === undefined ? "agent" : "run",
    covers: wordLikeness(action, patterns, readerFor(actor, await core.policy()).locale),
    used: {
      calls: await used(counters.calls),
      amount: amount && { ...amount, minor: await used(counters.amount) },
    },
    createdAt: isoTime(approval.createdAt),
    expiresAt: isoTime(approval.expiresAt),
  };
}

/** The policy is every tenant's, so each has its own command. A use checks the policy anyway. */
export async function endUnpermitted(core: Core, channel: Channel): Promise<void> {
  for (const tenant of await tenantsWithStanding(core.database)) {
    await core.write({ actor: operator(tenant, channel), name: "apply-policy", run: endLapsed });
  }
}

/** Each item holds an action, which may be large. */
const PAGE_CHARACTERS = 8_000_000;

export const standingHandlers = {
  async standing(call) {
    const { core, actor } = call;
    const { limit, cursor } = call.input();
    const items: StandingView[] = [];
    let characters = 0;
    for (const approval of await readStanding(core.database, actor.tenant, core.now())) {
      if (cursor !== undefined && approval.id >= cursor) continue;
      const source = await readAction(core.database, actor.tenant, approval.action);
      if (!source || !canSee(actor, source)) continue;
      if (items.length === limit || characters > PAGE_CHARACTERS) {
        return { items, next: items.at(-1)?.id ?? null };
      }
      items.push(await viewOf(call, approval, source));
      characters += JSON.stringify(source.args).length;
    }
    return { items, next: null };
  },

  revokeStanding: (call) => call.commandOn(revokeStanding),
} satisfies Partial<Handlers>;
