import { expect, it } from "vitest";
import { amended } from "../../src/actions/copy.ts";
import { save } from "../../src/actions/save.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { operator } from "../../src/people/actor.ts";
import { logOf, openDesk, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";

onEachStore((newStore) => {
  /** A refund that uses up its customer's allowance, and whose outcome Ana had to record. */
  async function resolvedAs(outcome) {
    const desk = await openDesk(await newStore());
    const action = await desk.refund(50);
    await desk.claim(action);
    await desk.gate.advance("10m");
    await desk.ana.resolve(action.id, { outcome });
    async function isCharged() {
      for (const { id } of await desk.ana.holds()) await desk.ana.liftHold(id);
      const next = await desk.refund(1);
      await desk.bot.cancel(next.id);
      return next.decision === "ask";
    }
    const alerts = async () =>
      (await logOf(desk.gate)).filter(({ event }) => event === "action.contradicted").length;
    return { ...desk, action, isCharged, alerts };
  }

  it("keeps a success that is reported after 'no effect', and charges it once", async () => {
    const { action, bot, ana, report, isCharged, alerts } = await resolvedAs("failed");
    expect(await isCharged()).toBe(false);
    for (let attempt = 0; attempt < 2; attempt++) await report(action, "succeeded", { id: "re_1" });
    expect(await bot.get(action.id)).toMatchObject({
      state: "succeeded",
      reason: { code: "effect_reported" },
      result: { id: "re_1" },
    });
    expect(await ana.holds()).toMatchObject([{ effect: "ask" }]);
    expect([await isCharged(), await alerts()]).toEqual([true, 1]);
    expect(await refusal(report(action, "failed"))).toBe("wrong_state");

    await ana.resolve(action.id, { outcome: "succeeded" });
    expect((await report(action, "succeeded")).reason.code).toBe("resolved");
    expect(await refusal(ana.resolve(action.id, { outcome: "failed" }))).toBe("wrong_state");
  });

  it("charges it too if the stored resolution does not say what it released", async () => {
    const { gate, action, report, isCharged } = await resolvedAs("failed");
    await coreOf(gate).write({
      actor: operator("default", "cli"),
      name: "forget",
      run: (context) =>
        save(context, amended(context.draft.action(action.id), { released: undefined }), {}),
    });
    await report(action, "succeeded");
    expect(await isCharged()).toBe(true);
  });

  it("releases nothing on a failure that is reported after 'it took effect', until a person does", async () => {
    const { action, ana, report, isCharged, alerts } = await resolvedAs("succeeded");
    expect(await report(action, "failed", { error: "Declined." })).toMatchObject({
      state: "succeeded",
      reason: { code: "no_effect_reported" },
      result: { error: "Declined." },
    });
    expect([await isCharged(), await alerts()]).toEqual([true, 1]);
    expect((await ana.resolve(action.id, { outcome: "failed" })).state).toBe("failed");
    expect(await isCharged()).toBe(false);
  });

  it("keeps the receipt of a late report that agrees, and alerts nobody", async () => {
    const { action, report, alerts } = await resolvedAs("succeeded");
    expect((await report(action, "succeeded", { id: "re_1" })).result).toEqual({ id: "re_1" });
    expect(await alerts()).toBe(0);
  });
});
