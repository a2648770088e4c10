import { opened, status } from "../../src/gate/console/action.ts";
import { inbox, overview } from "../../src/gate/console/lists.ts";
import { viewerOf } from "../../src/gate/console/rows.ts";
import { coreOf } from "../../src/gate/gate.ts";
import type { Gate } from "../../src/index.ts";
import { quantile } from "../contest.ts";
import { addPending } from "./fill.ts";

const PENDING = 1000;
const SAMPLES = 500;

async function operationsOn(gate: Gate): Promise<Record<string, (n: number) => Promise<unknown>>> {
  const core = coreOf(gate);
  await gate.admin().addPerson({ email: "ana@example.com", roles: ["finance"] });
  const reviewer = await core.authenticate(await gate.token("ana@example.com"), "embedded");
  const ids = await addPending(gate, PENDING);
  const agent = gate.agent("support");
  return {
    async "propose with budgets"(n) {
      const call = {
        tool: "refund",
        args: { customer: `c_${n * 17}`, amount: 5 },
        run: `run_${n}`,
      };
      const { decision } = await agent.propose(call, `timed_${n}`);
      if (decision !== "allow") throw new Error(`The timed call got ${decision}.`);
    },
    async inbox() {
      const viewer = await viewerOf({ core, actor: reviewer });
      await Promise.all([inbox(viewer, { q: "", scope: "mine" }), overview(viewer)]);
    },
    async "an action's page"(n) {
      const [viewer, id] = [await viewerOf({ core, actor: reviewer }), ids[n % PENDING] ?? ""];
      await Promise.all([opened(viewer, id), status(viewer, id)]);
    },
  };
}

/** For each operation, its median milliseconds on each gate. The gates take turns. */
export async function latencies(gates: readonly Gate[]): Promise<Map<string, number[]>> {
  const sides = await Promise.all(gates.map(operationsOn));
  const medians = new Map<string, number[]>();
  for (const name of Object.keys(sides[0] ?? {}).reverse()) {
    const times = sides.map((): number[] => []);
    for (let n = 0; n < SAMPLES; n++) {
      for (const [index, side] of sides.entries()) {
        const start = performance.now();
        await side[name]?.(n);
        times[index]?.push(performance.now() - start);
      }
    }
    medians.set(
      name,
      times.map((measured) => quantile(measured, 0.5)),
    );
  }
  return medians;
}
