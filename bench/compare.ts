// npx tsx bench/compare.ts CHECKOUT… [--only NAME]. Compares this checkout with others, all built.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { openServer } from "../test/support/postgres.ts";
import { contest, median, type Round } from "./contest.ts";
import { DIST } from "./serve.ts";

const works = {
  read: { work: "read", inFlight: 1, postgres: false },
  single: { work: "cycle", inFlight: 1, postgres: false },
  sqlite: { work: "cycle", inFlight: 32, postgres: false },
  "postgres-read": { work: "read", inFlight: 1, postgres: true },
  "postgres-single": { work: "cycle", inFlight: 1, postgres: true },
  postgres: { work: "cycle", inFlight: 32, postgres: true },
} as const;

const { values, positionals: others } = parseArgs({
  options: { only: { type: "string", multiple: true } },
  allowPositionals: true,
});
const chosen = Object.entries(works).filter(([name]) => values.only?.includes(name) ?? true);
if (others.length === 0 || chosen.length === 0) {
  throw new Error(`Name a built checkout. --only takes ${Object.keys(works).join(", ")}.`);
}
const dists = [DIST, ...others.map((checkout) => resolve(checkout, "dist"))];
const folder = mkdtempSync(join(tmpdir(), "askfirst-compare-"));
const needsServer = chosen.some(([, { postgres }]) => postgres);
const server = needsServer ? await openServer({ fsync: true }) : undefined;

/** The median, over the rounds, of our cost as a share of theirs. */
function share(ours: Round[], theirs: Round[], cost: (round: Round) => number): string {
  const ratios = ours.map((round, turn) => cost(round) / cost(theirs[turn] ?? round));
  return `${median(ratios).toFixed(2)}×`;
}

try {
  console.log("| Work | Against | Here | There | Time here | CPU here |");
  console.log("| --- | --- | --- | --- | --- | --- |");
  for (const [name, { work, inFlight, postgres }] of chosen) {
    const entrants = dists.map(async (dist) => {
      const database = postgres ? await server?.newStore() : undefined;
      const store = { data: mkdtempSync(join(folder, "data-")), database };
      return { name: "askfirst", store, inFlight, work, dist } as const;
    });
    // Short turns share the machine's mood best, but each must hold many whole pieces of work.
    const length = inFlight === 1 ? { rounds: 61, ms: 60 } : { rounds: 15, ms: 250 };
    const [ours = [], ...rest] = await contest(await Promise.all(entrants), length);
    for (const [index, theirs] of rest.entries()) {
      const rates = [ours, theirs].map((rounds) => median(rounds.map((each) => each.perSecond)));
      const cells = [
        ...rates.map((rate) => `${Math.round(rate)}/s`),
        share(ours, theirs, ({ perSecond }) => 1 / perSecond),
        share(ours, theirs, ({ cpuMs }) => cpuMs),
      ];
      console.log(`| ${[name, others[index], ...cells].join(" | ")} |`);
    }
  }
} finally {
  await server?.stop();
  rmSync(folder, { recursive: true, force: true });
}
