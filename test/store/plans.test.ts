import { expect, it } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { definePolicy } from "../../src/index.ts";
import { ANA, openSite } from "../console/site.ts";

const policy = definePolicy({
  version: 1,
  classes: { money: { approvers: "finance", standing: { until: "8h", calls: 9, amount: 900 } } },
  budgets: { named: { amount: 100, currency: "USD", per: "run", window: "24h" } },
  tools: {
    payees: { class: "read", returns: { vouches: { payees: "[]" } } },
    refund: {
      class: "money",
      args: { customer: "string", amount: { type: "money", currency: "USD" } },
      target: "customer",
      rules: [{ if: { target: { from: ["user", "payees"] } }, then: "allow", budgets: ["named"] }],
    },
  },
});

/** Every query that the gate makes from now on. */
function recordQueries(database) {
  const queries = new Map();
  const noting =
    (read) =>
    (sql, params = []) => {
      queries.set(sql, params);
      return read(sql, params);
    };
  const transact = database.transact.bind(database);
  database.transact = (lock, work) =>
    transact(lock, (tx) => work({ ...tx, peek: noting(tx.peek), all: noting(tx.all) }));
  database.all = noting(database.all.bind(database));
  return queries;
}

it("reads no tenant's whole history in order to decide, vote, run or show an ask", async () => {
  const { gate, refund, propose, finish, bo, as } = await openSite({ policy });
  const [{ database }, ana] = [coreOf(gate), await as(ANA)];
  const queries = recordQueries(database);
  const run = { run: "r", request: "Refund c_1." };
  await finish(await propose("payees", {}, run));
  await finish(await refund("c_1", 10, run));
  const [asked, other] = [await refund("c_2", 200, run), await refund("c_3", 200, run)];
  for (const page of ["inbox", "overview", `actions/${asked.id}`, `actions/${asked.id}/status`]) {
    expect((await ana(page)).status).toBe(200);
  }
  const standing = { for: "run", until: "1h", calls: 2, amount: 300 };
  await finish(await bo.approve(asked.id, { revision: 1, standing }));
  await finish(await refund("c_2", 100, run));
  await bo.reject(other.id, { revision: 1 });

  const wide = [];
  for (const [sql, params] of [...queries].filter(([sql]) => !/\bLIMIT\b/.test(sql))) {
    for (const { detail } of await database.all(`EXPLAIN QUERY PLAN ${sql}`, params)) {
      const isWide = /^SCAN |\(tenant=\?\)$/.test(detail) && !/actions_inbox/.test(detail);
      if (isWide && /\b(actions|audit|marks|charges)\b/.test(detail)) wide.push([detail, sql]);
    }
  }
  expect([wide, queries.size > 20]).toEqual([[], true]);
});
