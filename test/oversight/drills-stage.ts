import { coreOf } from "../../src/gate/gate.ts";
import { operator } from "../../src/people/actor.ts";

/** Adds drills to a desk. `written` plants a refund, as the desk's own agent would propose it. */
export async function withDrills(desk, { on = true } = {}) {
  const core = coreOf(desk.gate);
  const boss = operator("default", "cli");
  if (on) await core.api(boss).switchDrills({ on });
  const plant = async (input = {}, actor = boss) =>
    desk.admin.get((await core.api(actor).plantDrill(input)).id);
  const lesson = "The order was for 40.";
  return {
    ...desk,
    core,
    boss,
    plant,
    written: (amount = 400, customer = "c_1", more = {}) =>
      plant({
        agent: "bot",
        lesson,
        proposal: { tool: "refund", args: { customer, amount }, ...more },
      }),
    results: async (actor = boss) => (await core.api(actor).drills()).items.map((d) => d.result),
    actorOf: async (email) => core.authenticate(await desk.gate.token(email), "http"),
    async run(proposing) {
      const action = await proposing;
      if (action.state === "pending") await desk.approve(action);
      await desk.claim(action);
      return desk.report(action, "succeeded");
    },
  };
}
