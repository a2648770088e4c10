import { expect, it } from "vitest";
import { openDesk, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";

onEachStore((newStore) => {
  const open = async (options) => openDesk({ ...(await newStore()), ...options });

  it("blocks the same class and target after a no, under any amount, run, spelling or tool", async () => {
    const { propose, refund, reject } = await open();
    await reject(await refund(400), { reason: "Already refunded." });
    const retries = await Promise.all([
      refund(400),
      refund(40, "c_1", { run: "another" }),
      refund(40, " Ｃ_1\u200b"),
      propose("credit", { customer: "c_1", amount: 40 }),
    ]);
    for (const retry of retries) {
      expect(retry).toMatchObject({ state: "blocked", reason: { code: "held" } });
      expect(retry.message).toMatch(/Already refunded\..*Do not retry/);
    }
    expect((await refund(40, "c_2")).state).toBe("approved");
  });

  it("ends the agent's waiting actions on that target, and makes other agents ask", async () => {
    const { gate, refund, reject, claim, stateOf } = await open();
    const other = gate.agent("other");
    const [piece, sibling, elsewhere] = [
      await refund(20),
      await refund(300),
      await refund(300, "c_2"),
    ];
    const theirs = await refund(20, "c_1", { as: other });
    await reject(await refund(400));
    expect(await Promise.all([piece, sibling, elsewhere].map(stateOf))).toEqual([
      "blocked",
      "blocked",
      "pending",
    ]);
    expect(await refusal(claim(theirs))).toBe("wrong_state");
    expect(await refund(5, "c_1", { as: other })).toMatchObject({
      state: "pending",
      reason: { code: "hold_needs_approval" },
    });
  });

  it("holds each recipient of a rejected email", async () => {
    const { propose, reject } = await open();
    await reject(await propose("email", { to: "a@x.example, b@x.example", body: "1" }));
    expect((await propose("email", { to: "Bea <B@x.example>", body: "2" })).state).toBe("blocked");
  });

  it("holds only the identical call when there is no target", async () => {
    const { propose, reject, stateOf } = await open();
    const twin = await propose("restart", { service: "db" }, { run: "other" });
    await reject(await propose("restart", { service: "db" }));
    expect(await stateOf(twin)).toBe("blocked");
    expect((await propose("restart", { service: "db" })).state).toBe("blocked");
    expect((await propose("restart", { service: "cache" })).state).toBe("approved");
  });

  it("ends a hold after 24 hours, or when a reviewer lifts it", async () => {
    const { gate, ana, bot, refund, reject } = await open();
    await reject(await refund(400, "c_1"));
    await reject(await refund(400, "c_2"));
    const hold = (await ana.holds()).find(({ action }) => action.targets[0] === "c_2");
    expect(await refusal(bot.liftHold(hold.id))).toBe("forbidden");
    await ana.liftHold(hold.id);
    expect((await refund(40, "c_2")).state).toBe("approved");
    await gate.advance(86_399);
    expect((await refund(40, "c_1")).state).toBe("blocked");
    await gate.advance(1);
    expect((await refund(40, "c_1")).state).toBe("approved");
    expect(await ana.holds()).not.toContainEqual(expect.objectContaining({ effect: "block" }));
  });

  const doubts = {
    "a request for changes": ({ ana }, action) => ana.requestChanges(action.id, { revision: 1 }),
    "a rejection of only this call": ({ reject }, action) => reject(action, { scope: "call" }),
    "an edit": ({ edit }, action) => edit(action, { customer: "c_1", amount: 250 }),
    "an edit to another target": ({ edit }, action) => edit(action, { customer: "c_2", amount: 9 }),
    "a Stop": ({ ana }, action) => ana.stop(action.id),
    "an expiry": ({ gate }) => gate.clock.advance("4h"),
    "a cancelled ask": ({ bot }, action) => bot.cancel(action.id),
    "an unknown outcome": async ({ approve, claim, report }, action) => {
      await claim(await approve(action));
      await report(action, "unknown");
    },
  };

  it.each(Object.keys(doubts))("asks after %s, until a person approves one", async (name) => {
    const desk = await open();
    await doubts[name](desk, await desk.refund(400));
    const piece = await desk.refund(10);
    expect(piece).toMatchObject({ state: "pending", reason: { code: "hold_needs_approval" } });
    await desk.approve(piece);
    expect((await desk.refund(11)).state).toBe("approved");
  });

  it("runs an edited call, and makes a piece that was allowed before the edit ask", async () => {
    const { refund, edit, claim, stateOf } = await open();
    const piece = await refund(49);
    const edited = await edit(await refund(400), { customer: "c_1", amount: 250 });
    expect((await claim(edited)).action.state).toBe("running");
    expect(await refusal(claim(piece))).toBe("wrong_state");
    expect(await stateOf(piece)).toBe("pending");
    expect((await refund(49, "c_2")).state).toBe("approved");
  });

  it("previews what a rejection ends, and ends nothing that the person did not see", async () => {
    const { ana, ben, refund, approve, reject, stateOf } = await open();
    const [asked, sibling] = [await refund(400), await refund(300)];
    const preview = async (scope) =>
      (await ana.preview(asked.id, { vote: "reject", revision: 1, scope })).ends;
    const first = await preview("target");
    expect(first).toMatchObject({ count: 1, items: [{ id: sibling.id, state: "pending" }] });
    expect((await preview("call")).count).toBe(0);
    expect(await ana.holds()).toEqual([]);

    await approve(sibling, ben);
    expect(await refusal(reject(asked, { seen: first.seen }))).toBe("stale_revision");
    expect([await stateOf(asked), await stateOf(sibling)]).toEqual(["pending", "approved"]);
    const { items, seen } = await preview("target");
    expect(items).toMatchObject([{ state: "approved", approvedBy: ["ben@example.com"] }]);
    await reject(asked, { seen });
    expect(await stateOf(sibling)).toBe("blocked");
  });

  it("freezes proposals and claims for a run, an agent or the tenant", async () => {
    const { gate, ana, admin, propose, claim } = await open();
    const search = async (more) => (await propose("search", {}, more)).state;
    const other = gate.agent("other");
    const waiting = await propose("search", {}, { run: "r" });
    const run = await ana.freeze({ run: "r" });
    expect([await search({ run: "r" }), await search({ run: "s" })]).toEqual([
      "blocked",
      "approved",
    ]);
    expect(await refusal(claim(waiting))).toBe("frozen");
    await ana.unfreeze(run.id);
    expect((await claim(waiting)).action.state).toBe("running");
    await ana.freeze({ agent: "bot" });
    expect([await search(), await search({ as: other })]).toEqual(["blocked", "approved"]);
    expect(await refusal(ana.freeze({}))).toBe("forbidden");
    const all = await admin.freeze({});
    expect(await search({ as: other })).toBe("blocked");
    expect(await refusal(other.unfreeze(all.id))).toBe("forbidden");
  });

  it("keeps a rejection's hold when a person approves another agent's call", async () => {
    const { gate, refund, approve, reject } = await open();
    await reject(await refund(400));
    await approve(await refund(10, "c_1", { as: gate.agent("other") }));
    expect((await refund(10)).state).toBe("blocked");
  });
});
