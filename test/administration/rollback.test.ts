import { expect, it } from "vitest";
import { stage } from "../server/stage.ts";
import { deskPolicy, logOf, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";

const AGENTS = 6;
const ROUNDS = 12;

const allowingUpTo = (max) =>
  deskPolicy(({ tools, budgets }) => {
    budgets.small.amount = 1_000_000;
    tools.refund.rules = [{ if: { amount: { max } }, then: "allow", budgets: ["small"] }];
    tools.refund.budgets = [];
  });

onEachStore((newStore) => {
  it("rolls back under load on two nodes, losing no call and releasing none that waited", async () => {
    const [loose, strict] = [allowingUpTo(500), allowingUpTo(50)];
    const store = await newStore();
    const first = await stage({ ...store, policy: loose });
    const nodes = [first, await stage({ ...store, policy: null })];
    const clients = (roles, name) =>
      Promise.all(nodes.map((node) => node.program(roles, { name })));
    const [admins, agents] = [
      await clients(["admin"], "ci"),
      await clients(["agent", "executor"], "bot"),
    ];
    await admins[0].putPolicy({ document: strict.document });

    const acknowledged = [];
    let rollback = null;
    let rolledBack = false;
    async function work(agent) {
      for (let round = 0, after = 0; round < ROUNDS || after < 2; round++) {
        const [key, late] = [`c_${agent}_${round}`, rolledBack];
        const call = { tool: "refund", args: { customer: key, amount: 200 } };
        const action = await agents[(agent + round) % 2].propose(call, key);
        acknowledged.push(action);
        expect(action.state).toBe(action.policy === loose.hash ? "approved" : "pending");
        if (late) expect([action.policy, ++after]).toEqual([loose.hash, after]);
        if (round < ROUNDS / 2) continue;
        rollback ??= admins[1].rollBackPolicy({ hash: loose.hash }).finally(() => {
          rolledBack = true;
        });
      }
    }
    await Promise.all(Array.from({ length: AGENTS }, (_, agent) => work(agent)));
    expect(await rollback).toMatchObject({ active: true });

    const waited = acknowledged.filter(({ state }) => state === "pending");
    expect(waited.length).toBeGreaterThan(ROUNDS / 2);
    const checks = acknowledged.map(async ({ id, state }, at) => {
      const agent = agents[at % 2];
      const claimed = await refusal(agent.claim(id, { attempt: "a" }));
      expect([claimed, (await agent.get(id)).state]).toEqual(
        state === "pending" ? ["wrong_state", "pending"] : ["not refused", "running"],
      );
    });
    await Promise.all(checks);
    const logged = new Set((await logOf(first.gate)).flatMap(({ action }) => action ?? []));
    expect(logged).toEqual(new Set(acknowledged.map(({ id }) => id)));
    expect(await first.gate.audit.verify()).toMatchObject({ ok: true });
  });
});
