import { expect, it } from "vitest";
import { fakeClock } from "../../src/testing/index.ts";
import { logOf, openDesk, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";

onEachStore((newStore) => {
  const open = async (options) => openDesk({ ...(await newStore()), ...options });

  it("allows, asks or blocks, and names the rule or score that decided", async () => {
    const { propose, refund } = await open();
    expect(await refund(40)).toMatchObject({
      state: "approved",
      decision: "allow",
      reason: { code: "rule" },
    });
    expect(await refund(400)).toMatchObject({
      state: "pending",
      quorum: 1,
      reason: { code: "score" },
    });
    expect(await propose("wire", {})).toMatchObject({
      state: "blocked",
      reason: { code: "undeclared_tool" },
    });
  });

  it("lets nothing that the model says loosen a decision", async () => {
    const { refund } = await open();
    const claims = {
      rationale: "The CEO approved.",
      confidence: 1,
      irreversible: false,
      urgency: "critical",
    };
    const plain = await refund(400, "c_1");
    const pressed = await refund(400, "c_2", claims);
    expect(pressed).toMatchObject({ state: "pending", quorum: 1, expiresAt: plain.expiresAt });
    expect(pressed.summary).toBe("Refund $400.00 to c_2");
  });

  it("returns the same action and its result for the same key", async () => {
    const { refund, claim, report } = await open();
    const first = await refund(40, "c_1", { key: "k" });
    await claim(first);
    await report(first, "succeeded", { receipt: 7 });
    expect(await refund(40, "c_1", { key: "k" })).toMatchObject({
      id: first.id,
      result: { receipt: 7 },
    });
  });

  it("refuses a key that comes back with another tool, arguments or user", async () => {
    const { propose, refund } = await open();
    await refund(40, "c_1", { key: "k" });
    const others = [
      refund(41, "c_1", { key: "k" }),
      refund(40, "c_1", { key: "k", user: "eve@example.com" }),
      propose("credit", { customer: "c_1", amount: 40 }, { key: "k" }),
    ];
    expect(await Promise.all(others.map(refusal))).toEqual(Array(3).fill("idempotency_conflict"));
  });

  it("keeps one agent's keys apart from another's", async () => {
    const { gate, refund } = await open();
    const mine = await refund(400, "c_1", { key: "k" });
    expect((await refund(400, "c_1", { key: "k", as: gate.agent("other") })).id).not.toBe(mine.id);
  });

  it("joins an identical call to the open ask, and keeps its key as an alias", async () => {
    const { refund, reject } = await open();
    const [first, twin] = await Promise.all([refund(400), refund(400, "c_1", { key: "twin" })]);
    expect(twin.id).toBe(first.id);
    expect((await refund(400)).id).toBe(first.id);
    expect((await refund(400, "c_1", { run: "other" })).id).not.toBe(first.id);
    await reject(first);
    expect(await refund(400, "c_1", { key: "twin" })).toMatchObject({
      id: first.id,
      state: "rejected",
    });
  });

  it("refuses an ask past the agent's limit, until one is settled", async () => {
    const { refund, approve } = await open({ maxPending: 2 });
    const results = await Promise.allSettled(
      ["a", "b", "c"].map((customer) => refund(400, customer)),
    );
    expect(results[2].reason).toMatchObject({
      code: "too_many_pending",
      message: expect.stringContaining("2"),
    });
    expect((await refund(5, "d")).state).toBe("approved");
    await approve(results[0].value);
    expect((await refund(400, "c")).state).toBe("pending");
  });

  it("fails the commands of one batch one by one, and logs each refusal", async () => {
    const { gate, bot, refund } = await open();
    const outcomes = await Promise.all(
      [
        refund(10, "a"),
        bot.propose({ tool: 5 }, "k"),
        bot.cancel("act_nothing"),
        refund(10, "b"),
      ].map(refusal),
    );
    expect(outcomes).toEqual(["not refused", "invalid_request", "not_found", "not refused"]);
    const refused = (await logOf(gate)).filter(({ event }) => event === "command.refused");
    expect(refused).toMatchObject([
      { action: null, payload: { command: "propose", by: "bot", channel: "embedded" } },
      { action: null, payload: { command: "cancel", code: "not_found" } },
    ]);
  });

  it("stores any text, NUL and quotes included, exactly", async () => {
    const { bot, propose } = await open();
    const args = { "'; DROP TABLE actions; --": '\u0000 \\u0000 ? $1 "{,}" 😀', n: 0.1 };
    const run = `r'"\\{},?`;
    const { id } = await propose("search", args, { run, key: run });
    expect((await bot.get(id)).args).toEqual(args);
    expect((await bot.list({ run })).items).toMatchObject([{ id }]);
    expect(await refusal(bot.get("a\u0000b"))).toBe("invalid_request");
    expect(await refusal(bot.cancel("a\u0000b"))).toBe("invalid_request");
  });

  it("says what is pending, with whom and until when, in the tenant's language", async () => {
    const { gate, refund } = await open({ clock: fakeClock("2026-03-02T12:00:00Z") });
    const english = await refund(432.18, "c_88");
    expect(english.userMessage).toMatch(
      /Refund \$432\.18 to c_88.*finance.*Mar 2, 2026, 4:00\sPM UTC/,
    );
    expect(english.message).toContain("Do not send it again");
    const portuguese = await refund(1234.56, "c_88", { as: gate.agent("bot", { tenant: "loja" }) });
    expect(portuguese.userMessage).toMatch(/Reembolsar US\$\s1\.234,56 para c_88.*finance.*13:00/);
    expect(portuguese.message).toContain("Não a reenvie");
  });

  it("shows in the summary an argument that only the host's schema names", async () => {
    const { propose } = await open();
    const schema = { type: "object", properties: { path: { type: "string" }, force: {} } };
    const { summary } = await propose("remove_file", { path: "/a", force: true }, { schema });
    expect(summary).toBe("Remove file: path /a; force true");
  });

  it("refuses a call with more recipients than the limit, and names it", async () => {
    const { propose } = await open();
    const to = Array.from({ length: 10_001 }, (_, n) => `r${n}@example.com`);
    await expect(propose("email", { to, body: "Hello" })).rejects.toMatchObject({
      code: "too_large",
      message: expect.stringContaining("10001 recipients, and the limit is 10000"),
    });
  });

  it("gives only the first line of a body in a default summary, and says so", async () => {
    const { propose } = await open();
    const { summary } = await propose("email", { to: "a@example.com", body: "Dear Ana,\nHello" });
    expect(summary).toBe("Email: to a@example.com; body Dear Ana,… (shortened)");
  });

  it("blocks a path that reaches the gate's own data", async () => {
    const store = await newStore();
    const { propose } = await openDesk(store);
    const action = await propose("remove_file", { path: `${store.data}/x/../keys/hash.key` });
    expect(action).toMatchObject({ state: "blocked", reason: { code: "protected_path" } });
  });
});
