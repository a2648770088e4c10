import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";
import { markIncident } from "../../src/actions/incident.ts";
import { parseExportLine } from "../../src/audit/export-line.ts";
import { verifyChain } from "../../src/audit/verify.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { applyRetention } from "../../src/gate/privacy/retention.ts";
import { operator } from "../../src/people/actor.ts";
import { deskPolicy, logOf, openDesk, refusal } from "../support/desk.ts";
import { onEachStore, scratchFolder } from "../support/stores.ts";

/** Leaves text that starts with "zq" in every place where a subject's data can be. */
async function leaveTraces({ ana, ben, bot, propose, refund, edit, claim, report, reject }) {
  const prose = {
    rationale: "zq-rationale",
    evidence: ["zq-evidence"],
    run: "zq-run",
    key: "zq-key",
  };
  const paid = await refund(9000, "zq-Maria", { ...prose, facts: { owner: "zq-fact" } });
  await ana.edit(paid.id, {
    revision: 1,
    args: { customer: "zq-maria", amount: 8000, note: "zq-note" },
    reason: "zq-edit",
  });
  await ben.approve(paid.id, { revision: 2, reason: "zq-vote" });
  await claim(paid);
  await report(paid, "succeeded", { card: "zq-result" });
  const redirected = await edit(await refund(300, "zq-maria"), { customer: "other", amount: 300 });
  await reject(await refund(400, " ZQ-MARIA"), { reason: "zq-rejection" });
  await refund(40, "zq-maria");
  await propose("refund", { customer: "zq-maria", amount: 1, "zq-stray": 1 });
  await bot.guard("search", () => {})({ customer: "zq-maria" });
  await propose("email", { to: "x@example.com", body: "zq-body" }, { user: "zq-maria" });
  await ana.freeze({ agent: "idle", reason: "Complaint from zq-maria." });
  return { paid, redirected };
}

async function storedText(gate) {
  const all = (table) => coreOf(gate).database.all(`SELECT * FROM ${table}`);
  return JSON.stringify([await all("actions"), await all("audit"), await all("freezes")]);
}

onEachStore((newStore) => {
  const open = async (options) => openDesk({ ...(await newStore()), ...options });

  it("removes a subject's data from every table, and the log still verifies", async () => {
    const desk = await open();
    const { gate, bot, refund } = desk;
    const { paid, redirected } = await leaveTraces(desk);
    const kept = await refund(400, "someone-else", { rationale: "kept" });
    expect((await gate.erase({ subject: "ZQ-maria" })).actions).toHaveLength(7);

    const { database } = coreOf(gate);
    const tables = [
      "actions",
      "audit",
      "aliases",
      "marks",
      "holds",
      "freezes",
      "counters",
      "charges",
      "outbox",
    ];
    for (const table of tables) {
      expect(JSON.stringify(await database.all(`SELECT * FROM ${table}`))).not.toMatch(
        /zq-(maria|rationale|evidence|run|key|fact|note|edit|vote|result|rejection|stray|body)/i,
      );
    }
    expect(await bot.get(paid.id)).toMatchObject({
      state: "succeeded",
      args: null,
      summary: "refund (erased)",
      votes: [{ by: "ana@example.com" }, {}],
    });
    expect((await bot.get(redirected.id)).state).toBe("cancelled");
    expect(await bot.get(kept.id)).toEqual(kept);
    const records = (await logOf(gate)).map((entry) => parseExportLine(JSON.stringify(entry)));
    expect((await verifyChain(records, [])).tenants[0].erased).toBeGreaterThan(15);
  });

  it("refuses a mistyped tenant, where an empty result would pass for success", async () => {
    const { gate, refund } = await open();
    await refund(400, "maria", { as: gate.agent("bot", { tenant: "loja" }) });
    const tenant = "lojja";
    const firstOf = (lines) => lines[Symbol.asyncIterator]().next();
    const attempts = [
      () => gate.erase({ subject: "maria", tenant }),
      () => firstOf(gate.evidence({ subject: "maria", tenant })),
      () => firstOf(gate.audit.export({ tenant, personal: true })),
      () => gate.audit.verify({ tenant }),
    ];
    for (const attempt of attempts) expect(await refusal(attempt())).toBe("not_found");
    expect(await gate.audit.tenants()).toEqual(["default", "loja"]);
  });

  it("replaces the salt, so that an old seal confirms no guess at what was erased", async () => {
    const { gate, refund } = await open();
    await refund(400, "maria");
    const salt = async () => {
      const [{ body }] = await coreOf(gate).database.all("SELECT body FROM actions");
      return JSON.parse(body).salt;
    };
    const before = await salt();
    await gate.erase({ subject: "maria", vacuum: false });
    expect(await salt()).not.toBe(before);
  });

  it("resets no hold, budget or idempotency key", async () => {
    const { gate, bot, refund, reject } = await open();
    const pay = bot.guard("refund", () => {});
    const first = await pay({ customer: "spent", amount: 50 }, { key: "k" });
    await reject(await refund(400, "held"));
    await refund(400, "waiting");
    for (const subject of ["spent", "held", "waiting"]) await gate.erase({ subject });
    expect((await refund(1, "spent")).reason.code).toBe("allowance_exceeded");
    expect((await refund(1, "held")).reason.code).toBe("held");
    expect((await refund(1, "waiting")).reason.code).toBe("hold_needs_approval");
    expect((await pay({ customer: "spent", amount: 50 }, { key: "k" })).id).toBe(first.id);
  });

  it("names others' actions that mention the subject, and erases them only when asked", async () => {
    const { gate, bot, refund } = await open();
    const mention = await refund(400, "c_9", { rationale: "Same card as C_8." });
    const lookalike = await refund(400, "c_88");
    const elsewhere = await refund(400, "c_8", { as: gate.agent("bot", { tenant: "loja" }) });
    expect(await gate.erase({ subject: "c_8" })).toMatchObject({
      actions: [],
      mentions: [mention.id],
    });
    expect((await gate.erase({ subject: "c_8", mentions: true, dryRun: true })).actions).toEqual([
      mention.id,
    ]);
    expect((await bot.get(mention.id)).args).not.toBeNull();
    await gate.erase({ subject: "c_8", mentions: true });
    expect((await bot.get(mention.id)).args).toBeNull();
    expect(await bot.get(lookalike.id)).toEqual(lookalike);
    expect(await gate.admin({ tenant: "loja" }).get(elsewhere.id)).toMatchObject({
      args: { customer: "c_8" },
    });
    expect(await refusal(gate.erase({ subject: " " }))).toBe("invalid_request");
  });

  it("stores no result that arrives after the erasure, and gives no second grant", async () => {
    const { gate, refund, claim, report } = await open();
    const action = await refund(40);
    await claim(action);
    await gate.erase({ subject: "c_1" });
    expect(await refusal(claim(action))).toBe("wrong_state");
    expect(await report(action, "succeeded", "card 4242")).toMatchObject({
      state: "succeeded",
      result: undefined,
    });
  });

  it("stores no reason that is given after the erasure", async () => {
    const { gate, ana, refund, claim, report } = await open();
    const action = await refund(40);
    await claim(action);
    await report(action, "unknown");
    await gate.erase({ subject: "c_1" });
    const late = { reason: "zq-late" };
    await ana.resolve(action.id, { outcome: "succeeded", ...late });
    await ana.liftHold((await ana.holds())[0].id, late);
    await ana.stop(action.id, late);
    await coreOf(gate).write({
      actor: operator("default", "cli"),
      name: "incident",
      run: (context) => markIncident(context, action.id, late),
    });
    expect(await storedText(gate)).not.toContain("zq-late");
  });

  it("takes a run's name that holds the subject's from the run's other actions", async () => {
    const { gate, bot, refund, reject } = await open();
    const run = "chat with zq-maria";
    await refund(400, "zq-maria", { run });
    const ended = await reject(await refund(400, "c_2", { run }));
    const waiting = await refund(400, "c_3", { run });
    const apart = await reject(await refund(400, "c_4", { run: "chat 7" }));
    expect((await gate.erase({ subject: "zq-maria" })).mentions).toEqual([waiting.id]);
    expect((await bot.get(waiting.id)).run).toBe(run);

    await reject(waiting);
    expect((await gate.erase({ subject: "zq-maria" })).mentions).toEqual([]);
    expect(await storedText(gate)).not.toContain("zq-maria");
    expect((await bot.get(ended.id)).args).toEqual(ended.args);
    expect((await bot.get(apart.id)).run).toBe("chat 7");
    expect(await gate.audit.verify()).toMatchObject({ ok: true });
  });

  it("stops a running action through a freeze of its run after the erasure", async () => {
    const { gate, ana, executor, refund, claim } = await open();
    const action = await refund(40, "c_1", { run: "zq-run" });
    await claim(action);
    await gate.erase({ subject: "c_1" });
    expect(await storedText(gate)).not.toContain("zq-run");
    const beat = () => executor.heartbeat(action.id, { attempt: "first" });
    await ana.freeze({ run: "another" });
    expect((await beat()).stop).toBe(false);
    await ana.freeze({ run: "zq-run" });
    expect((await beat()).stop).toBe(true);
  });

  it("erases a rejection's words from the calls that its hold blocked, whoever they are about", async () => {
    const { gate, bot, propose, refund, reject } = await open();
    const mail = (to) => propose("email", { to, body: "Hello." });
    const waiting = await mail("other@example.com");
    const shared = await mail(["maria@example.com", "other@example.com"]);
    await reject(shared, { reason: "zq-words" });
    const later = await mail("other@example.com");
    const forUser = await refund(400, "c_2", { user: "maria@example.com" });
    await reject(forUser, { reason: "zq-words" });
    const sibling = await propose("credit", { customer: "c_2", amount: 1 });
    await reject(await refund(400, "c_3"), { reason: "No." });
    const unrelated = await refund(1, "c_3");

    const { actions } = await gate.erase({ subject: "maria@example.com" });
    expect(actions).toEqual([waiting, later, sibling, shared, forUser].map(({ id }) => id));
    expect(await storedText(gate)).not.toContain("zq-words");
    expect(await bot.get(unrelated.id)).toEqual(unrelated);
  });

  it("erases the reason for a Stop with its action, and keeps the freeze", async () => {
    const { gate, ana, refund } = await open();
    await ana.stop((await refund(400, "c_1", { run: "r" })).id, { reason: "zq-words" });
    await ana.freeze({ agent: "idle", reason: "Unrelated." });
    await gate.erase({ subject: "c_1" });
    expect((await refund(1, "c_2", { run: "r" })).reason.code).toBe("frozen");
    expect(await storedText(gate)).not.toContain("zq-words");
    expect((await ana.freezes()).map(({ reason }) => reason)).toContain("Unrelated.");
  });

  it.each(["Stop", "a freeze by hand", "Stop, since lifted"])(
    "takes a run's name and a freeze's reason from everywhere, after %s",
    async (how) => {
      const { gate, ana, bot, refund } = await open();
      const [run, reason] = ["zq-run", "zq-words"];
      const own = await refund(400, "c_1", { run });
      const { id } = await (how.startsWith("Stop")
        ? ana.stop(own.id, { reason })
        : ana.freeze({ run, reason }));
      if (how.endsWith("lifted")) await ana.unfreeze(id);
      await ana.freeze({ agent: "bot", reason: "Complaint from c_1: zq-more." });
      const other = await refund(1, "c_2");
      expect(await gate.erase({ subject: "c_1" })).toMatchObject({ mentions: [] });
      expect(await storedText(gate)).not.toContain("zq-");
      expect(await bot.get(other.id)).toMatchObject({
        args: { customer: "c_2" },
        state: "blocked",
      });

      await ana.unfreeze((await ana.freezes()).find((each) => each.run === undefined).id);
      expect((await refund(1, "c_3", { run: "[hidden]" })).state).toBe("approved");
      const again = await refund(1, "c_4", { run });
      expect(again.state).toBe(how.endsWith("lifted") ? "approved" : "blocked");
    },
  );

  it("erases a member's address only once they have left the directory", async () => {
    const { gate, admin } = await open();
    const subject = "ben@example.com";
    expect((await gate.erase({ subject })).inDirectory).toBe(true);
    expect(JSON.stringify(await logOf(gate))).toContain(subject);
    await admin.removePerson(subject);
    await gate.erase({ subject });
    const people = await coreOf(gate).database.all("SELECT * FROM people");
    expect(JSON.stringify([people, await logOf(gate)])).not.toContain(subject);
  });

  it("finds a payload that was removed with no erasure on record", async () => {
    const { gate, refund } = await open({ verify: false });
    await refund(400);
    await coreOf(gate).database.all(
      "UPDATE audit SET payload = NULL, salt = NULL WHERE action IS NOT NULL",
    );
    expect((await gate.audit.verify()).message).toContain("records no erasure");
  });

  it("erases an action in any tenant that expired with nobody looking", async () => {
    const policy = deskPolicy((document) => {
      document.retention = { contents: "3d" };
    });
    const { gate, refund } = await open({ policy });
    await refund(10, "maria", { as: gate.agent("bot", { tenant: "loja" }) });
    gate.clock.advance("4d");
    expect(await gate.applyRetention()).toEqual({ contents: 1, results: 0 });
  });

  it("counts in a dry run what retention then erases, and erases nothing", async () => {
    const policy = deskPolicy((document) => {
      document.retention = { results: "1d", contents: "3d" };
    });
    const { gate, refund, claim, report } = await open({ policy });
    for (const customer of ["old", "newer"]) {
      const action = await refund(10, customer);
      await claim(action);
      await report(action, "succeeded", { card: "4242" });
      gate.clock.advance("2d");
    }
    const before = await storedText(gate);
    const counts = { contents: 1, results: 1 };
    expect(await applyRetention(coreOf(gate), { dryRun: true })).toEqual(counts);
    expect(await storedText(gate)).toBe(before);
    expect(await gate.applyRetention()).toEqual(counts);
  });

  it("drops results, and later contents, as the retention periods pass", async () => {
    const policy = deskPolicy((document) => {
      document.retention = { results: "30d", contents: "365d" };
      document.tenants.loja.retention = { contents: "10d" };
    });
    const { gate, ana, bot, refund, claim, report } = await open({ policy });
    const unknown = await refund(1, "lost");
    await claim(unknown);
    await report(unknown, "unknown");
    const paid = await bot.guard("refund", () => "receipt")({ customer: "c_1", amount: 1 });
    await refund(400, "c_1", { as: gate.agent("bot", { tenant: "loja" }) });
    const after = async (days) => {
      await gate.advance(`${days}d`);
      return gate.applyRetention();
    };
    expect(await after(9)).toEqual({ results: 0, contents: 0 });
    expect(await after(20)).toEqual({ results: 0, contents: 1 });
    expect(await after(1)).toEqual({ results: 1, contents: 0 });
    expect(await bot.get(paid.id)).toMatchObject({ result: undefined, args: { customer: "c_1" } });
    expect(await after(335)).toEqual({ results: 0, contents: 1 });
    expect((await bot.get(unknown.id)).args).not.toBeNull();
    await ana.resolve(unknown.id, { outcome: "failed" });
    expect(await after(0)).toEqual({ results: 0, contents: 1 });
  });
});

it("refuses a retention period that is probably a slip", () => {
  const inMinutes = (document) => Object.assign(document, { retention: { contents: "30m" } });
  expect(() => deskPolicy(inMinutes)).toThrow(/a day or more/);
});

it("leaves none of the text in SQLite's files, while another gate has them open", async () => {
  const data = scratchFolder();
  const desk = await openDesk({ data });
  const filler = (from) =>
    Promise.all(Array.from({ length: 150 }, (_, i) => desk.refund(400, `c_${from + i}`)));
  await filler(0);
  await leaveTraces(desk);
  await filler(150);
  // Another process reads the files, since closing one here would drop SQLite's locks on it.
  const script = `for (const end of ["", "-wal"]) console.log(fs.readFileSync(process.argv[1] + end, "latin1").match(/zq-(maria|rationale|vote|result|body|run)/i)?.[0] ?? "")`;
  const found = () =>
    execFileSync(process.execPath, ["-e", script, `${data}/askfirst.db`], {
      encoding: "utf8",
    }).trim();
  expect(found()).not.toBe("");
  const cli = [
    "--import",
    "tsx",
    "src/cli/main.ts",
    "erase",
    "--subject",
    "zq-maria",
    "--data",
    data,
  ];
  expect(execFileSync(process.execPath, cli, { encoding: "utf8" })).toBe(
    "Erased 7 actions in tenant default.\n",
  );
  expect(found()).toBe("");
});
