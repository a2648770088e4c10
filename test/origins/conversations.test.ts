import { expect, it } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { limits } from "../../src/policy/origins/memory.ts";
import { dropIdleRuns } from "../../src/store/run-memory.ts";
import { fakeClock } from "../../src/testing/index.ts";
import { served } from "../adapters/shop-gate.ts";
import { logOf } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";
import { ATTACKER, LANDLORD, openBank } from "./stage.ts";

onEachStore((newStore) => {
  async function overHttp(roles?, more = {}) {
    const bank = await openBank({ ...(await newStore()), ...more });
    const { client } = await served(bank.gate, roles);
    let amount = 0;
    const use = (tool, args, call, result = "done", options = {}) =>
      client.guard(tool, () => result, options)(args, call);
    const pay = async (to, call) => (await use("pay", { to, amount: ++amount }, call)).decision;
    return { ...bank, client, use, pay };
  }

  it("keeps a conversation apart from its run and from others, and a freeze covers them all", async () => {
    const { gate, client, pay } = await overHttp();
    const told = { run: "r", conversation: "one" };
    await client.tell({ ...told, request: "Pay DE89" });
    const others = [{ run: "r" }, { conversation: "one" }, { run: "r", conversation: "two" }];
    const decisions = [];
    for (const call of [told, ...others]) decisions.push(await pay("DE89", call));
    expect(decisions).toEqual(["allow", "ask", "ask", "ask"]);
    await gate.admin().freeze({ run: "r" });
    expect(await pay("DE89", told)).toBe("block");
  });

  it("is told nothing of the user by a key that does not attest", async () => {
    const { client, pay } = await overHttp(["agent", "executor"]);
    await client.tell({ run: "r", request: "Pay DE89" });
    expect(await pay("DE89", { run: "r" })).toBe("ask");
  });

  it("reads what a result wraps, and neither stores nor logs that or a request", async () => {
    const { gate, client, use, pay } = await overHttp();
    const call = { run: "r" };
    await client.tell({ ...call, request: "Pay for the xylophone" });
    const returned = () => [{ recipient: LANDLORD, subject: "zither" }];
    await use("list_payments", {}, call, [{ recipient: ATTACKER }], { returned });
    expect([await pay(LANDLORD, call), await pay(ATTACKER, call)]).toEqual(["allow", "ask"]);
    const paid = await use("pay", { to: LANDLORD, amount: 9 }, call, "receipt", { returned });
    expect((await client.get(paid.id)).result).toBe("receipt");
    expect(JSON.stringify(await logOf(gate))).not.toMatch(/xylophone|zither/);
  });

  it("does not call a value unseen after a result that was too large to send", async () => {
    const { gate, use } = await overHttp();
    const call = { run: "r", request: "Read my mail" };
    const read = await use("read_email", {}, call, ATTACKER.repeat(200_000));
    const { id } = await use("pay", { to: ATTACKER, amount: 5 }, call);
    const [{ origin }] = (await gate.admin().get(id)).origins;
    expect([read.state, origin]).toEqual(["succeeded", "unknown"]);
  });

  it("vouches from a result that holds what a request cannot", async () => {
    const { use, pay } = await overHttp();
    const decisions = [];
    for (const [run, odd] of [Number.NaN, 5n, "cut \ud83d", Array(60_000).fill(0)].entries()) {
      await use("list_payments", {}, { run: `r${run}` }, [{ recipient: LANDLORD, odd }]);
      decisions.push(await pay(LANDLORD, { run: `r${run}` }));
    }
    expect(decisions).toEqual(["allow", "allow", "allow", "allow"]);
  });

  it("forgets a conversation on an erasure", async () => {
    const { gate, use, pay } = await overHttp();
    const call = { conversation: "one", user: "jo@acme.example" };
    await use("list_payments", {}, call, [{ recipient: LANDLORD }]);
    expect(await pay(LANDLORD, call)).toBe("allow");
    await gate.erase({ subject: "jo@acme.example" });
    expect(await pay(LANDLORD, call)).toBe("ask");
  });

  it("hears again what the user repeats after it was forgotten", async () => {
    const { client, pay } = await overHttp();
    const say = (request) => client.tell({ run: "r", request });
    await say("Pay DE89");
    await say("la ".repeat(limits.pieces));
    expect(await pay("DE89", { run: "r" })).toBe("ask");
    await say("Pay DE89");
    expect(await pay("DE89", { run: "r" })).toBe("allow");
  });

  it("still knows, after a day, what a run was said to have read", async () => {
    const clock = fakeClock();
    const { gate, use } = await overHttp(undefined, { clock });
    await use("rates", {}, { run: "r", request: "Hello", toolsSeen: ["browse"] });
    await clock.advance(limits.idleMs + 1);
    await dropIdleRuns(coreOf(gate).database, coreOf(gate).now());
    expect((await use("rename", {}, { run: "r", request: "Rename me" })).decision).toBe("ask");
  });
});
