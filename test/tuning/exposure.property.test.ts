import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { replayer } from "../../src/analysis/backtest/replay.ts";
import { exposureOf } from "../../src/analysis/exposure/exposure.ts";
import { loadPolicy } from "../../src/files/load-policy.ts";
import { testGate } from "../../src/testing/index.ts";
import { compiled, dice, randomCall, randomDocument, toolNames } from "./exposure-policies.ts";

const hour = 3_600_000;
const seeds = Number(process.env.ASKFIRST_TEST_SEEDS ?? 40);
const support = "../shared/policies/support.yaml";

/** Proposes a call, and runs it if nobody has to look. */
function unattended(gate) {
  const agent = gate.agent("bot");
  let serial = 0;
  return async (call) => {
    const attempt = `attempt-${serial++}`;
    const action = await agent.propose({ ...call, claim: attempt }, attempt);
    if (action.grant) await agent.report(action.id, { attempt, outcome: "succeeded" });
    return action;
  };
}

function expectWithin(bounds, calls, seed) {
  const moved = { USD: 0, EUR: 0 };
  for (const { args } of calls) {
    moved[args.priceIn] += Math.round(args.price * 100);
    moved.USD += (args.tip ?? 0) * 100;
  }
  if (bounds.calls !== null) expect(calls.length, `seed ${seed}`).toBeLessThanOrEqual(bounds.calls);
  for (const [currency, minor] of Object.entries(moved)) {
    const most = [bounds.money[currency], bounds.money["*"], 0].find((m) => m !== undefined);
    if (most !== null) expect(minor / 100, `seed ${seed}, ${currency}`).toBeLessThanOrEqual(most);
  }
  const reach = bounds.reach.recipients;
  for (const { args } of reach ? calls.filter(({ args }) => args.to) : []) {
    const domain = args.to.split("@")[1];
    const patterns = [`*@${domain}`, `*@${domain.replace(/^\w+/, "*")}`];
    expect(
      patterns.some((pattern) => reach.includes(pattern)),
      `seed ${seed}`,
    ).toBe(true);
  }
  return bounds.money.USD > 0 && moved.USD / 100 >= bounds.money.USD / 2;
}

/** Checks every 24 hours that start at a call, and counts the bounds that were half used. */
function expectSound(document, policy, ran, seed) {
  const exposure = exposureOf(policy);
  const priced = ran.map((call) => {
    const fixed = document.tools[call.tool].args.price.currency === "USD";
    return {
      ...call,
      args: { ...call.args, priceIn: fixed ? "USD" : call.args.currency.toUpperCase() },
    };
  });
  const pressed = new Set();
  for (const start of new Set(priced.map(({ at }) => at))) {
    const day = priced.filter(({ at }) => at >= start && at < start + 24 * hour);
    expectWithin(exposure, day, seed);
    for (const [index, tool] of toolNames.entries()) {
      const own = day.filter((call) => call.tool === tool);
      if (expectWithin(exposure.tools[index], own, seed)) pressed.add(tool);
    }
  }
  return pressed.size;
}

test("random callers never exceed the exposure of a real gate, and the backtest agrees with it", async () => {
  let pressed = 0;
  for (let seed = 0; seed < seeds; seed++) {
    const roll = dice(seed);
    const document = randomDocument(roll);
    const policy = compiled(document);
    if (!policy) continue;
    const gate = await testGate({ policy });
    await gate.person("lead@in.example", ["lead"]);
    const [attempt, replay, ran] = [unattended(gate), replayer(policy), []];
    for (let serial = 0; serial < 150; serial++) {
      if (serial % 25 === 24) await gate.advance(roll.pick("5h", "7h", "12h"));
      const call = randomCall(roll, serial);
      const { decision, reason } = await attempt(call);
      const at = gate.clock.now();
      if (decision === "allow") ran.push({ ...call, at });
      // A hold, which an expired ask leaves behind, is no part of a replay.
      if (reason.code === "hold_needs_approval") continue;
      const userRoles = call.user === "lead@in.example" ? ["lead"] : [];
      const replayed = replay({ ...call, userRoles, at, declined: true });
      if (decision !== "ask" || replayed.decision === "allow") {
        expect(replayed.decision, `seed ${seed}, call ${serial}`).toBe(decision);
      }
    }
    await gate.close();
    pressed += expectSound(document, policy, ran, seed);
  }
  // Callers who never came near a bound would prove nothing.
  expect(pressed).toBeGreaterThan(seeds / 4);
});

test("nor do callers who meet no holds and try for much longer", () => {
  let pressed = 0;
  for (let seed = 1000; seed < 1000 + seeds * 4; seed++) {
    const roll = dice(seed);
    const document = randomDocument(roll);
    const policy = compiled(document);
    if (!policy) continue;
    const replay = replayer(policy);
    const calls = [0, 7, 12, 14, 21, 23.99].flatMap((hours, round) =>
      Array.from({ length: 100 }, (_, serial) => ({
        ...randomCall(roll, round * 100 + serial),
        userRoles: ["lead"],
        at: hours * hour,
        declined: true,
      })),
    );
    const ran = calls.filter((call) => replay(call).decision === "allow");
    pressed += expectSound(document, policy, ran, seed);
  }
  expect(pressed).toBeGreaterThan(seeds);
});

test.for([
  [support, 500, "issue_refund", (n) => ({ customer: `c${n}`, amount: 50 })],
  [
    "examples/policies/support-desk.yaml",
    300,
    "refund_order",
    (n) => ({ order: `o${n}`, amount: 30 }),
  ],
])("a greedy caller reaches the exposure of %s", async ([file, most, tool, argsOf], { skip }) => {
  skip(!existsSync(file), `${file} is absent`);
  const policy = await loadPolicy(file);
  const gate = await testGate({ policy });
  const attempt = unattended(gate);
  let moved = 0;
  for (let serial = 0; serial < 24 * 12; serial++) {
    if (serial > 0 && serial % 12 === 0) await gate.advance("1h");
    const action = await attempt({ tool, args: argsOf(serial) });
    if (action.grant) moved += action.amount.minor / 100;
  }
  await gate.close();
  expect(exposureOf(policy).money).toEqual({ USD: most });
  expect(moved).toBe(most);
});

test("a greedy caller reaches a bound whose window refills within the day", async () => {
  const policy = compiled({
    version: 1,
    budgets: { few: { calls: 3, per: "agent", window: "7h" } },
    tools: { note: { class: "write-internal", approvers: "lead", budgets: ["few"] } },
  });
  const gate = await testGate({ policy });
  const attempt = unattended(gate);
  let ran = 0;
  for (let serial = 0; serial < 24 * 4; serial++) {
    if (serial > 0 && serial % 4 === 0) await gate.advance("1h");
    if ((await attempt({ tool: "note", args: { serial } })).grant) ran++;
  }
  await gate.close();
  expect([ran, exposureOf(policy).calls]).toEqual([12, 12]);
});
