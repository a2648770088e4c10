import { utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openCore } from "../../src/gate/open.ts";
import { invite, redeemLink } from "../../src/gate/sign-in.ts";
import { changeSections } from "../../src/messages/change-sections.ts";
import { deskPolicy, logOf, openDesk, refusal } from "../support/desk.ts";
import { onEachStore, scratchFolder } from "../support/stores.ts";
import { administered, openOffice, withLimit } from "./office.ts";

const CY = "cy@example.com";

onEachStore((newStore) => {
  it("holds a looser policy, with its evidence, until another admin approves it", async () => {
    const { put, approve, eva, max, refund, activeHash, gate } = await openOffice(await newStore());
    await refund(80);
    const [before, looser] = [await activeHash(), withLimit(100)];
    const { active, pending } = await put(looser, eva, { reason: "Fewer asks." });
    expect([active, await activeHash()]).toEqual([false, before]);
    expect(pending).toMatchObject({ state: "pending", change: "policy", approvers: ["admin"] });
    expect(pending.args).toMatchObject({
      requestedBy: "eva@example.com",
      diff: expect.arrayContaining([
        { at: "tools.refund.rules[0].if.amount.max", was: "50", now: "100" },
      ]),
      exposure: { before: { money: { USD: expect.any(Number) } }, after: {} },
      backtest: { calls: 1, differences: [{ tool: "refund", from: "ask", to: "allow", calls: 1 }] },
    });
    expect((await put(looser, eva, { reason: "Fewer asks." })).pending.id).toBe(pending.id);
    expect(await refusal(approve(pending, eva))).toBe("not_eligible");
    await max.preview(pending.id, { vote: "approve", revision: 1 });
    expect(await activeHash()).toBe(before);

    const votes = await Promise.all([
      refusal(approve(pending, max)),
      refusal(approve(pending, max)),
    ]);
    expect(votes.sort()).toEqual(["not refused", "wrong_state"]);
    expect(await activeHash()).toBe(looser.hash);
    expect((await max.policyHistory())[0]).toMatchObject({
      by: "eva@example.com",
      reason: "Fewer asks.",
      approvedBy: ["max@example.com"],
      action: pending.id,
    });
    const activations = (await logOf(gate)).filter(({ event }) => event === "policy.activated");
    expect(activations).toHaveLength(2);
  });

  it("holds a new role and a key that can execute, and gives each once approved", async () => {
    const { eva, max, approve, rolesOf, core } = await openOffice(await newStore());
    const added = await eva.addPerson({ email: CY, roles: ["finance"] });
    const key = await eva.createKey({ name: "worker", roles: ["executor"] });
    expect(added.pending.summary).toBe("Give cy@example.com the roles: finance");
    expect(await rolesOf(CY)).toBeUndefined();
    expect(await refusal(core.authenticate(key.key, "http"))).toBe("unauthorized");
    for (const { pending } of [added, key]) {
      expect((await approve(pending, max)).state).toBe("succeeded");
    }
    expect(await rolesOf(CY)).toEqual(["finance"]);
    expect(await core.authenticate(key.key, "http")).toMatchObject({ id: key.id });
  });
});

describe("what waits", () => {
  it.each([
    ["is removed", (document) => delete document.administration],
    ["goes to another role", (document) => (document.administration.approvers = "ops")],
    ["gets more time", (document) => (document.administration.timeout = "30d")],
    [
      "lets auditors approve",
      (document) =>
        document.tools.refund.rules.push({ then: "ask", approvers: "auditor", quorum: 2 }),
    ],
  ])("a policy whose administration %s", async (_, change) => {
    const { put } = await openOffice();
    expect((await put(administered(change))).active).toBe(false);
  });

  it("a lower quorum, which then needs the higher one", async () => {
    const { put, gate, approve, max } = await openOffice();
    const strict = administered((document) => (document.administration.quorum = 2));
    expect((await put(strict)).active).toBe(true);
    const { pending } = await put(administered());
    expect((await approve(pending, max)).state).toBe("pending");
    const third = await gate.person(CY, ["admin"]);
    expect((await approve(pending, third)).state).toBe("succeeded");
  });

  it("a rollback to a looser policy, and none to a tighter one", async () => {
    const { put, eva, max, approve, activeHash } = await openOffice();
    const [first, tighter] = [await activeHash(), withLimit(10)];
    await put(tighter);
    await approve((await eva.rollBackPolicy({ hash: first.slice(0, 8) })).pending, max);
    expect(await activeHash()).toBe(first);
    expect(await eva.rollBackPolicy({ hash: tighter.hash })).toMatchObject({ active: true });
  });

  it("only the part of a change of roles that gives", async () => {
    const { eva, rolesOf } = await openOffice();
    const { pending } = await eva.changePerson("ben@example.com", { roles: ["ops", "auditor"] });
    expect(pending.args).toMatchObject({ gains: ["ops"] });
    expect(await rolesOf("ben@example.com")).toEqual(["auditor"]);
  });

  it("a role for the only other admin, who can approve it", async () => {
    const { eva, max, approve } = await openOffice();
    const { pending } = await eva.changePerson("max@example.com", { roles: ["admin", "ops"] });
    expect((await approve(pending, max)).state).toBe("succeeded");
  });

  it("someone who is added again, even with no role", async () => {
    const { eva, rolesOf } = await openOffice();
    await eva.removePerson("ben@example.com");
    const { pending } = await eva.addPerson({ email: "Ben@Example.com", roles: [] });
    expect([pending.state, await rolesOf("ben@example.com")]).toEqual(["pending", undefined]);
  });

  it("not an auditor, an agent's key or a revocation, and nothing without the setting", async () => {
    const { eva, max } = await openOffice();
    const key = await eva.createKey({ name: "bot", roles: ["agent"] });
    await eva.addPerson({ email: CY, roles: ["auditor"] });
    await eva.revokeKey(key.id);
    expect((await max.list()).items).toEqual([]);
    const plain = await openOffice({ policy: deskPolicy() });
    expect((await plain.put(withLimit(100))).active).toBe(true);
  });

  it("an edited file at a start, which asks once and not again after a no", async () => {
    const data = scratchFolder();
    const policy = join(data, "askfirst.json");
    const warnings = [];
    const save = ({ document }, ahead) => {
      writeFileSync(policy, JSON.stringify(document));
      utimesSync(policy, new Date(), new Date(Date.now() + ahead));
    };
    const start = async () =>
      (await openCore({ data, policy, warn: (text) => warnings.push(text) })).close();
    save(administered(), 0);
    const { max, activeHash } = await openOffice({ data, policy, clock: { now: Date.now } });
    save(withLimit(100), 1000);
    await start();
    await start();
    const { items } = await max.list();
    expect([items.length, await activeHash()]).toEqual([1, administered().hash]);
    await max.reject(items[0].id, { revision: 1 });
    await start();
    expect(warnings.map((text) => /waits|was rejected/.exec(text)?.[0])).toEqual([
      "waits",
      "waits",
      "was rejected",
    ]);
    save(withLimit(10), 2000);
    await start();
    expect(await activeHash()).toBe(withLimit(10).hash);
  });
});

describe("a waiting change", () => {
  it("ends if what it was compared with changes", async () => {
    const { put, eva, max, approve, activeHash } = await openOffice();
    const policy = (await put(withLimit(100))).pending;
    const roles = (await eva.changePerson("ben@example.com", { roles: ["finance", "ops"] }))
      .pending;
    await put(withLimit(10));
    await max.changePerson("ben@example.com", { roles: [] });
    for (const pending of [policy, roles]) {
      expect((await max.get(pending.id)).reason.code).toBe("change_outdated");
      expect(await refusal(approve(pending, max))).toBe("wrong_state");
    }
    expect(await activeHash()).toBe(withLimit(10).hash);
  });

  it("ends with its author's rights, and at its deadline", async () => {
    const { put, max, gate, activeHash } = await openOffice();
    const [hers, his] = [await put(withLimit(100)), await put(withLimit(200), max)];
    await max.removePerson("eva@example.com");
    await gate.advance("3d");
    expect((await max.get(hers.pending.id)).reason.code).toBe("author_gone");
    expect((await max.get(his.pending.id)).state).toBe("expired");
    expect(await activeHash()).toBe(administered().hash);
  });

  it("cannot be edited, made to stand, or seen by a program, and its no holds nothing", async () => {
    const { put, max, edit, executor, gate, claim } = await openOffice();
    const { pending } = await put(withLimit(100));
    const standing = { for: "agent", until: "1h", calls: 5 };
    expect(await refusal(edit(pending, {}, max))).toBe("edit_refused");
    expect(await refusal(max.approve(pending.id, { revision: 1, standing }))).toBe(
      "invalid_request",
    );
    expect(await refusal(claim(pending))).toBe("not_found");
    for (const program of [executor, gate.agent("askfirst")]) {
      expect((await program.list()).items).toEqual([]);
      expect(await refusal(program.cancel(pending.id))).toBe("not_found");
    }
    await max.reject(pending.id, { revision: 1 });
    expect(await max.holds()).toEqual([]);
  });
});

describe("one admin as two people", () => {
  it("cannot approve what came from a key that they made, or from a key of that key's", async () => {
    const { eva, max, approve, core } = await openOffice();
    let holder = eva;
    for (const name of ["first", "second"]) {
      const { key, pending } = await holder.createKey({ name, roles: ["admin"] });
      await approve(pending, max);
      holder = core.api(await core.authenticate(key, "http"));
      const added = await holder.addPerson({ email: `${name}@example.com`, roles: ["finance"] });
      expect(await refusal(approve(added.pending, eva))).toBe("not_eligible");
    }
  });

  it("cannot invite anyone, or use an invitation that they kept from before", async () => {
    const { gate, core, eva, put } = await openOffice({ policy: deskPolicy() });
    const by = await core.authenticate(await gate.token("eva@example.com"), "http");
    await eva.addPerson({ email: CY, roles: ["finance"] });
    await eva.addPerson({ email: "di@example.com", roles: ["finance"] });
    const { secret } = await redeemLink(core, await invite(core, by, CY, 60_000));
    const kept = await invite(core, by, "di@example.com", 60_000);
    await put(administered());
    expect(await refusal(core.authenticate(secret, "console"))).toBe("unauthorized");
    expect(await refusal(redeemLink(core, kept))).toBe("unauthorized");
    expect(await refusal(invite(core, by, "di@example.com", 60_000))).toBe("own_sign_in");
    await redeemLink(core, await invite(core, by, "eva@example.com", 60_000));
  });

  it("cannot change the shared policy, or approve its change, from another tenant", async () => {
    const { gate, put, approve } = await openOffice();
    const other = await gate.person("eva@example.com", ["admin"], { tenant: "acme" });
    expect(await refusal(put(withLimit(10), other))).toBe("forbidden");
    expect(await refusal(approve((await put(withLimit(100))).pending, other))).toBe("not_found");
    expect(JSON.stringify([await other.getPolicy(), await other.policyHistory()])).not.toContain(
      "loja",
    );
  });
});

it("lets the owner override, with a warning and an entry that the history shows", async () => {
  const data = scratchFolder();
  const { gate, admin } = await openDesk({ data, policy: deskPolicy() });
  await gate.applyPolicy(administered());
  expect((await gate.applyPolicy(withLimit(100))).state).toBe("pending");
  const warnings = [];
  const core = await openCore({
    data,
    policy: null,
    now: gate.clock.now,
    warn: (text) => warnings.push(text),
  });
  await core.applyPolicy(withLimit(100), "cli", undefined, { override: "Max is away." });
  await core.close();
  expect(warnings).toEqual([expect.stringMatching(/^OVERRIDE/)]);
  expect((await admin.policyHistory())[0]).toMatchObject({
    hash: withLimit(100).hash,
    override: "Max is away.",
  });
  expect((await logOf(gate)).map(({ event }) => event)).toContain("administration.overridden");
});

it("words what got looser in the approver's language", async () => {
  const { put, max } = await openOffice();
  const { pending } = await put(withLimit(100));
  const linesIn = (locale) => changeSections(pending, locale)[0].lines;
  expect(linesIn("pt-BR")).toHaveLength(linesIn("en").length);
  expect(linesIn("pt-BR")).toEqual([
    expect.stringContaining("era 50 USD por alvo"),
    expect.stringMatching(/^refund: A regra refund#1 permite .*100,00.*Antes: .*50,00/),
  ]);
  await max.approve(pending.id, { revision: 1 });
  await max.changePerson("max@example.com", { locale: "pt-BR" });
  expect((await max.policyHistory())[0].looser).toEqual(linesIn("pt-BR"));
});

it("backtests a change that only turns observe on by the calls that would then run", async () => {
  const { put, refund } = await openOffice();
  await Promise.all([refund(10, "c_1"), refund(400, "c_2"), refund(500, "c_3")]);
  const { pending } = await put(
    administered((document) => Object.assign(document, { observe: true })),
  );
  expect(changeSections(pending, "en")[2].lines).toEqual([
    "Recent calls replayed: 3. Decided differently: 2.",
    "refund: 2 would run unenforced, and not ask.",
  ]);
});
