import { setTimeout as sleep } from "node:timers/promises";
import { AskfirstError, type Client, connect } from "../../src/client/index.ts";
import type { PolicyDocument } from "../../src/index.ts";
import { credit, oneRun } from "./credits.ts";

export const limits = { allowance: 1500, perCustomer: 50, capPerCustomer: 20_000 };
const daily = { currency: "USD", window: "24h" } as const;

export const policy: PolicyDocument = {
  version: 1,
  classes: { money: { approvers: "finance", reportWithin: "5s", holdFor: "2s" } },
  budgets: {
    small: { ...daily, amount: limits.allowance, per: "agent" },
    perCustomer: { ...daily, amount: limits.perCustomer, per: "target" },
    named: { ...daily, amount: 100, per: "run" },
    cap: { ...daily, amount: limits.capPerCustomer, per: "target", exceeded: "block" },
  },
  tools: {
    credit,
    refund: {
      class: "money",
      args: { customer: "string", amount: { type: "money", currency: "USD" } },
      target: "customer",
      budgets: ["cap"],
      rules: [
        { if: { amount: { max: 50 } }, then: "allow", budgets: ["small", "perCustomer"] },
        { if: { amount: { above: 5000 } }, then: "ask", quorum: 2 },
      ],
    },
  },
};

/** What the load sent and was told about one action, kept apart from the store. */
export interface Trace {
  key: string;
  call: { tool: string; args: { customer: string; amount: number }; run: string };
  allowed: boolean;
  /** People who sent an approval, and those of them whose approval was acknowledged. */
  sent: string[];
  acknowledged: string[];
  rejected: boolean;
}

export interface Cast {
  urls: readonly string[];
  agentKey: string;
  tokens: ReadonlyMap<string, string>;
}

/** Undefined if the load has stopped, or the action has moved on. */
export type Persist = <Reply>(
  key: string,
  send: (client: Client) => Promise<Reply>,
) => Promise<Reply | undefined>;

const TRANSIENT = ["unreachable", "store_unavailable", "overloaded", "rate_limited"];
const LANES = 6;

/** Proposes and votes through any server until stopped, repeating whatever gets no answer. */
export function startLoad(cast: Cast, random: () => number) {
  const traces = new Map<string, Trace>();
  const pick = <Item>(items: readonly Item[]) => items[Math.floor(random() * items.length)] as Item;
  let serial = 0;
  let runs = 0;
  let retries = 0;
  let stopped = false;

  async function persist<Reply>(
    key: string,
    send: (client: Client) => Promise<Reply>,
  ): Promise<Reply | undefined> {
    for (; !stopped; retries++, await sleep(20)) {
      try {
        return await send(connect({ url: pick(cast.urls), key, retryFor: 0 }));
      } catch (error) {
        const code = error instanceof AskfirstError ? error.code : "";
        if (code === "wrong_state" || code === "already_voted") return undefined;
        if (!TRANSIENT.includes(code)) throw error;
      }
    }
    return undefined;
  }

  async function oneAction(): Promise<void> {
    const key = `k${serial++}`;
    const customer = `c${Math.floor(serial / 100)}_${Math.floor(random() * 6)}`;
    const call = {
      tool: "refund",
      args: { customer, amount: pick([10, 30, 30, 400, 6000]) },
      run: key,
    };
    const action = await persist(cast.agentKey, (agent) => agent.propose(call, key));
    if (!action) return;
    const { id, revision, decision } = action;
    const trace: Trace = {
      key,
      call,
      allowed: decision === "allow",
      sent: [],
      acknowledged: [],
      rejected: false,
    };
    traces.set(id, trace);
    if (action.state !== "pending") return;
    // Some asks get too few votes, and must never run.
    for (const [email, token] of [...cast.tokens].filter(() => random() < 0.85)) {
      if (random() < 0.02) {
        trace.rejected = Boolean(await persist(token, (person) => person.reject(id, { revision })));
        return;
      }
      trace.sent.push(email);
      const voted = await persist(token, (person) => person.approve(id, { revision }));
      if (voted) trace.acknowledged.push(email);
      if (voted?.state !== "pending") return;
    }
  }

  const lanes = Promise.all(
    Array.from({ length: LANES + 1 }, async (_, lane) => {
      const work = lane < LANES ? oneAction : () => oneRun(cast, persist, `r${runs++}`);
      for (; !stopped; await sleep(100)) await work();
    }),
  );
  lanes.catch(() => {});
  return {
    traces,
    async stop(): Promise<{ retries: number }> {
      stopped = true;
      await lanes;
      return { retries };
    },
  };
}
