import { expect, test } from "vitest";
import { logOf, openDesk, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";
import { withDrills } from "./drills-stage.ts";

onEachStore((newStore) => {
  async function open() {
    const desk = await withDrills(await openDesk(await newStore()), { on: false });
    const as = async (email) => desk.core.api(await desk.actorOf(email));
    return { ...desk, as };
  }

  test("a reviewer marks a call that ran, and can take the mark back", async () => {
    const { run, refund, as, gate, stateOf } = await open();
    const ran = await run(refund(50));
    const ben = await as("ben@example.com");
    const marked = await ben.markIncident(ran.id, { reason: "Not our customer." });
    expect(marked).toMatchObject({
      action: ran.id,
      unattended: true,
      markedBy: "ben@example.com",
      reason: "Not our customer.",
    });
    expect([await ben.incidents(), await ben.incident(ran.id)]).toEqual([[marked], marked]);
    expect(await refusal(ben.markIncident(ran.id, {}))).toBe("wrong_state");
    expect(await stateOf(ran)).toBe("succeeded");
    expect((await refund(1)).reason.code).toBe("allowance_exceeded");

    await ben.clearIncident(ran.id, {});
    expect([await ben.incidents(), await ben.incident(ran.id)]).toEqual([[], null]);
    expect(await refusal(ben.clearIncident(ran.id, {}))).toBe("wrong_state");
    const events = (await logOf(gate)).map(({ event }) => event);
    expect(events).toEqual(expect.arrayContaining(["action.incident", "action.incident_cleared"]));
  });

  test("only an overseer of the action, in its tenant, can mark or see one", async () => {
    const { core, boss, admin, run, refund, propose, as } = await open();
    const mail = await run(propose("email", { to: "a@b.example", body: "x" }));
    const { key } = await admin.createKey({ name: "bot", roles: ["agent"] });
    const agent = core.api(await core.authenticate(key, "http"));
    const stranger = core.api({ ...boss, tenant: "loja" });
    const ben = await as("ben@example.com");
    expect(await refusal(agent.markIncident(mail.id, {}))).toBe("forbidden");
    expect(await refusal(stranger.markIncident(mail.id, {}))).toBe("not_found");
    expect(await refusal(ben.markIncident(mail.id, {}))).toBe("not_found");
    expect(await refusal(ben.markIncident((await refund(400)).id, {}))).toBe("wrong_state");

    expect(await core.api(boss).markIncident(mail.id, {})).toMatchObject({ unattended: false });
    expect([await ben.incidents(), await stranger.incidents()]).toEqual([[], []]);
    expect(await refusal(agent.incidents())).toBe("forbidden");
    expect(await refusal(agent.clearIncident(mail.id, {}))).toBe("forbidden");
  });

  test("a secret that the reason repeats is not kept", async () => {
    const { core, boss, run, propose } = await open();
    const ran = await run(propose("set_password", { account: "u_1", password: "hunter22" }));
    const { reason } = await core.api(boss).markIncident(ran.id, { reason: "hunter22 leaked" });
    expect(reason).toBe("[hidden] leaked");
  });
});
