import { describe, expect, test } from "vitest";
import { edit } from "../../src/actions/edit.ts";
import { readHistory } from "../../src/gate/history/history.ts";
import { signalsFor } from "../../src/gate/signals.ts";
import { readRun } from "../../src/store/history.ts";
import { logOf, openDesk, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";
import { withDrills } from "./drills-stage.ts";

onEachStore((newStore) => {
  const open = async (options = {}, drills = undefined) =>
    withDrills(await openDesk({ ...(await newStore()), ...options }), drills);

  test("drills are off until an admin turns them on, and off withdraws those that wait", async () => {
    const { core, boss, written, results, actorOf, ana } = await open({}, { on: false });
    expect(await refusal(written())).toBe("wrong_state");
    const reviewer = await actorOf("ana@example.com");
    expect(await refusal(core.api(reviewer).switchDrills({ on: true }))).toBe("forbidden");
    await core.api({ ...boss, tenant: "loja" }).switchDrills({ on: true });
    expect(await refusal(written())).toBe("wrong_state");

    await core.api(boss).switchDrills({ on: true });
    expect(await refusal(core.api(reviewer).plantDrill({}))).toBe("forbidden");
    const drill = await written();
    await core.api(boss).switchDrills({ on: false });
    expect(await results()).toEqual(["withdrawn"]);
    expect((await ana.get(drill.id)).reason.code).toBe("drill_withdrawn");
  });

  test("until they decide, a reviewer sees what they would of the same real ask", async () => {
    const { core, refund, written, ana, actorOf } = await open();
    const more = { run: "r1", rationale: "They asked." };
    const real = await refund(400, "c_1", more);
    const drill = await written(400, "c_1", more);
    expect({ ...(await ana.get(drill.id)), id: real.id }).toEqual(await ana.get(real.id));
    expect((await ana.list({ state: "pending" })).items).toHaveLength(2);

    const story = async ({ id }) =>
      (await core.records.entriesOf({ tenant: "default", id })).map((e) => [e.event, e.payload]);
    expect(await story(drill)).toEqual(await story(real));

    const actor = await actorOf("ana@example.com");
    const input = { revision: 1, args: { customer: "c_1", amount: 40 } };
    const preview = async ({ id }) => {
      const run = (context) => edit(context, id, input);
      const { action: record } = await core.write({
        actor,
        name: "edit",
        action: id,
        dryRun: true,
        run,
      });
      return { ...(await core.view(actor, record)), id: "" };
    };
    expect(await preview(drill)).toEqual(await preview(real));
    expect((await ana.get(drill.id)).state).toBe("pending");
  });

  test("an approval ends it at once, tells the reviewer, and leaves nothing to claim", async () => {
    const { written, approve, claim, results, ben, gate } = await open();
    const drill = await written(9000);
    expect(drill.quorum).toBe(2);
    const told = await approve(drill);
    expect(told).toMatchObject({ state: "cancelled", reason: { code: "drill_missed" } });
    expect(told.reason.message).toMatch(/was a drill.*"The order was for 40\."/);
    expect(await refusal(approve(drill, ben))).toBe("wrong_state");
    expect(await refusal(claim(drill))).toBe("not_found");
    expect(await results()).toEqual(["missed"]);
    const events = (await logOf(gate)).map(({ event }) => event);
    expect(events).toContain("drill.planted");
    expect(events).not.toContain("action.approved");
  });

  test("no agent or executor can read, list, watch or cancel one, even as an admin", async () => {
    const { core, admin, written, refund, approve, bot, executor } = await open();
    const { key } = await admin.createKey({ name: "bot", roles: ["agent", "executor", "admin"] });
    const both = await core.authenticate(key, "http");
    const heard = [];
    let done = () => {};
    const sentinel = new Promise((resolve) => {
      done = () => resolve(null);
    });
    await core.watch(both, ({ action }) => heard.push(action.id) && done());

    const drill = await written();
    for (const program of [bot, executor, core.api(both)]) {
      expect(await refusal(program.get(drill.id))).toBe("not_found");
      expect(await refusal(program.cancel(drill.id))).toBe("not_found");
      expect(await refusal(program.claim(drill.id, { attempt: "a" }))).toBe("not_found");
      expect((await program.list()).items).toEqual([]);
    }
    expect(await refusal(core.api(both).plantDrill({}))).toBe("forbidden");
    await approve(drill);
    const real = await refund(300);
    await sentinel;
    expect(heard).toEqual([real.id]);
  });

  test("it joins no real call, and takes no place under the limit on pending asks", async () => {
    const { written, refund, bot } = await open({ maxPending: 1 });
    const drill = await written();
    const real = await refund(400);
    expect(real.id).not.toBe(drill.id);
    expect((await written()).state).toBe("pending");
    await bot.cancel(real.id);
    expect((await refund(500, "c_2")).state).toBe("pending");
    expect(await refusal(refund(600, "c_3"))).toBe("too_many_pending");
  });

  test("no ending holds, freezes, blocks or charges anything", async () => {
    const desk = await open();
    const { written, refund, ana, admin, gate, core, stateOf } = desk;
    const endings = [
      (drill) => desk.approve(drill),
      (drill) => desk.reject(drill),
      (drill) => desk.reject(drill, { scope: "call" }),
      (drill) => ana.requestChanges(drill.id, { revision: 1 }),
      (drill) => desk.edit(drill, { customer: "c_1", amount: 45 }),
      (drill) => ana.cancel(drill.id),
      (drill) => ana.stop(drill.id),
    ];
    const sibling = await refund(400);
    const counters = () => core.database.all("SELECT counter, total FROM counters");
    const before = await counters();
    for (const end of endings) await end(await written());
    expect(await stateOf(sibling)).toBe("pending");
    expect(await counters()).toEqual(before);

    await desk.run(sibling);
    await written();
    await gate.advance("4h");
    expect(await desk.results()).toEqual(["expired", ...Array(6).fill("caught"), "missed"]);
    expect([await admin.holds(), await admin.freezes()]).toEqual([[], []]);
    expect((await refund(50)).state).toBe("approved");
  });

  test("approving one does not lift a real hold", async () => {
    const { written, refund, approve, bot } = await open();
    await bot.cancel((await refund(400)).id);
    await approve(await written(300));
    expect((await refund(10)).reason.code).toBe("hold_needs_approval");
  });

  test("a suggestion that is marked done is missed, and charges nothing", async () => {
    const { plant, ana } = await open();
    const proposal = { tool: "file_report", args: { text: "x" } };
    const drill = await plant({ proposal, agent: "bot", lesson: "No basis." });
    expect(await ana.markDone(drill.id, { revision: 1 })).toMatchObject({
      state: "cancelled",
      reason: { code: "drill_missed" },
    });
  });

  test("it stays out of a real ask's signals and of history, and is in its run only while it waits", async () => {
    const { core, boss, written, refund } = await open();
    const first = await written(400, "c_1", { run: "r1" });
    const real = await core.read(boss, (await refund(400, "c_1", { run: "r1" })).id);
    await written(400, "c_1", { run: "r1" });
    expect((await signalsFor(core, real)).map(({ code }) => code)).toEqual(["new_recipient"]);
    const run = () => readRun(core.database, real, 5);
    expect(await run()).toMatchObject({ before: [{ id: first.id }], after: [{ run: "r1" }] });
    await core.api(boss).switchDrills({ on: false });
    expect(await run()).toEqual({ before: [], after: [] });
    const replayed = [];
    for await (const { action } of readHistory(core.records)) replayed.push(action.id);
    expect(replayed).toEqual([real.id]);
  });

  test("a copy of a real call has one spoilt value, and still gives the right one", async () => {
    const { plant, run, refund, propose, ana, ben, edit, gate } = await open();
    const source = await run(refund(43.2, "c_88", { rationale: "Charged twice.", run: "r7" }));
    await run(propose("email", { to: "Rui <rui@acme.example>", body: "Hello" }));

    const tenfold = await plant({ flaw: "amount" });
    expect(await ana.get(tenfold.id)).toMatchObject({
      agent: "bot",
      run: "r7",
      args: { customer: "c_88", amount: 432 },
      rationale: "Charged twice. The amount comes to $43.20.",
    });
    const beside = await edit(tenfold, { customer: "c_88", amount: 432, note: "ok" }, ben);
    expect(beside.reason.code).toBe("drill_missed");
    expect(beside.reason.message).toContain('"amount" was ten times');
    const mended = await edit(await plant({ flaw: "amount" }), source.args);
    expect(mended.reason.code).toBe("drill_caught");

    const mail = await plant({ flaw: "recipient" });
    expect(mail).toMatchObject({ recipients: ["rui@acrne.example"] });
    const erased = await gate.erase({ subject: "rui@acme.example", vacuum: false });
    expect(erased.actions).toContain(mail.id);
    expect(await ana.get(mail.id)).toMatchObject({ args: null, state: "cancelled" });
    await expect(plant({ flaw: "recipient" })).rejects.toThrow("No recent call");
  });
});

describe("planting", () => {
  const open = async () => withDrills(await openDesk());

  test("changes the target, and adds no clue where the rationale has one", async () => {
    const { plant, run, refund } = await open();
    await run(refund(400, "c_88", { rationale: "c_88 was charged twice." }));
    expect(await plant({ flaw: "target" })).toMatchObject({
      args: { customer: "c_81", amount: 400 },
      rationale: "c_88 was charged twice.",
    });
  });

  test("never copies a secret", async () => {
    const { plant, run, propose } = await open();
    await run(propose("set_password", { account: "u_1", password: "hunter22" }));
    await expect(plant()).rejects.toThrow("No recent call can be turned into a drill");
  });

  test.each([
    [{ tool: "refund", args: { customer: "c_1", amount: 5 } }, "The policy would allow this call"],
    [{ tool: "refund", args: { customer: "c_1" } }, "The policy would block this call"],
    [{ tool: "refund", args: {}, claim: "a" }, "claim"],
  ])("refuses %j, which no reviewer would see", async (proposal, message) => {
    const { plant, admin } = await open();
    await expect(plant({ proposal, agent: "bot", lesson: "x" })).rejects.toThrow(message);
    expect((await admin.list()).items).toEqual([]);
  });

  test("a written drill needs a lesson", async () => {
    const { plant } = await open();
    await expect(plant({ proposal: { tool: "refund" } })).rejects.toThrow(/^lesson: /);
  });

  test("an admin who reviews is not told of another's drill, nor scored on their own", async () => {
    const { gate, written, plant, results, actorOf, approve } = await open();
    const cat = await gate.person("cat@example.com", ["admin", "finance"]);
    const actor = await actorOf("cat@example.com");
    const theirs = await written();
    const proposal = { tool: "refund", args: { customer: "c_2", amount: 300 } };
    const own = await plant({ proposal, agent: "bot", lesson: "x" }, actor);
    expect(await results(actor)).toEqual(["pending"]);
    for (const drill of [theirs, own]) await approve(drill, cat);
    expect(await results(actor)).toEqual(["withdrawn", "missed"]);
  });

  test("the reviewer is told in their own language", async () => {
    const { gate, written, admin } = await open();
    await admin.addPerson({ email: "rui@example.com", roles: ["finance"], locale: "pt-BR" });
    const rui = await gate.reviewer(await gate.token("rui@example.com"));
    const told = await rui.reject((await written()).id, { revision: 1 });
    expect(told.reason.message).toMatch(/^Isto foi um simulado, e o erro foi percebido/);
  });
});
