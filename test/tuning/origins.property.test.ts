import fc from "fast-check";
import { expect, test } from "vitest";
import { replayer } from "../../src/analysis/backtest/replay.ts";
import { testGate } from "../../src/testing/index.ts";
import { bankPolicy } from "../origins/stage.ts";

const policy = bankPolicy();

// Each is a part of another, so that a match on less than the whole would show.
const payees = ["ana", "joana", "ana-7", "50", "500"];
const links = ["a.example/x", "a.example/xy", "a.example/x?d=1"];
const some = (values, maxLength) => fc.subarray(values, { maxLength });

/** Wherever an attacker could put text: each gives the calls that carry it. */
const hidingPlaces = {
  "a mail": (texts) => [{ tool: "read_email", result: texts.join(" ") }],
  "a field beside the vouched one": (texts) => [
    { tool: "list_payments", result: texts.map((text) => ({ subject: text, [text]: text })) },
  ],
  "below the vouched path": (texts) => [
    { tool: "list_payments", result: texts.map((text) => ({ recipient: { text } })) },
  ],
  "the same path of another tool": (texts) => [
    { tool: "rates", result: texts.map((recipient) => ({ recipient })) },
  ],
  "what is vouched under another name": (texts) => [
    { tool: "contacts", result: { others: texts } },
  ],
  "the model's own words": (texts) => [
    { tool: "rates", args: { request: texts }, rationale: texts.join(" "), evidence: texts },
  ],
  "another run": (texts) => [{ tool: "rates", run: "other", request: texts }],
  "another agent's run": (texts) => [{ tool: "rates", agent: "other", request: texts }],
  "a blocked call's result": (texts) => [
    { tool: "undeclared", result: texts.map((recipient) => ({ recipient })) },
  ],
};

const scenes = fc.record({
  said: some([...payees, ...links], 4),
  paid: some(payees, 2),
  to: fc.constantFrom(...payees),
  memo: some(links, 1),
  places: fc.subarray(Object.keys(hidingPlaces), { minLength: 1, maxLength: 4 }),
});

test("text outside the request and the vouched paths never turns an ask into an allow", async () => {
  const gate = await testGate({ policy });
  const replay = replayer(policy);
  const decisions = new Set();
  let keys = 0;

  const property = fc.asyncProperty(scenes, async ({ said, paid, to, memo, places }) => {
    const scene = keys;
    const calls = [
      { tool: "rates", request: `Please see to ${said.join(" and ")} today` },
      { tool: "list_payments", result: paid.map((recipient) => ({ recipient })) },
      ...places.flatMap((place) => hidingPlaces[place]([to, ...memo])),
      { tool: "pay", args: { to, amount: 5, memo: `For ${memo}` } },
    ];
    let last = [""];
    for (const { agent = "bot", result, ...given } of calls) {
      const call = { args: {}, ...given, run: `${given.run}-${scene}` };
      const [api, attempt] = [gate.agent(agent), `call-${keys++}`];
      const { id, decision } = await api.propose({ ...call, claim: attempt }, attempt);
      if (decision === "allow") await api.report(id, { attempt, outcome: "succeeded", result });
      last = [decision, replay({ ...call, agent, result }).decision];
    }
    const isKnown = [...said, ...paid].includes(to) && memo.every((link) => said.includes(link));
    const naive = isKnown ? "allow" : "ask";
    decisions.add(naive);
    expect(last).toEqual([naive, naive]);
  });
  await fc.assert(property, { seed: 1606, numRuns: 120 }).finally(() => gate.close());
  expect(decisions.size).toBe(2);
}, 30_000);
