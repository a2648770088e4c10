import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { usedGrantsInMemory, verifyGrant } from "../../src/client/index.ts";
import { openDesk, refusal } from "../support/desk.ts";
import { onEachStore, scratchFolder } from "../support/stores.ts";

onEachStore((newStore) => {
  const open = async (options) => openDesk({ ...(await newStore()), ...options });

  it("grants one of many claims, and the same grant again to the same attempt", async () => {
    const { gate, refund, approve, claim } = await open();
    const action = await approve(await refund(400));
    const claims = await Promise.allSettled(
      ["first", "b", "c", "d"].map((attempt) => claim(action, attempt)),
    );
    expect(claims.map(({ status }) => status)).toEqual([
      "fulfilled",
      "rejected",
      "rejected",
      "rejected",
    ]);
    expect((await claim(action)).grant).toBe(claims[0].value.grant);
    expect(await refusal(gate.executor("thief").claim(action.id, { attempt: "first" }))).toBe(
      "wrong_state",
    );
  });

  it("gives one grant to a claim and its repeat that share a commit with the report", async () => {
    const { gate, refund, claim, report } = await open();
    const action = await refund(40);
    const [first, again, ended] = await Promise.all([
      claim(action),
      claim(action),
      report(action, "succeeded"),
    ]);
    expect([again.grant, ended.state]).toEqual([first.grant, "succeeded"]);
    const expected = { tool: "refund", args: action.args, tenant: "default" };
    const verified = verifyGrant(first.grant, {
      ...expected,
      keys: gate.jwks(),
      used: usedGrantsInMemory(),
    });
    await expect(verified).resolves.toMatchObject({ action: action.id });
  });

  it("takes a report only from the claimant, and only one outcome", async () => {
    const { executor, refund, claim, report } = await open();
    const action = await refund(40);
    await claim(action);
    expect(await refusal(executor.report(action.id, { attempt: "b", outcome: "failed" }))).toBe(
      "not_claimant",
    );
    await report(action, "succeeded", 1);
    expect((await report(action, "succeeded", 2)).result).toBe(1);
    expect(await refusal(report(action, "failed"))).toBe("wrong_state");
    expect(await refusal(claim(action))).toBe("wrong_state");
  });

  it("expires an undecided ask at its deadline, with no sweeper", async () => {
    const { gate, refund, approve, stateOf } = await open();
    const [early, late] = [await refund(400, "a"), await refund(400, "b")];
    gate.clock.advance(4 * 3600 - 0.001);
    expect((await approve(early)).state).toBe("approved");
    gate.clock.advance(0.001);
    expect(await refusal(approve(late))).toBe("wrong_state");
    expect(await stateOf(late)).toBe("expired");
  });

  it("expires an approval that nobody claims", async () => {
    const { gate, bot, refund, approve, claim } = await open();
    const action = await approve(await refund(400));
    gate.clock.advance("1h");
    expect(await refusal(claim(action))).toBe("wrong_state");
    expect(await bot.get(action.id)).toMatchObject({
      state: "expired",
      reason: { code: "not_claimed" },
    });
  });

  it("passes more deadlines than fit one batch before it takes a vote", async () => {
    const { gate, refund, approve, bot } = await open();
    await Promise.all(Array.from({ length: 520 }, (_, i) => refund(400, `c_${i}`)));
    gate.clock.advance(1);
    const last = await refund(400, "last");
    gate.clock.advance("5h");
    expect(await refusal(approve(last))).toBe("wrong_state");
    expect((await bot.list({ state: "pending" })).items).toEqual([]);
  });

  it("calls a silent run unknown, never runs it again, and takes a late report", async () => {
    const { gate, executor, refund, claim, report, stateOf } = await open();
    const action = await refund(40);
    await claim(action);
    gate.clock.advance("4m");
    expect(await executor.heartbeat(action.id, { attempt: "first" })).toMatchObject({
      stop: false,
    });
    gate.clock.advance("4m");
    expect(await stateOf(action)).toBe("running");
    gate.clock.advance("1m");
    expect(await stateOf(action)).toBe("unknown");
    expect(await refusal(claim(action))).toBe("wrong_state");
    expect(await refusal(claim(action, "second"))).toBe("wrong_state");
    expect((await report(action, "succeeded")).state).toBe("succeeded");
  });

  it("lets a person, and no agent, resolve an unknown outcome", async () => {
    const { ana, bot, refund, claim, report } = await open();
    const action = await refund(40);
    await claim(action);
    await report(action, "unknown");
    expect(await refusal(bot.resolve(action.id, { outcome: "failed" }))).toBe("forbidden");
    expect(await ana.resolve(action.id, { outcome: "failed" })).toMatchObject({
      state: "failed",
      reason: { code: "resolved" },
    });
  });

  it("stops a co-pilot's running handler, and freezes its run", async () => {
    const { ana, bot } = await open();
    const restart = bot.guard(
      "restart",
      async (_, { action, signal }) => {
        expect(action.mode).toBe("copilot");
        const aborted = new Promise((_, reject) =>
          signal.addEventListener("abort", () => reject(signal.reason)),
        );
        await Promise.all([aborted, ana.stop(action.id)]);
      },
      { heartbeat: 0.01 },
    );
    expect(await restart({ service: "cache" }, { run: "r" })).toMatchObject({
      state: "unknown",
      error: { name: "AbortError" },
    });
    expect((await restart({ service: "cache" }, { run: "r" })).reason.code).toBe("frozen");
  });

  it("passes on, but does not store, a result that is too large or from a read", async () => {
    const { bot } = await open();
    const big = "x".repeat(300_000);
    const outcomes = [
      await bot.guard("search", () => "found")({}),
      await bot.guard("refund", () => big)({ customer: "c", amount: 1 }),
    ];
    expect(outcomes.map(({ result }) => result)).toEqual(["found", big]);
    for (const { id } of outcomes) expect((await bot.get(id)).result).toBeUndefined();
  });

  it("asks again if a symlink moves between the approval and the claim", async () => {
    const { bot, propose, approve, claim } = await open();
    const link = join(scratchFolder(), "link");
    symlinkSync(scratchFolder(), link);
    const action = await approve(await propose("remove_file", { path: join(link, "a.txt") }));
    rmSync(link);
    symlinkSync(scratchFolder(), link);
    expect(await refusal(claim(action))).toBe("wrong_state");
    expect(await bot.get(action.id)).toMatchObject({ state: "pending", revision: 2, votes: [] });
  });
});
