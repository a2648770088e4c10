// npm run stalls [-- --postgres] [--seconds N] [--only PATTERN]. Exits 1 if a heartbeat takes a second.
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openServer } from "../../test/support/postgres.ts";
import { floods, policy } from "./floods.ts";
import { measure } from "./measure.ts";

const AIM_MS = 1000;

const { values } = parseArgs({
  options: {
    postgres: { type: "boolean" },
    seconds: { type: "string", default: "4" },
    only: { type: "string", default: "" },
  },
});
const folder = realpathSync(mkdtempSync(join(tmpdir(), "askfirst-stalls-")));
const policyFile = join(folder, "policy.json");
writeFileSync(policyFile, JSON.stringify(policy));
const server = values.postgres ? await openServer({ fsync: true }) : undefined;

try {
  console.log(
    "| Flood | Another tenant, ms | Its own tenant, ms | Thread, ms | Replies to it | Load |",
  );
  console.log("| --- | --- | --- | --- | --- | --- |");
  for (const flood of floods(join(folder, "files"))) {
    if (!new RegExp(values.only).test(flood.name)) continue;
    const data = mkdtempSync(join(folder, "data-"));
    const store = { policy: policyFile, data, database: await server?.newStore() };
    const measured = await measure(store, flood, Number(values.seconds) * 1000);
    const times = [measured.otherTenant, measured.sameTenant, measured.worked].map(Math.round);
    const replies = Object.entries(measured.statuses).map(([status, n]) => `${n} × ${status}`);
    const cells = [flood.name, ...times, replies.join(", "), loadavg()[0]?.toFixed(1)];
    const isShort = measured.otherTenant >= AIM_MS;
    console.log(`| ${cells.join(" | ")} |${isShort ? " SHORT" : ""}`);
    if (isShort) process.exitCode = 1;
    rmSync(data, { recursive: true });
  }
} finally {
  await server?.stop();
  rmSync(folder, { recursive: true, force: true });
}
