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
});
