import { expect, it } from "vitest";
import { deskPolicy, logOf, openDesk, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";

const password = "hunter2-hunter2";
const reason = `Too weak: ${password}`;

onEachStore((newStore) => {
  const open = async (options) => openDesk({ ...(await newStore()), ...options });
  const everything = async ({ gate, bot, admin }) =>
    JSON.stringify([
      await logOf(gate, { personal: true }),
      await bot.list(),
      await admin.freezes(),
    ]);

  const remarks = {
    "stops the run": ({ ana }, { id }) => ana.stop(id, { reason }),
    "lifts a hold": async ({ ana, reject }, action) => {
      await reject(action);
      await ana.liftHold((await ana.holds())[0].id, { reason });
    },
    "cancels after an edit replaced it": async ({ ana, edit }, action) => {
      await edit(action, { account: "a", password: "a-better-one" });
      await ana.cancel(action.id, { reason });
    },
  };

  it.each(Object.keys(remarks))("hides a secret that someone quotes who %s", async (name) => {
    const desk = await open();
    await remarks[name](desk, await desk.propose("set_password", { account: "a", password }));
    expect(await everything(desk)).toContain("Too weak: [hidden]");
    expect(await everything(desk)).not.toContain(password);
  });

  it("keeps no prose of a call whose secret is under a misspelt name", async () => {
    const desk = await open();
    const prose = { rationale: `Use ${password}`, evidence: [password] };
    await desk.propose("set_password", { account: "a", pasword: password }, prose);
    await desk.propose("set_password", [password], prose);
    await desk.propose("undeclared", { password }, prose);
    expect(await everything(desk)).not.toContain(password);
    expect((await desk.propose("refund", {}, { rationale: "Kept." })).rationale).toBe("Kept.");
  });

  it("hides, in a call of a misspelt tool, the names that any tool flags", async () => {
    const desk = await open();
    const args = { to: "x@example.com", body: "Your results" };
    const action = await desk.propose("emial", args, { rationale: "Send Your results" });
    expect(action.args).toEqual({ to: "x@example.com", body: "[hidden]" });
    expect(await everything(desk)).not.toContain("Your results");
  });

  it("refuses an edit that brings a secret of which the action's own policy knew nothing", async () => {
    const desk = await open();
    const action = await desk.refund(9000);
    await desk.gate.applyPolicy(
      deskPolicy(({ tools }) => {
        tools.refund.args.pin = { type: "string", secret: true, optional: true };
      }),
    );
    const args = { customer: "c_1", amount: 8000 };
    expect(await refusal(desk.edit(action, { ...args, pin: password }))).toBe("edit_refused");
    expect(await everything(desk)).not.toContain(password);
    expect((await desk.edit(action, args)).revision).toBe(2);
  });

  it("keeps the prose out of lists after an edit drops the personal facts it may repeat", async () => {
    const policy = deskPolicy(({ tools }) => {
      tools.refund.facts.owner.personal = true;
    });
    const { ana, refund, edit } = await open({ policy });
    const more = { facts: { owner: "Maria Silva" }, rationale: "Maria Silva asked." };
    const edited = await edit(await refund(400, "c_1", more), { customer: "c_2", amount: 400 });
    expect(JSON.stringify([edited, await ana.list()])).not.toContain("Maria");
    expect((await ana.get(edited.id)).rationale).toBe(more.rationale);
  });

  it("hides all of a text that is too long to search for so many secrets", async () => {
    const policy = deskPolicy(({ tools }) => {
      tools.set_password.args.password.type = "list";
    });
    const { propose } = await open({ policy });
    const args = { account: "a", password: Array.from({ length: 2000 }, (_, n) => `code-${n}`) };
    const prose = { rationale: "Try code-7.", evidence: ["x".repeat(100_000)] };
    expect(await propose("set_password", args, prose)).toMatchObject({
      rationale: "Try [hidden].",
      evidence: "[hidden]",
    });
  });
});
