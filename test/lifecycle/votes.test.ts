import { expect, it } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { deskPolicy, logOf, openDesk, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";

onEachStore((newStore) => {
  const open = async (options) => openDesk({ ...(await newStore()), ...options });

  it("runs nothing before enough distinct people approve", async () => {
    const { ben, refund, approve, claim } = await open();
    const action = await refund(9000);
    expect(await refusal(claim(action))).toBe("wrong_state");
    expect(await approve(action)).toMatchObject({ state: "pending", quorum: 2 });
    expect(await refusal(approve(action))).toBe("already_voted");
    expect(await refusal(claim(action))).toBe("wrong_state");
    expect((await approve(action, ben)).votes.map(({ by }) => by)).toEqual([
      "ana@example.com",
      "ben@example.com",
    ]);
    expect((await claim(action)).action.state).toBe("running");
  });

  it("takes no vote from a key, an admin, someone without the role or the user acted for", async () => {
    const { gate, bot, admin, ana, refund, approve, stateOf } = await open();
    const action = await refund(400, "c_1", { user: "Ana <ANA@example.com>" });
    const boss = await gate.person("boss@example.com", ["admin"]);
    const clerk = await gate.person("clerk@example.com", ["support"]);
    const codes = await Promise.all(
      [bot, admin, boss, clerk, ana].map((who) => refusal(approve(action, who))),
    );
    expect(codes).toEqual([
      "forbidden",
      "forbidden",
      "not_eligible",
      "not_eligible",
      "not_eligible",
    ]);
    expect(await stateOf(action)).toBe("pending");
    const refused = (await logOf(gate)).filter(({ event }) => event === "command.refused");
    expect(refused.map((entry) => entry.action)).toEqual(Array(5).fill(action.id));
  });

  it("gives each role that a rule names a seat of its own", async () => {
    const policy = deskPolicy(({ tools }) => {
      tools.refund.rules.push(
        { if: { amount: { above: 100 } }, then: "ask", approvers: "legal" },
        { if: { amount: { above: 200 } }, then: "ask", approvers: "finance" },
      );
    });
    const { ben, refund, approve } = await open({ policy });
    const action = await refund(400);
    expect((await approve(action)).state).toBe("pending");
    expect((await approve(action, ben)).state).toBe("approved");
  });

  it("stops counting the vote of someone who lost the role, even after the approval", async () => {
    const { admin, ana, ben, refund, approve, claim, bot } = await open();
    const action = await approve(await refund(400));
    await admin.changePerson("ana@example.com", { roles: [] });
    expect(await refusal(claim(action))).toBe("wrong_state");
    expect(await bot.get(action.id)).toMatchObject({ state: "pending", votes: [] });
    await admin.removePerson("ana@example.com");
    expect(await refusal(ana.list())).toBe("unauthorized");
    expect((await approve(action, ben)).state).toBe("approved");
  });

  it("settles a race between an approval and a rejection one way only", async () => {
    const { ben, refund, approve, reject } = await open();
    const action = await refund(400);
    const codes = await Promise.all([approve(action, ben), reject(action)].map(refusal));
    expect(codes.sort()).toEqual(["not refused", "wrong_state"]);
  });

  it("makes an edit a new revision, with no votes and the same deadline", async () => {
    const { gate, ben, refund, approve, edit } = await open();
    const action = await refund(9000);
    await approve(action, ben);
    await gate.advance("10m");
    const edited = await edit(action, { customer: "c_1", amount: 8000 });
    expect(edited).toMatchObject({ state: "pending", revision: 2, expiresAt: action.expiresAt });
    expect(edited.votes).toMatchObject([{ by: "ana@example.com" }]);
    expect(await refusal(approve(action, ben))).toBe("stale_revision");
    expect((await approve(edited, ben)).state).toBe("approved");
    expect(
      (await logOf(gate)).find(({ event }) => event === "action.edited").payload,
    ).toMatchObject({
      by: "ana@example.com",
      before: { amount: 9000 },
      after: { amount: 8000 },
    });
  });

  it.each([
    ["raised the amount", { customer: "c_1", amount: 401 }],
    ["sent the money elsewhere", { customer: "c_2", amount: 10 }],
  ])("does not count an editor who %s", async (_, args) => {
    const { ben, refund, approve, edit } = await open();
    const edited = await edit(await refund(400), args);
    expect(edited).toMatchObject({ state: "pending", votes: [] });
    expect(await refusal(approve(edited))).toBe("not_eligible");
    const again = await edit(edited, { ...args, note: "same money" });
    expect(again).toMatchObject({ state: "pending", votes: [] });
    expect((await approve(again, ben)).state).toBe("approved");
  });

  it("drops the facts when an edit changes the target", async () => {
    const { refund, edit } = await open();
    const action = await refund(9000, "c_1", { facts: { owner: "default" } });
    const same = await edit(action, { customer: " C_1", amount: 8000 });
    expect(same.facts).toEqual({ owner: "default" });
    expect((await edit(same, { customer: "c_2", amount: 8000 })).facts).toBeUndefined();
  });

  it("lets a suggestion be done by hand, and never claimed", async () => {
    const { ana, propose, approve, claim } = await open();
    const action = await propose("file_report", { text: "Notice" });
    expect(await refusal(approve(action))).toBe("wrong_state");
    expect((await ana.markDone(action.id, { revision: 1 })).state).toBe("handled");
    expect(await refusal(claim(action))).toBe("wrong_state");
  });

  it("makes the next role eligible only once the ask has escalated", async () => {
    const { gate, refund, approve } = await open();
    const lead = await gate.person("lead@example.com", ["finance-lead"]);
    const action = await refund(400);
    expect(await refusal(approve(action, lead))).toBe("not_eligible");
    expect((await lead.list()).items).toEqual([]);
    gate.clock.advance("1h");
    expect((await lead.list()).items).toMatchObject([{ id: action.id }]);
    expect((await approve(action, lead)).state).toBe("approved");
  });

  it("lets escalation fill no seat that a rule names", async () => {
    const policy = deskPolicy(({ tools }) => {
      tools.refund.rules.push({ if: { amount: { above: 100 } }, then: "ask", approvers: "legal" });
    });
    const { gate, refund, approve } = await open({ policy });
    const lead = await gate.person("lead@example.com", ["finance-lead"]);
    const action = await refund(400);
    await gate.advance("1h");
    expect(await refusal(approve(action, lead))).toBe("not_eligible");
  });

  it("judges a voter by the roles held at the commit, not at the sign-in", async () => {
    const { gate, admin, refund } = await open();
    const core = coreOf(gate);
    const ben = core.api(await core.authenticate(await gate.token("ben@example.com"), "http"));
    const { id } = await refund(400);
    await admin.changePerson("ben@example.com", { roles: [] });
    expect(await refusal(ben.reject(id, { revision: 1 }))).toBe("not_eligible");
    await admin.removePerson("ben@example.com");
    expect(await refusal(ben.reject(id, { revision: 1 }))).toBe("unauthorized");
  });

  it("keeps the deadline when an edit meets a rule with a shorter timeout", async () => {
    const policy = deskPolicy(({ tools }) => {
      tools.refund.rules.push({ if: { amount: { above: 1000 } }, then: "ask", timeout: "10m" });
    });
    const { gate, ben, refund, approve, edit } = await open({ policy });
    const action = await refund(400);
    await gate.advance("30m");
    const edited = await edit(action, { customer: "c_1", amount: 2000 });
    expect(edited.expiresAt).toBe(action.expiresAt);
    expect((await approve(edited, ben)).state).toBe("approved");
  });

  it("does not count an editor who took the amount out, which may mean all of it", async () => {
    const policy = deskPolicy(({ tools }) => {
      tools.credit.args.amount.optional = true;
    });
    const { propose, edit } = await open({ policy });
    const action = await propose("credit", { customer: "c_1", amount: 400 });
    expect(await edit(action, { customer: "c_1" })).toMatchObject({ state: "pending", votes: [] });
  });

  it("takes a vote on an ask whose seats were filled by a change of roles", async () => {
    const policy = deskPolicy(({ tools }) => {
      tools.refund.rules.push(
        { if: { amount: { above: 100 } }, then: "ask", approvers: "legal" },
        { if: { amount: { above: 200 } }, then: "ask", approvers: "finance" },
      );
    });
    const { admin, ben, refund, approve, claim } = await open({ policy });
    const action = await approve(await approve(await refund(400)), ben);
    await admin.changePerson("ana@example.com", { roles: ["finance"] });
    expect(await refusal(claim(action))).toBe("wrong_state");
    await admin.changePerson("ana@example.com", { roles: ["legal"] });
    expect(await approve(action)).toMatchObject({ state: "approved", votes: [{}, {}] });
  });
});
