import { expect, it } from "vitest";
import { amended } from "../../src/actions/copy.ts";
import { save } from "../../src/actions/save.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { operator } from "../../src/people/actor.ts";
import { refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";
import { openAppealsDesk } from "./desk.ts";

/** Each has `cy` make a decision, and returns a call that it blocked. */
const blocks = {
  async "a rejection blocked a later call"({ refund }, cy) {
    await cy.reject((await refund(400)).id, { revision: 1 });
    return refund(40);
  },
  async "a rejection ended a waiting call"({ refund }, cy) {
    const sibling = await refund(300);
    await cy.reject((await refund(400)).id, { revision: 1 });
    return sibling;
  },
  async "an edit replaced the call"({ refund, edit }, cy) {
    await edit(await refund(400), { customer: "c_1", amount: 250 }, cy);
    return refund(400);
  },
  async "a freeze blocked the call"({ refund }, cy) {
    await cy.freeze({ agent: "bot" });
    return refund(40);
  },
  async "a rejection caused a stored block that names no cause"({ gate, refund }, cy) {
    await cy.reject((await refund(400)).id, { revision: 1 });
    const { id } = await refund(40);
    return coreOf(gate).write({
      actor: operator("default", "cli"),
      name: "forget",
      run: (context) =>
        save(context, amended(context.draft.action(id), { basis: { code: "held" } }), {}),
    });
  },
};

onEachStore((newStore) => {
  it.each(Object.keys(blocks))("leaves the answer to someone else if %s", async (name) => {
    const desk = await openAppealsDesk(await newStore());
    const cy = await desk.gate.person("cy@example.com", ["finance", "privacy"]);
    const blocked = await blocks[name](desk, cy);
    await desk.appeal(blocked);
    expect((await cy.getAppeal(blocked.id)).causedByYou).toBe(true);
    expect(await refusal(desk.answer(blocked, cy))).toBe("not_eligible");
    expect((await desk.answer(blocked)).state).toBe("overturned");
  });

  it("lets someone who rejected another call answer for a rule's block", async () => {
    const { gate, refund, appeal, answer } = await openAppealsDesk(await newStore());
    const cy = await gate.person("cy@example.com", ["finance", "privacy"]);
    const blocked = await refund(9500);
    await cy.reject((await refund(400)).id, { revision: 1 });
    await appeal(blocked);
    expect((await answer(blocked, cy)).state).toBe("overturned");
  });
});
