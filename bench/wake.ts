import { setTimeout as sleep } from "node:timers/promises";
import { openGate } from "askfirst";
import { connect } from "askfirst/client";
import { quantile } from "./contest.ts";
import { kill, type Store, serve } from "./serve.ts";

const WARM_UP = 50;
const SAMPLES = 400;

/**
 * Milliseconds, at the 99th percentile, from sending an approval to one server until an agent that
 * waits on another has the reply.
 */
export async function measureWake(store: Store): Promise<number> {
  const gate = await openGate(store);
  await gate.admin().addPerson({ email: "ana@example.com", roles: ["finance"] });
  const token = await gate.token("ana@example.com");
  const { key } = await gate.admin().createKey({ name: "waiter", roles: ["agent"] });
  await gate.close();
  const [first, second] = await Promise.all([serve(store), serve(store)]);
  try {
    const agent = connect({ url: first.url, key });
    const reviewer = connect({ url: second.url, key: token });
    const times: number[] = [];
    for (let n = 0; n < WARM_UP + SAMPLES; n++) {
      const call = { tool: "refund", args: { customer: `w${n}`, amount: 432.18 } };
      const { id, revision } = await agent.propose(call, `w${n}`);
      const woken = agent.get(id, { wait: 20 }).then(({ state }) => {
        if (state !== "approved") throw new Error(`The agent woke to ${state}.`);
        return performance.now();
      });
      // Long enough for the wait to be in place, and uneven so as not to beat with any poll.
      await sleep(10 + (n % 13));
      const sentAt = performance.now();
      await reviewer.approve(id, { revision });
      times.push((await woken) - sentAt);
    }
    return quantile(times.slice(WARM_UP), 0.99);
  } finally {
    await Promise.all([kill(first.child), kill(second.child)]);
  }
}
