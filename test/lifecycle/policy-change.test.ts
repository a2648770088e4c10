import { expect, it } from "vitest";
import { deskPolicy, logOf, openDesk, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";

onEachStore((newStore) => {
  const open = async (options) => openDesk({ ...(await newStore()), ...options });
  const withRule = (rule) => deskPolicy(({ tools }) => tools.refund.rules.push(rule));

  it("blocks at the claim what the new policy blocks", async () => {
    const { gate, refund, approve, claim, stateOf } = await open();
    const action = await approve(await refund(400));
    await gate.applyPolicy(withRule({ if: { amount: { above: 100 } }, then: "block" }));
    expect(await refusal(claim(action))).toBe("wrong_state");
    expect(await stateOf(action)).toBe("blocked");
  });

  it("keeps the votes, and asks for more, when the quorum rises", async () => {
    const { gate, bot, ben, refund, approve, claim } = await open();
    const action = await approve(await refund(400));
    await gate.applyPolicy(withRule({ if: { amount: { above: 100 } }, then: "ask", quorum: 2 }));
    expect(await refusal(claim(action))).toBe("wrong_state");
    expect(await bot.get(action.id)).toMatchObject({ state: "pending", quorum: 2, votes: [{}] });
    await approve(action, ben);
    expect((await claim(action)).action.state).toBe("running");
  });

  it("puts an allowed call before a person when the new policy asks", async () => {
    const { gate, refund, claim, stateOf } = await open();
    const action = await refund(40);
    await gate.applyPolicy(withRule({ if: { amount: { above: 1 } }, then: "ask" }));
    expect(await refusal(claim(action))).toBe("wrong_state");
    expect(await stateOf(action)).toBe("pending");
  });

  it("releases nothing when the policy gets looser", async () => {
    const { gate, refund, approve, claim } = await open();
    const action = await refund(9000);
    await gate.applyPolicy(
      deskPolicy(({ tools }) => {
        tools.refund = { class: "read" };
      }),
    );
    expect(await refusal(claim(action))).toBe("wrong_state");
    expect(await approve(action)).toMatchObject({ state: "pending", quorum: 2 });
  });

  it("is followed by every gate on the store, and is audited", async () => {
    const store = await newStore();
    const first = await openDesk(store);
    const second = await openDesk({ ...store, policy: null });
    expect((await second.refund(40, "a")).state).toBe("approved");
    const stricter = withRule({ if: { amount: { above: 1 } }, then: "block" });
    await first.gate.applyPolicy(stricter);
    expect(await second.refund(40, "b")).toMatchObject({ state: "blocked", policy: stricter.hash });
    const entries = (await logOf(second.gate)).filter(({ event }) => event === "policy.activated");
    expect(entries.at(-1).payload).toMatchObject({
      policy: stricter.hash,
      previous: deskPolicy().hash,
    });
  });

  it("runs nothing on a store that has no policy", async () => {
    const { refund } = await open({ policy: null });
    expect(await refusal(refund(1))).toBe("no_policy");
  });

  const withMoney = (settings) =>
    deskPolicy(({ classes }) => Object.assign(classes.money, settings));

  it("lets nothing claim an approval once its tool may only be suggested", async () => {
    const { gate, bot, refund, approve, claim } = await open();
    const action = await approve(await refund(400));
    await gate.applyPolicy(withMoney({ mode: "suggest" }));
    expect(await refusal(claim(action))).toBe("wrong_state");
    expect(await bot.get(action.id)).toMatchObject({
      state: "pending",
      mode: "suggest",
      votes: [],
    });
  });

  it("expires what has outlived a shorter time to decide or to claim", async () => {
    const { gate, refund, approve, edit, claim, stateOf } = await open();
    const [voted, edited] = [await refund(400, "a"), await refund(400, "b")];
    const approved = await approve(await refund(400, "c"));
    await gate.advance("20m");
    await gate.applyPolicy(withMoney({ timeout: "10m", claimWithin: "10m", escalate: undefined }));
    const tries = [approve(voted), edit(edited, { customer: "b", amount: 300 }), claim(approved)];
    expect(await Promise.all(tries.map(refusal))).toEqual(Array(3).fill("wrong_state"));
    for (const action of [voted, edited, approved]) expect(await stateOf(action)).toBe("expired");
  });

  it("charges a waiting call to a budget that the new policy adds", async () => {
    const { gate, refund, claim } = await open();
    const [first, second] = [await refund(10, "a"), await refund(10, "b")];
    await gate.applyPolicy(
      deskPolicy(({ budgets, tools }) => {
        budgets.once = { calls: 1, per: "agent", window: "1h", exceeded: "block" };
        tools.refund.budgets.push("once");
      }),
    );
    await claim(first);
    expect(await refusal(claim(second))).toBe("wrong_state");
  });
});
