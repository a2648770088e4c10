import { expect, it } from "vitest";
import { verifyCheckpoint } from "../../src/audit/checkpoint.ts";
import { accountOf } from "../../src/audit/pack-account.ts";
import { verifyPack } from "../../src/audit/pack-verify.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { evidencePack } from "../../src/gate/privacy/evidence.ts";
import { system } from "../../src/people/actor.ts";
import { compilePolicy } from "../../src/policy/compile/compile.ts";
import { logOf, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";
import { appealsPolicy, linesOf, MARIA, openAppealsDesk, PIA } from "./desk.ts";

const always = { since: new Date(0), until: new Date("2040-01-01") };

/** Verifies with only the public keys, and gives the accounts by action. */
async function read(gate, lines, options = {}) {
  const { locale = "en", ...more } = options;
  async function* numbered() {
    for (const [index, text] of lines.entries()) yield { text, line: index + 1 };
  }
  const accounts = {};
  const onDecision = (decision, documents) => {
    const policyOf = (hash) => documents.get(hash) && compilePolicy(documents.get(hash));
    accounts[decision.action] = accountOf(decision, policyOf, { locale, timeZone: "UTC" });
  };
  return {
    ...(await verifyPack(numbered(), { keys: gate.jwks(), onDecision, ...more })),
    accounts,
  };
}

onEachStore((newStore) => {
  it("gives one subject an account of each of their decisions, and of no other", async () => {
    const { gate, refund, propose, appeal, answer, approve } = await openAppealsDesk(
      await newStore(),
    );
    const blocked = await refund(9500, MARIA);
    await refund(41, "c_other", { rationale: "Has cancer." });
    const mailed = await approve(await propose("email", { to: MARIA, body: "Your results" }));
    await gate.applyPolicy(
      appealsPolicy(({ budgets }) => Object.assign(budgets.small, { amount: 1 })),
    );
    const asked = await refund(40, MARIA);
    await appeal(blocked);
    await answer(blocked);

    const lines = await linesOf(gate.evidence({ subject: "Maria <MARIA@client.example>" }));
    expect(lines.join()).not.toMatch(/c_other|cancer/);
    const { accounts, ...report } = await read(gate, lines);
    expect(report).toMatchObject({
      ok: true,
      scope: { subject: MARIA },
      decisions: 3,
      payloads: { withheld: 0, erased: 0 },
      policies: { included: 2, withheld: 0 },
    });
    expect(accounts[blocked.id]).toMatchObject({
      source: "entries",
      summary: `Refund $9,500.00 to ${MARIA}`,
      decision: "The gate blocked this call, so it did not run.",
    });
    expect(accounts[blocked.id].steps.map(({ text }) => text)).toEqual([
      "Proposed, and blocked (bot).",
      `Appeal filed (bot). Requester: ${MARIA}. Reason given: "I was charged twice."`,
      `Appeal answered (${PIA}). The decision was overturned. Reason given: "The statement shows both charges."`,
      `Hidden values viewed (${PIA}).`,
    ]);
    expect(accounts[mailed.id].inputs).toContainEqual({ name: "body", value: "Your results" });
    expect(accounts[asked.id].rules.filter(({ decided }) => decided)).toMatchObject([
      { text: expect.stringContaining('"small": up to $1.00') },
    ]);
    const portuguese = await read(gate, lines, { locale: "pt-BR" });
    expect(portuguese.accounts[blocked.id].steps[2].text).toContain("A decisão foi reformada.");
  });

  it("takes a period's decisions across pages, with personal values only if asked", async () => {
    const { gate, propose, refund } = await openAppealsDesk(await newStore());
    await refund(1, "c_before");
    await gate.advance("1d");
    const since = new Date(gate.clock.now());
    const mailed = await propose("email", { to: MARIA, body: "Your results" });
    const erased = await refund(2, "c_gone");
    await Promise.all(Array.from({ length: 210 }, (_, n) => propose("search", { n })));
    await gate.advance("1d");
    const until = new Date(gate.clock.now());
    await refund(3, "c_after");
    await gate.erase({ subject: "c_gone", vacuum: false });

    const lines = await linesOf(gate.evidence({ since, until }));
    expect(lines.join()).not.toMatch(/c_before|c_after|c_gone|Your results/);
    const { accounts, ...report } = await read(gate, lines);
    expect(report).toMatchObject({ ok: true, decisions: 212 });
    expect(Object.keys(accounts)).toHaveLength(212);
    expect(accounts[erased.id].source).toBe("erased");
    expect(accounts[mailed.id].source).toBe("stated");
    const full = await linesOf(gate.evidence({ since, until, personal: true }));
    expect(full.join()).toContain("Your results");
  });
});

it("withholds whatever names another subject, and says so", async () => {
  const { gate, refund, propose, edit, reject, appeal, answer } = await openAppealsDesk();
  await refund(1, "c_known");
  const forUser = await refund(9500, "c_1", { user: "joao" });
  await appeal(forUser, { requester: "c_1", reason: "My own words." });
  await answer(forUser);
  const mentions = await refund(9501, "c_1", { rationale: "Same card as C_KNOWN." });
  await refund(9502, "c_1", { evidence: { cc: "stranger@else.example" } });
  const moved = await edit(await refund(400, "c_first"), { customer: "c_1", amount: 400 });
  await reject(moved, { reason: "The earlier one is a fraudster." });
  await refund(5, "c_1", { user: "joao" });
  await propose("search", { ids: ["c_1", "c_known"] });
  await propose("merge c_known", { into: "c_1" });

  const others = /joao|c_known|stranger|c_first|fraudster/i;
  const lines = await linesOf(gate.evidence({ subject: "c_1" }));
  expect(lines.join()).not.toMatch(others);
  const { accounts, ...report } = await read(gate, lines);
  expect(report).toMatchObject({ ok: true, decisions: 7 });
  expect(accounts[mentions.id]).toMatchObject({
    source: "stated",
    why: expect.stringContaining("too-much"),
  });
  expect(JSON.stringify(accounts[forUser.id].steps)).toMatch(/My own words.*both charges/);
  const shared = await linesOf(gate.evidence({ subject: "c_1", shared: true }));
  expect(await read(gate, shared)).toMatchObject({ ok: true, payloads: { withheld: 0 } });
});

it("withholds a reviewer's words about a shared action when a hold repeats them", async () => {
  const { gate, propose, reject } = await openAppealsDesk();
  const both = await propose("email", { to: [MARIA, "bo@client.example"], body: "Hi" });
  await reject(both, { reason: "The second one is suing us." });
  const held = await propose("email", { to: MARIA, body: "Hi again" });
  expect(held.reason.message).toContain("suing");
  const lines = await linesOf(gate.evidence({ subject: MARIA }));
  expect(lines.join()).not.toMatch(/suing|bo@client/);
  expect((await read(gate, lines)).accounts[held.id].why).toContain("already rejected");
});

it("withholds a policy that lists another customer", async () => {
  const rule = { if: { target: { in: ["c_1", "c_banned"] } }, then: "block" };
  const policy = appealsPolicy(({ tools }) => tools.refund.rules.push(rule));
  const { gate, refund } = await openAppealsDesk({ policy });
  const { id } = await refund(5, "c_1");
  const lines = await linesOf(gate.evidence({ subject: "c_1" }));
  expect(lines.join()).not.toContain("c_banned");
  const report = await read(gate, lines);
  expect(report).toMatchObject({ ok: true, policies: { included: 0, withheld: 1 } });
  expect(report.accounts[id].notes.join()).toContain("names someone else");
});

async function samplePack() {
  const desk = await openAppealsDesk();
  await desk.appeal(await desk.refund(9500, MARIA));
  await desk.refund(40, "c_other");
  await desk.approve(await desk.refund(400, MARIA));
  return { ...desk, lines: await linesOf(desk.gate.evidence({ subject: MARIA })) };
}

it("fails at the line where any one line was removed, repeated or swapped", async () => {
  const { gate, lines } = await samplePack();
  expect((await read(gate, lines)).ok).toBe(true);
  for (const [at, line] of lines.entries()) {
    const removed = await read(gate, lines.toSpliced(at, 1));
    expect(removed, line).toMatchObject({ ok: false, line: Math.min(at + 1, lines.length - 1) });
    expect(await read(gate, lines.toSpliced(at, 0, line)), line).toMatchObject({
      ok: false,
      line: at + 2,
    });
    if (at === 0) continue;
    const swapped = lines.toSpliced(at - 1, 2, line, lines[at - 1]);
    expect(await read(gate, swapped), line).toMatchObject({ ok: false, line: at });
  }
});

it("fails at the line where any member was changed, dropped or added", async () => {
  const { gate, lines } = await samplePack();
  function* changed(value) {
    if (typeof value !== "object" || value === null) {
      yield typeof value === "number" ? value + 1 : `${value}x`;
      return;
    }
    if (Array.isArray(value)) {
      yield value.slice(1);
      return;
    }
    yield { ...value, added: 1 };
    for (const [key, inner] of Object.entries(value)) {
      yield { ...value, [key]: undefined };
      if (key === "document") yield { ...value, document: { ...inner, version: 2 } };
      else for (const other of changed(inner)) yield { ...value, [key]: other };
    }
  }
  for (const [at, line] of lines.entries()) {
    for (const value of changed(JSON.parse(line))) {
      const text = JSON.stringify(value);
      expect(await read(gate, lines.with(at, text)), text).toMatchObject({
        ok: false,
        line: at + 1,
      });
    }
  }
});

it("fails when a true payload is hidden or added, or a whole decision is hidden", async () => {
  const { gate, lines } = await samplePack();
  const hide = (line, payload = "withheld") =>
    JSON.stringify({ ...JSON.parse(line), payload, salt: undefined });
  const log = await linesOf(gate.audit.export({ personal: true }));
  for (const [at, line] of lines.entries()) {
    const { seq, salt } = JSON.parse(line);
    if (seq === undefined) continue;
    for (const other of [salt ? hide(line) : log[seq - 1], hide(line, "erased")]) {
      expect(await read(gate, lines.with(at, other))).toMatchObject({ ok: false, line: at + 1 });
    }
  }
  const last = lines.findLastIndex((line) => line.includes('"kind":"decision"'));
  const hidden = [
    ...lines.slice(0, last),
    ...lines.slice(last + 1, -1).map((line) => hide(line)),
    lines.at(-1),
  ];
  expect((await read(gate, hidden)).message).toContain("A signed line is missing between line");

  const later = await linesOf(gate.evidence({ subject: MARIA }));
  expect((await read(gate, lines.with(last, later[last]))).message).toContain("another pack");
  const extended = lines.toSpliced(-1, 0, later.at(-2));
  expect((await read(gate, extended)).message).toContain("past the pack's checkpoint");
});

it("trusts only the gate's key, and checks checkpoints that were saved earlier", async () => {
  const { gate, lines } = await samplePack();
  const other = await openAppealsDesk();
  expect((await read(other.gate, lines)).message).toMatch(/^Line 1: The signature is not valid/);
  const { evidence, signature } = JSON.parse(lines[0]);
  await expect(verifyCheckpoint(signature, gate.jwks())).rejects.toThrow("not valid");
  const saved = await verifyCheckpoint(evidence.checkpoint, gate.jwks());
  expect((await read(gate, lines, { checkpoints: [saved] })).ok).toBe(true);
  const rewritten = await read(gate, lines, { checkpoints: [{ ...saved, seq: 2 }] });
  expect(rewritten.message).toContain("the log was rewritten");
});

it("fails when the log was cut back behind a checkpoint that is older than the pack", async () => {
  const { gate, lines } = await samplePack();
  const own = await verifyCheckpoint(JSON.parse(lines[0]).evidence.checkpoint, gate.jwks());
  const withOneSigned = (offset) =>
    read(gate, lines, { checkpoints: [own, { ...own, seq: own.seq + 3, at: own.at + offset }] });
  expect((await withOneSigned(-3_600_000)).message).toContain(`to ${own.seq + 3} are missing`);
  expect((await withOneSigned(-1000)).ok).toBe(true);
  expect((await withOneSigned(3_600_000)).ok).toBe(true);
});

it("records the making of a pack without the subject's name, and needs an admin or auditor", async () => {
  const { gate } = await samplePack();
  const made = (await logOf(gate)).at(-1);
  expect(made).toMatchObject({ event: "evidence.exported", payload: { by: "operator" } });
  expect(JSON.stringify(made)).not.toContain("maria");
  const unprivileged = evidencePack(coreOf(gate), system("default"), always);
  expect(await refusal(linesOf(unprivileged))).toBe("forbidden");
  const backwards = gate.evidence({ since: always.until, until: always.since });
  expect(await refusal(linesOf(backwards))).toBe("invalid_request");
});

it("still verifies when the gate writes and erases while the pack streams", async () => {
  const { gate, refund } = await samplePack();
  const lines = [];
  for await (const line of gate.evidence(always)) {
    lines.push(line);
    await refund(1, `c_${lines.length}`);
    if (line.includes('"kind":"decision"')) await gate.erase({ subject: MARIA, vacuum: false });
  }
  expect(await read(gate, lines)).toMatchObject({ ok: true, decisions: 3 });
});
