import { expect, it } from "vitest";
import { openDesk, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";

onEachStore((newStore) => {
  const open = async () => openDesk(await newStore());
  const beat = { attempt: "first" };

  it("withdraws what the run has waiting or approved, and an unfreeze brings none back", async () => {
    const { gate, ana, executor, refund, approve, claim, stateOf } = await open();
    const inRun = (amount, customer) => refund(amount, customer, { run: "r" });
    const [pressed, waiting] = [await inRun(400, "c_1"), await inRun(400, "c_2")];
    const [approved, allowed] = [await approve(await inRun(400, "c_3")), await inRun(5, "c_4")];
    const running = (await claim(await inRun(5, "c_5"))).action;
    const spared = [
      await refund(400, "c_6", { run: "s" }),
      await refund(400, "c_7", { run: "r", as: gate.agent("other") }),
    ];

    const stopped = await ana.stop(pressed.id, { reason: "Looping." });
    expect(stopped).toMatchObject({ frozen: true, agent: "bot", run: "r", withdrawn: 4 });
    expect(stopped.action.message).toMatch(/stopped it.*Looping/);
    expect(await refusal(approve(waiting))).toBe("wrong_state");
    await ana.unfreeze(stopped.id);
    for (const action of [pressed, waiting, approved, allowed]) {
      expect(await stateOf(action)).toBe("cancelled");
      expect(await refusal(claim(action))).toBe("wrong_state");
    }
    expect((await executor.heartbeat(running.id, beat)).stop).toBe(true);
    expect(await refusal(claim(running))).toBe("wrong_state");
    for (const { id } of spared) expect((await ana.get(id)).state).toBe("pending");
    expect((await refund(5, "c_2")).state).toBe("pending");
  });

  it("withdraws the run's actions that arrive in the same batch, also if it is frozen already", async () => {
    const { ana, refund, stateOf } = await open();
    const pressed = await refund(400, "c_1", { run: "r" });
    const [late] = await Promise.all([
      refund(400, "c_2", { run: "r" }),
      ana.freeze({ agent: "bot", run: "r" }),
      ana.stop(pressed.id),
    ]);
    expect([await stateOf(pressed), await stateOf(late)]).toEqual(["cancelled", "cancelled"]);
  });

  it.each(["has no run", "was erased"])("stops only the action if it %s", async (how) => {
    const { gate, ana, executor, refund, claim } = await open();
    const more = how === "was erased" ? { run: "r" } : {};
    const [one, other] = [await refund(5, "c_1", more), await refund(5, "c_2", more)];
    await Promise.all([claim(one), claim(other)]);
    if (how === "was erased") await gate.erase({ subject: "c_1" });

    expect(await ana.stop(one.id)).toMatchObject({ frozen: false, withdrawn: 0 });
    expect(await ana.freezes()).toEqual([]);
    expect((await executor.heartbeat(one.id, beat)).stop).toBe(true);
    expect((await executor.heartbeat(other.id, beat)).stop).toBe(false);
    expect((await refund(5, "c_3", more)).state).toBe("approved");
    expect((await refund(5, "c_1")).state).toBe("pending");
  });
});

it("a freeze of a name that only looks like an agent's is refused, and names that agent", async () => {
  const { admin, refund } = await openDesk();
  await refund(10);
  for (const agent of ["Bot", "b-o-t"]) {
    await expect(admin.freeze({ agent })).rejects.toThrow(/Nothing was frozen.*"bot"/);
  }
  await admin.freeze({ agent: "tomorrows" });
  expect(await admin.freezes()).toMatchObject([{ agent: "tomorrows" }]);
});
