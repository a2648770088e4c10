import { expect, it } from "vitest";
import { operator } from "../../src/people/actor.ts";
import { propose, small, stage } from "../server/stage.ts";
import { onEachStore } from "../support/stores.ts";

async function scrape(at, tenant = undefined) {
  const auditor = await at.program(["auditor"], { tenant });
  const { status, type, body } = await at.send("GET", "/metrics", auditor);
  expect([status, type]).toEqual([200, "text/plain; version=0.0.4; charset=utf-8"]);
  const samples = body.split("\n").filter((line) => line !== "" && !line.startsWith("#"));
  return Object.fromEntries(
    samples.map((line) => {
      const [, name, value] = /^askfirst_(\w+(?:\{.*\})?) ([\d.]+)$/.exec(line);
      return [name.replaceAll('"', ""), Number(value)];
    }),
  );
}

onEachStore((newStore) => {
  it("gives a tenant its own figures, and nothing of another's", async () => {
    const at = await stage(await newStore());
    const channels = [{ channel: "webhook", events: ["action.pending"], reaches: "programs" }];
    await at.core.write({
      actor: operator("default", "cli"),
      name: "subscribe",
      run: ({ draft, actor }) =>
        draft.putSetting("channels", channels, { event: "subscribed", actor, details: {} }),
    });
    const [agent, ana] = [await at.program(["agent", "executor"]), await at.person()];
    const asks = [];
    for (const customer of "abc") asks.push(await propose(agent, { customer, amount: 400 }));
    const run = await propose(agent, small, { claim: "mine" });
    await agent.report(run.id, { attempt: "mine", outcome: "unknown" });
    for (const key of ["same", "same"]) await agent.propose({ tool: "made-up", args: {} }, key);
    at.clock.advance(90);
    await ana.approve(asks[0].id, { revision: 1 });
    await ana.reject(asks[1].id, { revision: 1 });

    expect(await scrape(at)).toMatchObject({
      "decisions_total{decision=ask,class=money}": 3,
      "decisions_total{decision=allow,class=money}": 1,
      "decisions_total{decision=block,class=none}": 1,
      "time_to_decide_seconds_sum{outcome=approved}": 90,
      "time_to_decide_seconds_count{outcome=rejected}": 1,
      unknown_outcomes_total: 1,
      "http_requests_total{route=/v1/actions,status=200}": 6,
      "actions{state=pending}": 1,
      "actions{state=approved}": 1,
      "actions{state=unknown}": 1,
      "queue_age_seconds{state=pending}": 90,
      "queue_age_seconds{state=running}": 0,
      "outbox_waiting{channel=webhook}": 3,
      "outbox_lag_seconds{channel=webhook}": 90,
      "outbox_dead_letters{channel=webhook}": 0,
    });
    const theirs = await scrape(at, "loja");
    expect(theirs).toHaveProperty(["outbox_waiting{channel=webhook}"]);
    expect(Object.entries(theirs).filter(([, value]) => value !== 0)).toEqual([]);

    at.clock.advance("5h");
    await at.gate.sweep();
    expect(await scrape(at)).toMatchObject({
      "time_to_decide_seconds_count{outcome=expired}": 1,
      "actions{state=pending}": 0,
    });
  });
});

it("makes no new series of what a caller writes", async () => {
  const at = await stage();
  const agent = await at.program(["agent"]);
  async function seriesAfter(text) {
    await agent.propose({ tool: text, args: { [text]: text }, run: text }, text);
    for (const path of ["/v1/actions/", "/v1/", "/"]) await at.send("GET", path + text, agent);
    return Object.keys(await scrape(at));
  }
  await seriesAfter("one");
  expect(await seriesAfter("two")).toEqual(await seriesAfter("three"));
});
