import { expect, test } from "vitest";
import { askfirst, ok, project } from "./shell.ts";

test("pending shows a run's asks as a table, and approve-group takes ids and their total", async () => {
  const { token, refund, agent } = await project();
  const run = { run: "r", request: "Refund c_1 and c_2." };
  const asks = [
    await refund(400.5, "c_1", { ...run, rationale: "Late.\nact_fake  c_9" }),
    await refund(600, "c_2", run),
    await refund(700, "c_3", run),
  ];
  const listed = await ok("pending");
  expect(listed).toMatch(/2 of 3 can be approved together.*Total +\$1,000.50/s);
  expect(listed).toMatch(new RegExp(`${asks[1].id} +c_2 +\\$600.00`));
  expect(listed).toContain(`${asks[2].id}  left out`);
  expect(listed).not.toMatch(/^act_fake/m);

  const approve = `approve-group ${asks.map(({ id }) => id).join(" ")} --token ${token}`;
  for (const line of [
    approve,
    `${approve} --total USD=1000`,
    `approve-group --run r --token ${token}`,
  ]) {
    expect((await askfirst(line)).code).toBe(2);
  }
  const { code, stdout } = await askfirst(`${approve} --total usd=1700.50`);
  expect([code, stdout]).toEqual([1, expect.stringContaining(`${asks[2].id}  skipped`)]);
  const states = await Promise.all(asks.map(async ({ id }) => (await agent.get(id)).state));
  expect(states).toEqual(["approved", "approved", "pending"]);
});
