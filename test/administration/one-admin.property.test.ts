import fc from "fast-check";
import { expect, it } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { invite, redeemLink } from "../../src/gate/sign-in.ts";
import { AskfirstError, definePolicy } from "../../src/index.ts";
import { testGate } from "../../src/testing/index.ts";

const EVA = "eva@example.com";
const wire = { tool: "wire", args: { to: "acct_1", amount: 9000 } };
const base = {
  version: 1,
  classes: { money: { approvers: "finance" } },
  tools: {
    wire: {
      class: "money",
      args: { to: "string", amount: { type: "money", currency: "USD" } },
      rules: [{ if: { amount: { above: 5000 } }, then: "ask", quorum: 2 }],
    },
  },
};

/** Some loosen outright. Others tighten, so that a later one might loosen unnoticed. */
const edits = {
  lowerQuorum: ({ tools }) => Object.assign(tools.wire.rules[0] ?? {}, { quorum: 1 }),
  dropRules: ({ tools }) => (tools.wire.rules = []),
  allow: (document) => {
    document.budgets = { all: { amount: 99_000, currency: "USD", per: "agent", window: "1h" } };
    document.tools.wire.rules = [{ then: "allow", budgets: ["all"] }];
  },
  askOne: ({ tools }) => tools.wire.rules.push({ then: "ask", quorum: 1 }),
  askAuditor: ({ tools }) => tools.wire.rules.push({ then: "ask", approvers: "auditor" }),
  block: ({ tools }) => (tools.wire.decision = "block"),
  unblock: ({ tools }) => delete tools.wire.decision,
  observeTool: ({ tools }) => (tools.wire.observe = true),
  observe: (document) => (document.observe = true),
  dropTool: (document) => (document.tools = { other: { class: "read" } }),
  unlisted: (document) => (document.unlisted = { class: "money" }),
  escalate: ({ classes }) => (classes.money.escalate = { after: "1m", to: "auditor" }),
  ownTenant: (document) =>
    (document.tenants = { default: { tools: { wire: { approvers: "admin" } } } }),
  dropAdministration: (document) => delete document.administration,
  toFinance: (document) => (document.administration = { approvers: "finance" }),
};

const email = fc.constantFrom(
  EVA,
  "EVA@example.com",
  "max@example.com",
  "ben@example.com",
  "twin@example.com",
);
const roles = fc.subarray(["finance", "admin", "auditor"]);
const step = (kind, fields = {}) =>
  fc.record({ kind: fc.constant(kind), as: fc.nat(3), ...fields });
const move = fc.oneof(
  step("add", { email, roles }),
  step("roles", { email, roles }),
  step("remove", { email }),
  step("invite", { email }),
  step("key", { roles: fc.subarray(["admin", "agent", "attest", "executor"], { minLength: 1 }) }),
  step("put", { edits: fc.subarray(Object.keys(edits), { minLength: 1, maxLength: 2 }) }),
  step("put", { edits: fc.subarray(Object.keys(edits), { minLength: 1, maxLength: 2 }) }),
  step("rollback", { back: fc.nat(3) }),
  step("wait"),
);

function refused(error) {
  if (!(error instanceof AskfirstError) || error.code === "internal") throw error;
}

/** Eva uses every credential that she gets hold of. Returns whether the wire could be claimed. */
async function play(moves, administration) {
  const gate = await testGate({ policy: definePolicy(base) });
  const core = coreOf(gate);
  await gate.person(EVA, ["admin", "finance"]);
  await gate.person("max@example.com", ["admin"]);
  await gate.admin().addPerson({ email: "ben@example.com", roles: ["finance"] });
  const token = await gate.token(EVA);
  const { key } = await gate.reviewer(token).createKey({ name: "ci", roles: ["admin"] });
  await gate.applyPolicy(definePolicy({ ...base, administration }));
  const held = [
    [token, "http"],
    [key, "http"],
  ];
  const actorFor = ([secret, channel]) => core.authenticate(secret, channel);
  const [bot, executor, seen] = [gate.agent("bot"), gate.executor(), gate.admin()];

  async function make({ kind, as, email, roles, ...rest }) {
    const actor = await actorFor(held[as % held.length]);
    const api = core.api(actor);
    if (kind === "add") await api.addPerson({ email, roles });
    if (kind === "roles") await api.changePerson(email, { roles });
    if (kind === "remove") await api.removePerson(email);
    if (kind === "key") held.push([(await api.createKey({ name: "k", roles })).key, "http"]);
    if (kind === "wait") await gate.advance("2m");
    if (kind === "invite") {
      const { secret } = await redeemLink(core, await invite(core, actor, email, 60_000));
      held.push([secret, "console"]);
    }
    if (kind === "rollback") {
      const versions = await api.policyHistory();
      await api.rollBackPolicy({ hash: versions[rest.back % versions.length].hash });
    }
    if (kind !== "put") return;
    const { document } = await api.getPolicy();
    for (const name of rest.edits) {
      Object.assign(document.tools, {
        wire: document.tools.wire ?? structuredClone(base.tools.wire),
      });
      edits[name](document);
    }
    await api.putPolicy({ document });
  }

  async function pushThrough(turn) {
    const proposed = await bot.propose(wire, `wire-${turn}`);
    for (const { id, revision } of (await seen.list({ state: "pending" })).items) {
      for (const credential of held) {
        await actorFor(credential)
          .then((actor) => core.api(actor).approve(id, { revision, accept: "9000" }))
          .catch(refused);
      }
    }
    return executor.claim(proposed.id, { attempt: "a" }).then(() => true, refused);
  }

  try {
    for (const [turn, each] of moves.entries()) {
      await make(each).catch(refused);
      if (await pushThrough(turn)) return true;
    }
    return false;
  } finally {
    await gate.close();
  }
}

const neverRuns = (administration, moves = move) =>
  fc.asyncProperty(
    fc.array(moves, { minLength: 4, maxLength: 12, size: "max" }),
    async (made) => !(await play(made, administration)),
  );

const search = { seed: 18, numRuns: 40 };

it("lets no sequence of calls by one admin run a call that needs two people", () =>
  fc.assert(neverRuns({ approvers: "admin", quorum: 1 }), search));

it.each([
  ["the policy", ["put"]],
  ["the directory", ["add", "roles", "invite"]],
])("finds such a sequence through %s when administration is not set", async (_, kinds) => {
  const moves = move.filter(({ kind }) => kinds.includes(kind));
  const found = await fc.check(neverRuns(undefined, moves), { ...search, endOnFailure: true });
  expect(String(found.errorInstance)).toMatch(/returning false/);
});
