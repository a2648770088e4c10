import { expect, it } from "vitest";
import { findingsOf } from "../bench/faults/findings.ts";
import { storm } from "../bench/faults/storm.ts";
import { buildPackage } from "./support/build.ts";
import { openDesk } from "./support/desk.ts";
import { canStartCluster } from "./support/postgres.ts";

async function survives(dialect) {
  const result = await storm({ dialect, kills: 8, seed: 7, dist: `${await buildPackage()}/dist` });
  expect(result.findings).toEqual([]);
  expect(
    Math.min(result.effects, result.retries, result.failedTables, result.policies),
  ).toBeGreaterThan(0);
}

it(
  "keeps every guarantee on SQLite while processes are killed and writes fail",
  () => survives("sqlite"),
  300_000,
);

it.skipIf(!canStartCluster)(
  "keeps them on PostgreSQL, which also crashes and drops connections (needs postgresql installed)",
  () => survives("postgres"),
  300_000,
);

it("would notice a lost action, a repeat, a missing vote and an overspent budget", async () => {
  const { gate, refund } = await openDesk();
  const { id } = await refund(400);
  const effect = { id, customer: "c_1", amount: 400 };
  const traces = new Map([["act_gone", { acknowledged: [] }]]);
  const findings = (await findingsOf(gate, traces, [effect, effect])).join("\n");
  for (const words of ["is lost", "ran twice", "without its votes", "overspent"])
    expect(findings).toContain(words);
});
