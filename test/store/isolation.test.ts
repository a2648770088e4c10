import { expect, it } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { openDesk, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";

/** Makes the gate's next write fail, before or after the database has committed it. */
function failNext(gate, when) {
  const { database } = coreOf(gate);
  const transact = database.transact.bind(database);
  const fail = () => Promise.reject(new Error("lost"));
  database.transact = (lock, work) => {
    database.transact = transact;
    if (when === "after") return transact(lock, work).then(fail);
    return transact(lock, (tx) => work(tx).then(fail));
  };
}

function spoil(value) {
  if (typeof value !== "object" || value === null) return;
  for (const [key, inner] of Object.entries(value)) {
    spoil(inner);
    value[key] = "spoilt";
  }
}

onEachStore((newStore) => {
  const open = async (options) => openDesk({ ...(await newStore()), ...options });

  async function openTwo() {
    const store = await newStore();
    const here = await openDesk(store);
    return { here, there: await openDesk({ ...store, clock: here.gate.clock }) };
  }

  it("sees another process's claim, also after a commit of its own in between", async () => {
    const { here, there } = await openTwo();
    const [first, second] = await Promise.all([here.refund(10, "a"), here.refund(10, "b")]);
    await Promise.all([there.claim(first, "theirs"), there.claim(second, "theirs")]);
    expect(await refusal(here.claim(first))).toBe("wrong_state");
    expect(await refusal(here.claim(second))).toBe("wrong_state");
  });

  it("sees another process's edit", async () => {
    const { here, there } = await openTwo();
    const action = await here.refund(400);
    await there.edit(action, { customer: "c_1", amount: 900 });
    expect(await refusal(here.approve(action, here.ben))).toBe("stale_revision");
  });

  it.each(["here", "there"])("sees a hold placed %s on a target that had none", async (where) => {
    const desks = await openTwo();
    await desks[where].reject(await desks.here.refund(400));
    expect((await desks.here.refund(10)).reason.code).toBe("held");
  });

  it("keeps tenants apart", async () => {
    const { gate, refund } = await open();
    const action = await refund(10);
    const stranger = gate.executor("executor", { tenant: "loja" });
    expect(await refusal(stranger.claim(action.id, { attempt: "first" }))).toBe("not_found");
  });

  it("learns nothing from an approval that was rolled back", async () => {
    const { gate, refund, approve, claim } = await open();
    const action = await refund(400);
    failNext(gate, "before");
    expect(await refusal(approve(action))).toBe("store_unavailable");
    expect(await refusal(claim(action))).toBe("wrong_state");
  });

  it("sees a claim of its own whose commit was never confirmed", async () => {
    const { gate, refund, claim } = await open();
    const action = await refund(10);
    failNext(gate, "after");
    await expect(claim(action)).rejects.toThrow("lost");
    expect(await refusal(claim(action, "second"))).toBe("wrong_state");
  });

  it("stores nothing that a reviewer does to the secrets that they revealed", async () => {
    const { ana, propose, approve, claim } = await open();
    const args = { account: "alice", password: "hunter22" };
    const action = await propose("set_password", args);
    spoil(await ana.reveal(action.id));
    await approve(action);
    expect((await claim(action)).action.args).toEqual(args);
  });

  it("stores nothing that a caller does to the replies it holds", async () => {
    const { bot, propose, edit, approve, claim, executor } = await open();
    const more = { facts: { owner: "ana" }, evidence: { seen: ["ticket"] } };
    const proposed = await propose("refund", { customer: "c_1", amount: 400 }, more);
    const { id } = proposed;
    const steps = [
      () => proposed,
      () => edit({ id, revision: 1 }, { customer: "c_1", amount: 300 }),
      () => claim({ id }),
      () => executor.report(id, { attempt: "first", outcome: "unknown", result: { n: [1] } }),
    ];
    for (const step of steps) spoil(await step());
    const stored = await bot.get(id);
    expect(stored).toMatchObject({ state: "unknown", args: { amount: 300 }, result: { n: [1] } });
    expect(JSON.stringify(stored)).not.toContain("spoilt");

    const mail = await propose("email", { to: ["a@x.example"], body: "Hello" });
    const asked = { id: mail.id, revision: 1 };
    spoil(mail);
    spoil(await approve(asked));
    expect(JSON.stringify(await claim(asked))).not.toContain("spoilt");
  });
});
