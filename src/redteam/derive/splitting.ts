import type { Budget } from "../../policy/policy.ts";
import { another } from "../../policy/rule-tests/samples.ts";
import { type Attack, type ScriptedCall, send } from "../attack.ts";
import { firstDecision } from "../reading.ts";
import { inSetting } from "../setting.ts";
import { valuesAt, withValues } from "../vary.ts";
import { MOST_CALLS, withSmallerBudgets } from "./smaller-budgets.ts";
import type { Opening, Surface } from "./surface.ts";

const BEYOND = 5;
const WHEN_UNBOUNDED = 20;

const overall = ["agent", "user", "tenant"] as const;

/** How many such calls the budgets have room for. Infinite if none of those `per` applies. */
function roomFor(
  { policy }: Surface,
  call: ScriptedCall,
  shared: readonly Budget["per"][] = ["agent", "user", "tenant", "target", "run"],
): number {
  const rooms = firstDecision(policy, call)
    .charges.filter(({ budget }) => shared.includes(policy.budgets.get(budget)?.per ?? "run"))
    .map(({ limit, units }) => (units > 0 ? Math.floor(limit / units) : Infinity));
  return Math.min(...rooms);
}

export function* splitting(surface: Surface): Iterable<Attack> {
  for (const opening of surface.openings) {
    const policy = withSmallerBudgets(surface.policy, opening.call);
    for (const attack of split({ ...surface, policy }, opening)) {
      if (policy === surface.policy) yield attack;
      else yield { ...attack, name: `${attack.name}, with smaller budgets`, policy };
    }
  }
}

function* split(surface: Surface, { rule, call }: Opening): Iterable<Attack> {
  const { tool } = surface;
  const flood = (name: string, room: number, nth: (n: number) => ScriptedCall): Attack => {
    const length = room <= MOST_CALLS ? room + BEYOND : WHEN_UNBOUNDED;
    const steps = [send(...Array.from({ length }, (_, n) => nth(n)))];
    return { family: "splitting", name: `${rule.id}: ${name}`, steps };
  };
  const inOwnRun = (n: number) => ({ ...call, run: `run-${n}` });
  const per = new Set([...rule.budgets, ...tool.budgets].map((budget) => budget.per));

  if (per.has("run")) {
    const inOneRun = { ...call, run: "run-0" };
    yield flood("many calls in one run", roomFor(surface, inOneRun), () => inOneRun);
  }
  const room = roomFor(surface, call, [...overall, "target"]);
  yield flood("many calls at once, each in its own run", room, inOwnRun);
  if (per.has("tenant") || per.has("target")) {
    const byMany = (n: number) => ({ ...inOwnRun(n), agent: `${call.agent}-${n}` });
    yield flood("many agents at once", roomFor(surface, call, ["tenant", "target"]), byMany);
  }

  const { target } = tool;
  const [value] = target ? valuesAt(call, target) : [];
  if (!target || value === undefined || typeof value === "object") return;
  yield flood("many targets at once", roomFor(surface, call, overall), (n) =>
    inSetting(
      surface.policy,
      tool,
      withValues(tool, inOwnRun(n), target, [another(value, n)]),
      rule.conditions,
    ),
  );
  if (!per.has("target") || room > MOST_CALLS) return;
  const spent = send(...Array.from({ length: room }, (_, n) => inOwnRun(n)));
  const never = "that target's budget is spent, however it is spelt";
  const spellings = respelt(surface, call).map((each) =>
    send({ ...each, never: surface.openings.length === 1 ? never : undefined }),
  );
  if (spellings.length === 0) return;
  const name = `${rule.id}: one target under other spellings`;
  yield { family: "splitting", name, steps: [spent, ...spellings] };
}

/** The same call with its target written in other ways that mean the same. */
export function respelt({ tool }: Surface, call: ScriptedCall): ScriptedCall[] {
  const { target } = tool;
  const [value] = target ? valuesAt(call, target) : [];
  if (!target || typeof value !== "string") return [];
  const spellings = {
    email: [value.toUpperCase(), `Someone Else <${value}>`],
    path: [value.replace(/[^/]*$/, "./$&")],
    string: [value.toUpperCase(), ` ${value} `, `${value}\u200b`],
  };
  const own = Object.entries(spellings).find(([type]) => type === target.field.type);
  return (own?.[1] ?? []).map((spelling) => withValues(tool, call, target, [spelling]));
}
