// npm run faults [-- --kills N --seed N] [sqlite | postgres]. Exits 1 if any guarantee broke.
import { parseArgs } from "node:util";
import { DIST } from "../serve.ts";
import { storm } from "./storm.ts";

const { values, positionals } = parseArgs({
  options: { kills: { type: "string", default: "200" }, seed: { type: "string", default: "1" } },
  allowPositionals: true,
});

for (const dialect of ["sqlite", "postgres"] as const) {
  if (positionals.length > 0 && !positionals.includes(dialect)) continue;
  const result = await storm({
    dialect,
    kills: Number(values.kills),
    seed: Number(values.seed),
    dist: DIST,
  });
  console.log(dialect, result);
  if (result.findings.length > 0 || result.effects === 0) process.exitCode = 1;
}
