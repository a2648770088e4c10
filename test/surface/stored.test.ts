// What users stored with any release must open whole. The keys under stored/ guard nothing else.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { usedGrantsInMemory, verifyGrant } from "../../src/client/index.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { askfirst, ok } from "../cli/shell.ts";
import { on, reopen } from "../operations/stores.ts";
import { refusal } from "../support/desk.ts";
import { onPostgres, scratchFolder } from "../support/stores.ts";
import { linesOf, readAll } from "./stored-contents.ts";

const stored = join(import.meta.dirname, "stored");

describe.each(readdirSync(stored))("what version %s stored", (version) => {
  const file = (name) => join(stored, version, name);
  const lines = (name) => readFileSync(file(name), "utf8").trimEnd().split("\n");
  const { now, token, key, ids, contents } = JSON.parse(
    readFileSync(file("expected.json"), "utf8"),
  );
  const checkpoints = lines("checkpoints.txt");

  function copy() {
    const data = scratchFolder();
    cpSync(file("data"), data, { recursive: true });
    return data;
  }

  async function opensWhole(gate) {
    expect(await readAll(gate)).toMatchObject(contents);
    const log = await linesOf(gate.audit.export({ personal: true }));
    expect(log).toEqual(expect.arrayContaining(lines("audit.jsonl")));
    expect(await gate.audit.verify({ checkpoints })).toMatchObject({ ok: true });
    const versions = await gate.admin().policyHistory();
    const activations = lines("audit.jsonl").filter((line) => line.includes('"policy.activated"'));
    expect(versions).toHaveLength(activations.length);
    for (const { hash, by } of versions) {
      expect([by, (await gate.admin().getPolicy({ hash })).hash]).toEqual(["operator", hash]);
    }
    expect(await coreOf(gate).authenticate(key, "http")).toMatchObject({ name: "remote" });
  }

  async function goesOn(gate) {
    const [bot, executor, ben] = [gate.agent("bot"), gate.executor(), gate.reviewer(token)];
    const refund = (customer, amount, key = `${customer} again`, agent = bot) =>
      agent.propose({ tool: "refund", args: { customer, amount } }, key);

    const replay = { id: ids.charged, result: { receipt: "r_1" } };
    expect(await refund("charged", 45, "charged")).toMatchObject(replay);
    expect((await refund("rejected", 5)).reason.code).toBe("held");
    expect((await refund("new", 5, "frozen", gate.agent("frozen"))).reason.code).toBe("frozen");
    // 90 of the 100 are spent, half of that on the erased action.
    expect((await refund("over", 11)).state).toBe("pending");
    expect((await refund("within", 10)).state).toBe("approved");
    expect((await ben.approve(ids.pending, { revision: 1 })).state).toBe("approved");

    const { grant } = await executor.claim(ids.approved, { attempt: "later" });
    await verifyGrant(grant, {
      keys: JSON.parse(readFileSync(file("jwks.json"), "utf8")),
      tenant: "default",
      tool: "refund",
      args: { customer: "approved", amount: 200, note: "Cobrança dupla 🙂", pin: "4711" },
      used: usedGrantsInMemory(),
      now: () => now,
    });
    expect(await refusal(executor.claim(ids.running, { attempt: "later" }))).toBe("wrong_state");
    const ended = await executor.report(ids.running, { attempt: "first", outcome: "succeeded" });
    expect(ended.state).toBe("succeeded");
    expect((await ben.resolve(ids.unknown, { outcome: "failed" })).state).toBe("failed");
    const answer = { outcome: "overturned", reason: "It was charged twice." };
    expect((await ben.answerAppeal(ids.appealed, answer)).state).toBe("overturned");
    if (version !== "0.1.0") {
      expect((await refund("standing", 151)).state).toBe("pending");
      expect((await refund("standing", 150, "last")).reason.code).toBe("standing");
      const mail = { tool: "mail", args: { to: "bia@example.com" }, run: "told" };
      expect((await bot.propose(mail, "mail")).decision).toBe("allow");
      expect((await ben.approve(ids.change, { revision: 1 })).state).toBe("succeeded");
    }
    expect((await gate.erase({ subject: "edited" })).actions).toEqual([ids.edited]);
    expect(await gate.audit.verify({ checkpoints })).toMatchObject({ ok: true });
  }

  test("opens whole, and work goes on", async () => {
    const gate = await reopen({ data: copy() }, { now: () => now });
    await opensWhole(gate);
    await goesOn(gate);
  });

  onPostgres((newStore) => {
    test("opens whole after a move, and work goes on", async () => {
      const store = { ...(await newStore()), data: copy() };
      expect(await on(store, "move")).toMatchObject({ code: 0 });
      const gate = await reopen(store, { now: () => now });
      await opensWhole(gate);
      await goesOn(gate);
    });
  });

  test("verifies with no store, and not once it is altered", async () => {
    const trust = ["--keys", file("jwks.json"), "--checkpoint", file("checkpoints.txt")];
    expect(await ok("audit verify", file("audit.jsonl"), ...trust)).toMatch(
      /verifies.*\d+ erased/s,
    );
    await ok("evidence verify", file("evidence.jsonl"), "--keys", file("jwks.json"));

    const altered = join(scratchFolder(), "audit.jsonl");
    writeFileSync(altered, lines("audit.jsonl").join("\n").replace("last week", "last year"));
    expect((await askfirst("audit verify", altered, ...trust)).code).toBe(1);
  });

  test("a checkpoint that its keys did not sign fails the check", async () => {
    const gate = await reopen({ data: copy() }, { now: () => now });
    const [one, other] = checkpoints.map((checkpoint) => checkpoint.split("."));
    const mixed = [one[0], one[1], other[2]].join(".");
    const failure = { ok: false, message: expect.stringContaining("checkpoint is not valid") };
    expect(await gate.audit.verify({ checkpoints: [mixed] })).toEqual(failure);
  });

  test("its policy can be applied from the public fields alone", async () => {
    const gate = await reopen({ data: copy() }, { now: () => now });
    const { hash, document, files, warnings } = await gate.policy();
    const other = await reopen(
      { data: ":memory:" },
      { policy: { hash, document, files, warnings } },
    );
    expect((await other.policy()).hash).toBe(hash);
  });
});
