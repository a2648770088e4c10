import fc from "fast-check";
import { expect, it } from "vitest";
import { AskfirstError } from "../../src/index.ts";
import { fakeClock, testGate } from "../../src/testing/index.ts";
import { deskPolicy } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const limits = { small: 100, perCustomer: 50, total: 12_000 };

const policy = deskPolicy(({ budgets }) => {
  budgets.small.amount = limits.small;
  budgets.total.amount = limits.total;
});

const amount = fc.constantFrom(10, 30, 49, 50, 400, 5000, 6000);
const customer = fc.constantFrom("a", "b", "c", "d");
const on = { pick: fc.nat(5), person: fc.nat(3) };
const step = (kind, weight, fields) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), ...fields }),
});
const command = fc.oneof(
  step("propose", 8, {
    amount,
    customer,
    tool: fc.constantFrom("refund", "credit"),
    forAna: fc.boolean(),
  }),
  step("approve", 9, { ...on, stale: fc.boolean() }),
  step("edit", 2, { ...on, amount, customer }),
  step("reject", 1, on),
  step("cancel", 1, on),
  step("claim", 10, on),
  step("report", 4, { ...on, outcome: fc.constantFrom("succeeded", "failed", "unknown") }),
);
const round = fc.record({
  wait: fc.constantFrom(0, 0, 0, 0, 0, 0, 60_000, 300_000, HOUR, 4 * HOUR, DAY),
  together: fc.array(command, { minLength: 1, maxLength: 6 }),
});

/** Plays random commands, and keeps its own record of what the gate acknowledged. */
async function play(gate, rounds) {
  const bot = gate.agent("bot");
  const executor = gate.executor();
  const roles = { ana: "finance", ben: "finance", cy: "finance", dee: "support" };
  const names = Object.keys(roles);
  const people = await Promise.all(
    names.map((name) => gate.person(`${name}@example.com`, [roles[name]])),
  );
  const known = [];
  let serial = 0;

  async function propose({ tool, customer, amount, forAna }) {
    const user = forAna ? "ana@example.com" : undefined;
    const call = { tool, args: { customer, amount }, user, run: `r${serial++}` };
    const { id, decision } = await bot.propose(call, call.run);
    const record = { id, tool, decision, forAna, at: gate.clock.now(), votes: [], grants: [] };
    known.unshift({ ...record, versions: [call.args] });
  }

  async function act(what, action) {
    const at = gate.clock.now();
    const [name, person] = [names[what.person], people[what.person]];
    const revision = what.stale ? 1 : action.versions.length;
    if (what.kind === "approve") {
      await person.approve(action.id, { revision });
      action.votes.push({ name, revision, at });
    } else if (what.kind === "edit") {
      const [was, args] = [
        action.versions.at(-1),
        { customer: what.customer, amount: what.amount },
      ];
      await person.edit(action.id, { revision, args });
      action.versions.push(args);
      const lowered = args.customer === was.customer && args.amount <= was.amount;
      if (lowered) action.votes.push({ name, revision: revision + 1, at });
    } else if (what.kind === "reject" || what.kind === "cancel") {
      await (what.kind === "reject"
        ? person.reject(action.id, { revision })
        : bot.cancel(action.id));
      action.refused = true;
    } else if (what.kind === "claim") {
      const attempt = `attempt${serial++}`;
      const claimed = await executor.claim(action.id, { attempt });
      action.grants.push({ attempt, at, args: claimed.action.args });
    } else if (action.grants[0]) {
      await executor.report(action.id, {
        attempt: action.grants[0].attempt,
        outcome: what.outcome,
      });
      action.hadNoEffect ||= what.outcome === "failed";
    }
  }

  for (const { wait, together } of rounds) {
    gate.clock.advance(wait / 1000);
    const started = together.map((what) => {
      if (what.kind === "propose") return propose(what);
      return known.length > 0 ? act(what, known[what.pick % known.length]) : undefined;
    });
    for (const { status, reason } of await Promise.allSettled(started)) {
      const refused = reason instanceof AskfirstError && !/^(internal|store)/.test(reason.code);
      if (status === "rejected" && !refused) throw reason;
    }
  }
  return known;
}

function checkRun(action) {
  const { grants, versions, decision, at } = action;
  expect(grants, "claimed at most once").toHaveLength(1);
  expect(grants[0].args, "runs the last revision").toEqual(versions.at(-1));
  expect(action.refused, "never runs after a no").toBeUndefined();
  expect(decision).not.toBe("block");
  if (decision === "allow" && action.votes.length === 0) {
    expect(grants[0].args.amount, "allowed by a rule").toBeLessThanOrEqual(50);
    expect(grants[0].at - at, "claimed in time").toBeLessThan(HOUR);
    return;
  }
  const votes = action.votes.filter(
    ({ name, revision }) =>
      revision === versions.length && name !== "dee" && !(name === "ana" && action.forAna),
  );
  const quorum = action.tool === "refund" && grants[0].args.amount > 5000 ? 2 : 1;
  expect(new Set(votes.map(({ name }) => name)).size, "has its quorum").toBeGreaterThanOrEqual(
    quorum,
  );
  const decidedAt = Math.max(...votes.map((vote) => vote.at));
  if (decision === "ask") expect(decidedAt - at, "decided in time").toBeLessThan(4 * HOUR);
  expect(grants[0].at - decidedAt, "claimed in time").toBeLessThan(HOUR);
}

function checkBudgets(ran) {
  const spent = ran
    .filter((action) => !action.hadNoEffect)
    .map(({ grants: [{ at, args }], votes }) => ({ at, ...args, unattended: votes.length === 0 }));
  const sum = (charges) => charges.reduce((total, charge) => total + charge.amount, 0);
  for (const last of spent) {
    const window = spent.filter(({ at }) => at > last.at - DAY && at <= last.at);
    const unattended = window.filter((charge) => charge.unattended);
    expect(sum(window), "the cap").toBeLessThanOrEqual(limits.total);
    expect(sum(unattended), "the agent's allowance").toBeLessThanOrEqual(limits.small);
    const same = unattended.filter((charge) => charge.customer === last.customer);
    expect(sum(same), "the customer's allowance").toBeLessThanOrEqual(limits.perCustomer);
  }
}

onEachStore((newStore, dialect) => {
  it("keeps quorums, single claims, deadlines and budgets under any sequence of commands", async () => {
    const seen = { allowed: 0, approved: 0 };
    const holds = fc.asyncProperty(
      fc.array(round, { minLength: 30, maxLength: 60 }),
      async (rounds) => {
        const store = dialect === "sqlite" ? {} : await newStore();
        const gate = await testGate({ ...store, policy, clock: fakeClock("2026-01-05T09:00:00Z") });
        try {
          const ran = (await play(gate, rounds)).filter(({ grants }) => grants.length > 0);
          ran.forEach(checkRun);
          checkBudgets(ran);
          for (const { votes } of ran) seen[votes.length > 0 ? "approved" : "allowed"]++;
          expect(await gate.audit.verify()).toMatchObject({ ok: true });
        } finally {
          await gate.close();
        }
      },
    );
    const numRuns = dialect === "sqlite" ? 120 : 12;
    await fc.assert(holds, { seed: 20260105, numRuns, endOnFailure: true });
    // Sequences in which nothing runs would pass for the wrong reason.
    expect(Math.min(seen.allowed, seen.approved)).toBeGreaterThan(numRuns);
  });
});
