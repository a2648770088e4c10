import { emptySeats } from "../actions/seats.ts";
import type { Core } from "../gate/core.ts";
import { quote } from "../json/quote.ts";
import { DEFAULT_TENANT } from "../people/actor.ts";
import type { Person } from "../people/person.ts";
import { route } from "../policy/decide/routing.ts";
import type { Routing } from "../policy/decision.ts";
import type { Policy } from "../policy/policy.ts";

/** A role with fewer people present than some ask would need. */
export interface Shortfall {
  tenant: string;
  role: string;
  needed: number;
  present: number;
}

export function wordShortfall({ tenant, role, needed, present }: Shortfall): string {
  const where = tenant === DEFAULT_TENANT ? "" : ` in tenant ${quote(tenant)}`;
  const people = `${needed} ${needed === 1 ? "person" : "people"}`;
  return `The role ${quote(role)}${where} cannot reach its quorum: it needs ${people} and has ${present} present.`;
}

/** Each tool's routing by itself, under each ask rule, and under all of those at once. */
function routingsOf(policy: Policy, tenant: string): Routing[] {
  const tools = [...policy.tools.values()].filter(({ decision }) => decision !== "block");
  return tools.flatMap((tool) => {
    const asks = tool.rules.filter(({ verdict }) => verdict === "ask");
    const matches = [[], ...asks.map((rule) => [rule]), asks];
    return matches.map((matched) => route(tool, tenant, matched, []));
  });
}

export function shortfallsOf(
  policy: Policy,
  tenant: string,
  people: readonly Person[],
): Shortfall[] {
  const roles = people.filter(({ away }) => !away).map((person) => person.roles);
  const worst = new Map<string, Shortfall>();
  const add = (role: string, needed: number, present: number) => {
    if (needed <= present || needed <= (worst.get(role)?.needed ?? 0)) return;
    worst.set(role, { tenant, role, needed, present });
  };
  for (const routing of routingsOf(policy, tenant)) {
    const empty = emptySeats({ routing }, roles);
    for (const { role } of empty) {
      const count = (seats: Routing["seats"]) => seats.filter((seat) => seat.role === role).length;
      add(role, count(routing.seats), count(routing.seats) - count(empty));
    }
    const backup = routing.escalate?.to;
    if (backup !== undefined && !roles.some((held) => held.includes(backup))) add(backup, 1, 0);
  }
  return [...worst.values()].sort((a, b) => a.role.localeCompare(b.role));
}

/** Follows every tenant's staffing, and looks again only at those whose log has grown. */
export class Staffing {
  readonly #core: Core;
  readonly #seen = new Map<string, { version: string; shortfalls: readonly string[] }>();

  constructor(core: Core) {
    this.#core = core;
  }

  /** The shortfalls that have arisen since the last call. */
  async news(): Promise<Shortfall[]> {
    const { records } = this.#core;
    const policy = await this.#core.policy();
    const heads = new Map((await records.heads()).map(({ tenant, seq }) => [tenant, seq]));
    const news: Shortfall[] = [];
    for (const tenant of new Set([...heads.keys(), ...policy.tenants.keys()])) {
      const version = `${policy.hash} ${heads.get(tenant)}`;
      const before = this.#seen.get(tenant);
      if (before?.version === version) continue;
      const found = shortfallsOf(policy, tenant, await records.people(tenant));
      news.push(...found.filter((each) => !before?.shortfalls.includes(wordShortfall(each))));
      this.#seen.set(tenant, { version, shortfalls: found.map(wordShortfall) });
    }
    return news;
  }
}
