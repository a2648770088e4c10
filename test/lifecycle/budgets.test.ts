import { expect, it } from "vitest";
import { deskPolicy, openDesk } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";

onEachStore((newStore) => {
  const open = async (options) => openDesk({ ...(await newStore()), ...options });
  const allowedOf = (actions) => actions.filter(({ decision }) => decision === "allow").length;

  it("holds an allowance under concurrency, across gates on one store", async () => {
    const store = await newStore();
    const desks = [await openDesk(store), await openDesk(store)];
    const burst = (customerOf) =>
      Promise.all(
        Array.from({ length: 20 }, (_, i) =>
          desks[i % 2].refund(49, customerOf(i), { run: `r${i}` }),
        ),
      );
    expect(allowedOf(await burst(() => "c_1"))).toBe(1);
    expect(allowedOf(await burst((i) => `other_${i}`))).toBe(9);
  });

  it("dates a charge at the claim, and frees it exactly one window later", async () => {
    const { gate, bot, refund, claim, report } = await open();
    const action = await refund(50);
    await gate.advance("30m");
    await claim(action);
    await report(action, "succeeded");
    await gate.advance(86_400 - 0.001);
    const early = await refund(1);
    expect(early.reason.code).toBe("allowance_exceeded");
    await gate.advance(0.001);
    expect((await refund(50)).state).toBe("approved");
    expect((await bot.get(early.id)).state).toBe("pending");
  });

  it("counts an open reservation however old it is", async () => {
    const policy = deskPolicy(({ budgets }) => {
      budgets["per-customer"].window = "1m";
    });
    const { gate, refund } = await open({ policy });
    await refund(50);
    await gate.advance("30m");
    expect((await refund(1)).state).toBe("pending");
  });

  it("counts older charges again when the policy lengthens a window", async () => {
    const policy = deskPolicy(({ budgets }) => {
      budgets["per-customer"].window = "1m";
    });
    const { gate, bot, refund } = await open({ policy });
    const pay = bot.guard("refund", () => {});
    await pay({ customer: "c_1", amount: 30 });
    await gate.advance("2m");
    await pay({ customer: "c_1", amount: 15 });
    await gate.applyPolicy(deskPolicy());
    expect([(await refund(6)).state, (await refund(5)).state]).toEqual(["pending", "approved"]);
  });

  it("releases a charge only when there was certainly no effect", async () => {
    const { ana, bot, refund, claim, report } = await open();
    await bot.cancel((await refund(50)).id);
    const failed = await refund(50);
    await claim(failed);
    await report(failed, "failed");
    const lost = await refund(50);
    expect(lost.state).toBe("approved");
    await claim(lost);
    await report(lost, "unknown");
    for (const hold of await ana.holds()) await ana.liftHold(hold.id);
    expect((await refund(1)).reason.code).toBe("allowance_exceeded");
    await ana.resolve(lost.id, { outcome: "failed" });
    expect((await refund(50)).state).toBe("approved");
  });

  it("reserves nothing for a pending ask, and checks the cap again at each approval", async () => {
    const { refund, approve, stateOf } = await open();
    const asks = await Promise.all(
      ["a", "b", "c", "d", "e"].map((customer) => refund(5000, customer)),
    );
    expect(asks.map(({ state }) => state)).toEqual(Array(5).fill("pending"));
    await Promise.allSettled(asks.map((ask) => approve(ask)));
    expect((await Promise.all(asks.map(stateOf))).sort()).toEqual([
      ...Array(4).fill("approved"),
      "blocked",
    ]);
    expect((await refund(0.01, "f")).reason.code).toBe("cap_exceeded");
  });

  it("does not charge an approved call to the allowance", async () => {
    const { refund, approve, claim } = await open();
    await claim(await approve(await refund(400)));
    expect((await refund(50)).state).toBe("approved");
  });

  it("charges the cap for what a person did by hand", async () => {
    const policy = deskPolicy(({ budgets, tools }) => {
      budgets.filings = { calls: 1, per: "tenant", window: "24h", exceeded: "block" };
      tools.file_report.budgets = ["filings"];
    });
    const { ana, propose } = await open({ policy });
    await ana.markDone((await propose("file_report", { text: "1" })).id, { revision: 1 });
    expect((await propose("file_report", { text: "2" })).reason.code).toBe("cap_exceeded");
  });
});
