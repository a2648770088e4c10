import type { Action, Gate } from "../../src/index.ts";
import { wrongCredits } from "./credits.ts";
import { limits, type Trace } from "./load.ts";

export interface Effect {
  id: string;
  customer: string;
  amount: number;
}

export async function storedActions(gate: Gate): Promise<Map<string, Action>> {
  const actions = new Map<string, Action>();
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const page = await gate.admin().list({ limit: 200, cursor });
    for (const action of page.items) actions.set(action.id, action);
    cursor = page.next;
  }
  return actions;
}

/** Everything that broke a guarantee, judged by the ledger and by what the clients were told. */
export async function findingsOf(
  gate: Gate,
  traces: ReadonlyMap<string, Trace>,
  effects: readonly Effect[],
): Promise<string[]> {
  const actions = await storedActions(gate);
  const log = await gate.audit.verify();
  const isCredit = ({ id }: Effect) => actions.get(id)?.tool === "credit";
  const refunds = effects.filter((effect) => !isCredit(effect));
  return [
    ...(log.ok ? [] : [log.message]),
    ...lost(traces, actions),
    ...(await repeated(gate, actions, effects)),
    ...misrecorded(actions, effects),
    ...unapproved(traces, actions, refunds),
    ...overspent(actions, refunds),
    ...wrongCredits(actions, effects.filter(isCredit)),
  ];
}

function* lost(traces: ReadonlyMap<string, Trace>, actions: ReadonlyMap<string, Action>) {
  for (const [id, { acknowledged, rejected }] of traces) {
    const action = actions.get(id);
    const voters = action?.votes.map(({ by }) => by) ?? [];
    if (!action) yield `${id} was acknowledged, and is lost`;
    else if (acknowledged.some((email) => !voters.includes(email))) yield `${id} lost a vote`;
    else if (rejected && action.state !== "rejected") yield `${id} lost its rejection`;
  }
}

async function repeated(
  gate: Gate,
  actions: ReadonlyMap<string, Action>,
  effects: readonly Effect[],
) {
  const claims: string[] = [];
  for await (const line of gate.audit.export()) {
    const { event, action } = JSON.parse(line);
    if (event === "action.running") claims.push(action);
  }
  const repeats = (items: readonly unknown[]) => {
    const seen = new Set();
    return items.filter((item) => seen.size === seen.add(item).size);
  };
  return [
    ...repeats([...actions.values()].map(({ run, args }) => `${run}-${Object(args).line}`)).map(
      (key) => `key ${key} made two actions`,
    ),
    ...repeats(claims).map((id) => `${id} was claimed twice`),
    ...repeats(effects.map(({ id }) => id)).map((id) => `${id} ran twice`),
  ];
}

function* unapproved(
  traces: ReadonlyMap<string, Trace>,
  actions: ReadonlyMap<string, Action>,
  effects: readonly Effect[],
) {
  for (const { id, amount } of effects) {
    const action = actions.get(id);
    const needed = amount > 5000 ? 2 : Number(amount > 50 || action?.decision !== "allow");
    const sent = new Set(traces.get(id)?.sent).size;
    if (Math.min(sent, action?.votes.length ?? 0) < needed) yield `${id} ran without its votes`;
  }
}

function* misrecorded(actions: ReadonlyMap<string, Action>, effects: readonly Effect[]) {
  for (const { id } of effects) {
    const action = actions.get(id);
    if (!action || !["running", "succeeded", "unknown"].includes(action.state)) {
      yield `${id} ran, but is stored as ${action?.state}`;
    }
  }
  const ran = new Set(effects.map(({ id }) => id));
  for (const { id, state } of actions.values()) {
    if (state === "succeeded" && !ran.has(id)) yield `${id} is stored as succeeded, but never ran`;
  }
}

function* overspent(actions: ReadonlyMap<string, Action>, effects: readonly Effect[]) {
  const spent = new Map<string, number>();
  for (const { id, customer, amount } of effects) {
    const budgets: [string, number][] = [[`the cap on ${customer}`, limits.capPerCustomer]];
    if (actions.get(id)?.votes.length === 0) {
      budgets.push(
        ["the allowance", limits.allowance],
        [`the allowance on ${customer}`, limits.perCustomer],
      );
    }
    for (const [name, limit] of budgets) {
      const total = (spent.get(name) ?? 0) + amount;
      spent.set(name, total);
      if (total > limit) yield `${id} overspent ${name}`;
    }
  }
}
