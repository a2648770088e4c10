import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import { loadPolicy } from "../../src/index.ts";
import { fakeClock } from "../../src/testing/index.ts";
import { recalibrate } from "../../src/tuning/recalibrate/recalibrate.ts";
import { withDrills } from "../oversight/drills-stage.ts";
import { openDesk } from "../support/desk.ts";
import { scratchFolder } from "../support/stores.ts";

export const policyText = `# The shop's policy.
version: 1
classes:
  money: { approvers: finance } # they sit upstairs
  write-external: { approvers: support }
  production: { approvers: ops }
budgets:
  small: { amount: 500, currency: USD, per: agent, window: 24h }

# What the agent can call.
tools:
  search: { class: read }
  refund:
    class: money
    args:
      customer: string
      amount: { type: money, currency: USD }
    target: customer
    rules:
      - if: { amount: { max: 50 } } # goodwill
        then: allow
        budgets: [small]

  # Reaches outsiders.
  email:
    class: write-external
    args: { to: email, body: { type: string, personal: true } }
    target: to
  shell: { class: production, args: { command: shell } }
  rotate: { class: production, args: { account: { type: string, personal: true } } }
`;

/** A gate on the policy above, in a file of its own, with ways to give it a past. */
export async function openShop(options = {}, text = policyText) {
  const file = join(scratchFolder(), "askfirst.yaml");
  writeFileSync(file, text);
  const clock = fakeClock(Date.now() - 60 * 86_400_000);
  const desk = await withDrills(await openDesk({ policy: file, clock, ...options }));
  const since = clock.now();
  return {
    ...desk,
    file,
    clock,
    /** Six calls a day, each approved after `reading` seconds if it asks, and run. */
    async routine(count, proposeOne, { gap = "24h", reading = 10 } = {}) {
      for (let first = 0; first < count; first += 6) {
        const numbers = Array.from({ length: Math.min(6, count - first) }, (_, n) => first + n);
        const actions = await Promise.all(numbers.map(proposeOne));
        for (const action of actions.filter(({ state }) => state === "pending")) {
          clock.advance(reading);
          await desk.approve(action);
        }
        await Promise.all(actions.map(({ id }) => desk.run(desk.bot.get(id))));
        clock.advance(gap);
      }
    },
    mark: ({ id }) => desk.core.api(desk.boss).markIncident(id, {}),
    result: (more = {}) => recalibrate(desk.core.records, { file, since, ...more }),
    async apply(patch) {
      const patched = String(applyPatch(text, patch));
      writeFileSync(file, patched);
      await desk.gate.applyPolicy(await loadPolicy(file));
      return patched;
    },
  };
}
