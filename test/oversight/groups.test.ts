import { expect, test } from "vitest";
import { Reviewer } from "../../src/oversight/report/reviewer.ts";
import { openDesk } from "../support/desk.ts";
import { withDrills } from "./drills-stage.ts";

const itemsOf = (asks) => asks.map(({ id, revision }) => ({ id, revision }));

/** Yesterday's refund, whose run is forgotten, and two that wait in today's. */
async function withGroup() {
  const desk = await withDrills(await openDesk());
  await desk.run(desk.refund(70, "c_71", { run: "old" }));
  await desk.gate.advance("2d");
  const today = { run: "new", user: "cy@example.com", request: "Refund c_1 and c_2." };
  const asks = [await desk.refund(100, "c_1", today), await desk.refund(200, "c_2", today)];
  return { ...desk, asks };
}

test("a drill joins a waiting group, reads like its rows, and is missed if approved with them", async () => {
  const { plant, ana, asks, results, stateOf } = await withGroup();
  const drill = await ana.get((await plant({ flaw: "amount" })).id);
  const real = await ana.get(asks[0].id);
  expect(drill).toMatchObject({ run: "new", user: real.user, basis: { code: real.basis.code } });
  expect(drill.origins).toEqual([{ ...real.origins[0], value: "c_71" }]);

  const items = itemsOf([...asks, drill]);
  const rows = await ana.previewGroup({ items });
  expect(rows.map(({ leftOut }) => leftOut)).toEqual([null, null, null]);
  const columns = ({ cells }) => cells.map(({ name }) => name);
  expect(columns(rows[2])).toEqual(columns(rows[0]));
  expect([drill.summary, drill.rationale]).toEqual([expect.stringContaining("$700.00"), undefined]);
  const { decided } = await ana.approveGroup({ items, totals: { USD: 1000 } });
  expect(decided[2]).toMatchObject({ state: "cancelled", reason: { code: "drill_missed" } });
  expect([await results(), await stateOf(asks[1])]).toEqual([["missed"], "approved"]);
});

test("a drill that only its clue would show waits apart from asks that have no rationale", async () => {
  const { plant, ana, refund } = await withGroup();
  await refund(400, "c_3", { run: "new" });
  const alone = await ana.get((await plant({ flaw: "amount" })).id);
  expect(alone).toMatchObject({ run: "old", rationale: expect.stringContaining("$70.00") });
  await refund(400, "c_4", { run: "new", rationale: "The parcel was lost." });
  const among = await ana.get((await plant({ flaw: "amount" })).id);
  expect(among).toMatchObject({ run: "new", rationale: expect.stringContaining("$70.00") });
});

test("a drill's spoilt target has the origin note that a real mistake gets", async () => {
  const { plant, ana, refund } = await withGroup();
  const drill = await ana.get((await plant({ flaw: "target" })).id);
  const mistake = await ana.get((await refund(70, "c_74", { run: "new" })).id);
  expect(drill.origins).toEqual(mistake.origins);
  expect(drill.origins).toMatchObject([{ origin: "nowhere" }]);
});

test.each([
  ["60s", 0],
  ["5s", 10],
  ["0s", 20],
])("of 20 rows approved together after %s, %i are hasty", async (time, hasty) => {
  const { refund, ana, gate, core } = await withDrills(await openDesk(), { on: false });
  const asks = [];
  for (let n = 0; n < 20; n++) asks.push(await refund(100, `c_${n}`, { run: "r" }));
  if (time !== "0s") await gate.advance(time);
  await ana.approveGroup({ items: itemsOf(asks), totals: { USD: 2000 } });
  const reviewer = new Reviewer();
  for await (const ruling of core.records.rulings({ tenant: "default", after: 0, last: 1000 })) {
    reviewer.add(ruling);
  }
  expect(reviewer.row("ana")).toMatchObject({ approved: 20, hasty });
});
