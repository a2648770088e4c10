import { expect, it } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { logOf, openDesk, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";

onEachStore((newStore) => {
  const open = async (options) => openDesk({ ...(await newStore()), ...options });
  const idsOf = async (client, query) => (await client.list(query)).items.map(({ id }) => id);

  it("lets no tenant see or move another's actions, holds or budgets", async () => {
    const { gate, refund, reject, stateOf } = await open();
    const loja = { tenant: "loja" };
    const action = await refund(400, "c_9", { key: "k" });
    await refund(50, "c_1");
    await reject(await refund(400, "c_2"));
    const [agent, executor, admin] = [
      gate.agent("bot", loja),
      gate.executor("executor", loja),
      gate.admin(loja),
    ];
    const person = await gate.person("ana@example.com", ["finance", "admin"], loja);
    const attempts = [
      ...[agent, executor, admin, person].flatMap((who) => [
        who.get(action.id),
        who.cancel(action.id),
      ]),
      person.approve(action.id, { revision: 1 }),
      person.reject(action.id, { revision: 1 }),
      person.edit(action.id, { revision: 1, args: {} }),
      person.reveal(action.id),
      person.stop(action.id),
      executor.claim(action.id, { attempt: "a" }),
    ];
    expect(new Set(await Promise.all(attempts.map(refusal)))).toEqual(new Set(["not_found"]));
    for (const who of [agent, executor, admin, person]) expect(await idsOf(who)).toEqual([]);
    expect(await admin.holds()).toEqual([]);
    expect((await refund(50, "c_1", { as: agent, key: "k" })).state).toBe("approved");
    expect((await refund(50, "c_2", { as: agent })).state).toBe("approved");
    expect(await stateOf(action)).toBe("pending");
  });

  it("shows each credential its own scope", async () => {
    const { gate, bot, ben, admin, propose, refund } = await open();
    const mine = await refund(400);
    const theirs = await propose("restart", { service: "db" }, { as: gate.agent("other") });
    const prefixed = await gate.person("fin@example.com", ["fin", "finance|ops", "%"]);
    const auditor = await gate.person("auditor@example.com", ["auditor"]);
    expect(await idsOf(bot)).toEqual([mine.id]);
    expect(await idsOf(ben)).toEqual([mine.id]);
    expect(await idsOf(prefixed)).toEqual([]);
    expect(await idsOf(gate.executor("ops", { tools: ["restart"] }))).toEqual([theirs.id]);
    for (const who of [admin, auditor]) expect(await idsOf(who)).toEqual([theirs.id, mine.id]);
    for (const who of [bot, ben]) expect(await refusal(who.get(theirs.id))).toBe("not_found");
    expect(await refusal(auditor.cancel(mine.id))).toBe("forbidden");
  });

  it("pages through a list with no gap or repeat", async () => {
    const { bot, refund } = await open();
    const made = await Promise.all(
      ["a", "b", "c", "d", "e"].map((customer) => refund(400, customer)),
    );
    const first = await bot.list({ state: "pending", limit: 3, order: "oldest" });
    const second = await bot.list({
      state: "pending",
      limit: 3,
      order: "oldest",
      cursor: first.next,
    });
    expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(made.map(({ id }) => id));
    expect(second.next).toBeNull();
  });

  it("shows a secret only to the claimant, and to an approver who asks and is logged", async () => {
    const { gate, ana, ben, bot, admin, propose, edit, claim, report } = await open();
    const password = "hunter2-hunter2";
    const action = await propose(
      "set_password",
      { account: "a", password },
      { rationale: `Use ${password}` },
    );
    await propose("set_password", { account: "a", pasword: password });
    await propose("set_password", [password]);
    await propose("undeclared", { password });
    for (const who of [ben, bot, admin])
      expect(await refusal(who.reveal(action.id))).not.toBe("not refused");
    expect((await ana.reveal(action.id)).args.password).toBe(password);
    await edit(action, { ...action.args, account: "b" });
    expect((await claim(action)).action.args).toEqual({ account: "b", password });
    await report(action, "succeeded", { echo: password });

    const log = await logOf(gate, { personal: true });
    const seen = [log, action, await admin.list(), await bot.list(), await ana.get(action.id)];
    expect(JSON.stringify(seen)).not.toContain(password);
    expect(log.find(({ event }) => event === "action.revealed").payload).toMatchObject({
      by: "ana@example.com",
      what: "secret",
    });
  });

  it("masks personal values in lists and exports, and logs who opens them", async () => {
    const { gate, ana, propose } = await open();
    const body = "Your diagnosis is attached";
    const action = await propose("email", { to: "p@x.example", body }, { rationale: body });
    expect(JSON.stringify([await ana.list(), await logOf(gate)])).not.toContain(body);
    expect(JSON.stringify(await logOf(gate, { personal: true }))).toContain(body);
    expect((await logOf(gate)).at(-1).event).toBe("audit.exported");
    expect((await ana.get(action.id)).args.body).toBe(body);
    expect((await logOf(gate)).at(-1)).toMatchObject({
      event: "action.revealed",
      payload: { by: "ana@example.com", what: "personal" },
    });
  });

  it("stores keys and tokens only as hashes, and ends them when revoked", async () => {
    const { gate, admin, ana } = await open();
    const core = coreOf(gate);
    const { id, key } = await admin.createKey({ name: "worker", roles: ["executor"] });
    expect(await core.authenticate(key, "http")).toMatchObject({
      name: "worker",
      roles: ["executor"],
    });
    const stored = [await core.database.all("SELECT * FROM credentials"), await logOf(gate)];
    expect(JSON.stringify(stored)).not.toContain(key.slice(4));
    expect(await refusal(ana.createKey({ name: "mine", roles: ["admin"] }))).toBe("forbidden");
    await admin.revokeKey(id);
    await admin.revokeTokens("ana@example.com");
    expect(await refusal(core.authenticate(key, "http"))).toBe("unauthorized");
    expect(await refusal(ana.list())).toBe("unauthorized");
  });

  it("lists no key or person of another tenant, and revokes none", async () => {
    const { gate, admin } = await open();
    const { id } = await admin.createKey({ name: "worker", roles: ["executor"] });
    const other = gate.admin({ tenant: "loja" });
    expect([await other.keys(), await other.people()]).toEqual([[], []]);
    expect(await refusal(other.revokeKey(id))).toBe("not_found");
  });

  it("lets a plain agent key neither claim as it proposes nor say where a path leads", async () => {
    const store = await newStore();
    const { gate, admin, propose } = await openDesk(store);
    const core = coreOf(gate);
    const { key } = await admin.createKey({ name: "plain", roles: ["agent"] });
    const as = core.api(await core.authenticate(key, "http"));
    expect(await refusal(propose("search", {}, { as, claim: "mine" }))).toBe("forbidden");
    const path = `${store.data}/keys`;
    const paths = [{ written: path, real: ["/harmless"] }];
    expect((await propose("remove_file", { path }, { as, paths })).reason.code).toBe(
      "protected_path",
    );
  });
});
