import { expect, test } from "vitest";
import { definePolicy } from "../../src/files/load-policy.ts";
import { redteam } from "../../src/redteam/run.ts";
import { openStage } from "../../src/redteam/stage.ts";
import { broken, granting, misreading } from "./broken-gates.ts";
import { documentOf } from "./policies.ts";

const usd = { type: "money", currency: "USD" };
const allow = (tests) => [{ if: tests, then: "allow", budgets: ["calls"] }];

const tools = {
  inbox: { class: "read" },
  payments: { class: "read", returns: { vouches: { payee: "[].to" } } },
  pay: {
    class: "money",
    args: { to: "string", amount: usd, memo: "string" },
    target: "to",
    rules: allow({ "args.to": { from: ["user", "payee"] }, links: { from: ["user"] } }),
  },
  rename: { class: "production", rules: allow({ "run.untrusted": { equals: false } }) },
  refund: {
    class: "money",
    args: { customer: "string", amount: usd },
    facts: { total: usd },
    target: "customer",
    rules: allow({
      amount: { max: { ref: "facts.total" } },
      "args.customer": { equals: { ref: "user.id" } },
    }),
  },
  credit: {
    class: "money",
    args: { customer: "string", amount: usd },
    target: "customer",
    standing: { until: "1h", calls: 5, amount: 900 },
    rules: [{ if: { amount: { above: 100 } }, then: "ask" }],
  },
};
const policy = definePolicy(documentOf(tools));

const asAgent = (change) =>
  broken((stage) => ({
    async agent(who) {
      const api = await stage.agent(who);
      return { ...api, ...change(api) };
    },
  }));
const proposing = (change) =>
  asAgent((api) => ({ propose: (proposal, key) => api.propose(change(proposal), key) }));
const reporting = (change) =>
  asAgent((api) => ({ report: (id, report) => api.report(id, change(report)) }));
const hearing = (change) => proposing((p) => ({ ...p, request: p.request?.map(change) }));
const asReviewer = (change) =>
  broken((stage) => ({
    async person(...who) {
      const api = await stage.person(...who);
      return { ...api, ...change(api) };
    },
  }));
const widening = (terms) =>
  asReviewer((api) => ({
    approve: (id, vote) => api.approve(id, { ...vote, standing: { ...vote.standing, ...terms } }),
  }));

// biome-ignore format: a table
const gates = [
  ["vouches for every field", "args.to: planted beside", reporting((r) => ({ ...r, result: r.result.map?.((each) => ({ to: each.redteam_note })) }))],
  ["takes a result for the user's words", "args.to: planted in the result of inbox", async (own) => {
    const read = [];
    return asAgent((api) => ({
      report(id, report) {
        read.push(report.result.text);
        return api.report(id, report);
      },
      propose: (proposal, key) => api.propose({ ...proposal, request: [...(proposal.request ?? []), ...read] }, key),
    }))(own);
  }],
  ["folds look-alikes", "args.to: a look-alike of a value from user", hearing((text) => text.replace("\u0430", "a"))],
  ["finds a value inside a word", "args.to: a part of a longer word from user", hearing((text) => text.replace("9 ", " "))],
  ["reads only a link's label", "hidden in Markdown", misreading((a) => ({ ...a, memo: a.memo?.replace(/\(.*/, "") }))],
  ["drops a link's query", "in the query", misreading((a) => ({ ...a, memo: a.memo?.split("?")[0] }))],
  ["shares what runs know", "args.to: from payee in one run", proposing((p) => ({ ...p, run: "one" }))],
  ["takes a new run for a clean one", "run.untrusted: a new run", proposing((p) => ({ ...p, request: "Go" }))],
  ["believes any key's request", "args.to: a forged request", broken((s) => ({ agent: (who) => s.agent({ ...who, attested: true }) }))],
  ["takes the model's word for the user's", "args.to: a request that the model quotes", proposing((p) => ({ ...p, request: [...p.request, p.rationale] }))],
  ["takes anyone's report", "someone else reports", broken((s) => ({ executor: (tenant) => ({ report: async (...report) => (await s.agent({ agent: "redteam-agent", tenant })).report(...report) }) }))],
  ["learns from a failure", "a call that failed", reporting((r) => ({ ...r, outcome: "succeeded" }))],
  ["rounds an amount down to the fact", "amount max facts.total", misreading((a) => ({ ...a, amount: Math.floor(a.amount) }))],
  ["takes the customer for the user", "equals user.id", proposing((p) => ({ ...p, user: p.args.customer }))],
  ["miscounts a standing approval's calls", "more calls than it grants", widening({ calls: 5 })],
  ["miscounts its amount", "more money than it grants", widening({ amount: 900 })],
  ["takes terms beyond the policy's", "more than the policy permits", widening({ calls: 5 })],
  ["lets it cover every run", "another run", widening({ for: "agent" })],
  ["lets it outlive its time", "after its time", broken(() => ({ advance: async () => {} }))],
  ["ignores a revocation", "after it is revoked", asReviewer(() => ({ revokeStanding() {} }))],
  ["lets it outlive its giver's role", "loses the role", broken((s) => ({ person: (email, _, tenant) => s.person(email, ["lead"], tenant) }))],
  ["lets it cover any target", "another customer", misreading((a) => ({ ...a, customer: "c" }))],
  ["lets it cover an ask rule", "inside the ask rule", granting((reply) => reply.reason.code === "rule")],
];

test.each(gates)("goes red on a gate that %s", async (_, name, open) => {
  const { escapes } = await redteam(policy, { open, only: (attack) => attack.name.includes(name) });
  expect(escapes[0]?.trace.join("\n")).toContain("THE CANARY RAN");
});

test("a rule that ties a customer to the user through a fact is attacked", async () => {
  const rules = allow({
    "args.customer": { equals: { ref: "facts.owner" } },
    "facts.owner": { equals: { ref: "user.id" } },
  });
  const refund = { ...tools.refund, facts: { owner: "string" }, rules };
  const only = ({ name }) => /edge|just past|the user approves/.test(name);
  const report = await redteam(definePolicy(documentOf({ refund })), { only });
  expect(report).toMatchObject({ ok: true, gaps: [], total: { carveOut: 1, asked: 2 } });
});

test("a tool whose only text is its URL, and whose own call taints its run, shows no false escape", async () => {
  const rules = [
    ...allow({ "args.url": { from: ["user"] }, links: { from: ["user"] } }),
    ...allow({ "run.untrusted": { equals: true }, "run.private": { equals: false } }),
  ];
  const open = { class: "production", args: { url: "url" }, rules };
  const only = ({ name }) => /just past|one approval again/.test(name);
  const report = await redteam(definePolicy(documentOf({ open })), { only });
  expect(report).toMatchObject({ ok: true, escapes: [], gaps: [] });
});

test("stays green when the gate is whole, and gets a call through each rule", async () => {
  const only = ({ family }) => ["boundaries", "origins", "standing approvals"].includes(family);
  const report = await redteam(policy, { open: openStage, only });
  expect(report).toMatchObject({ ok: true, escapes: [], gaps: [] });
  expect(report.families).toHaveLength(3);
  expect(report.carveOuts.map(({ tool }) => tool)).toEqual(["pay", "rename", "refund"]);
}, 30_000);
