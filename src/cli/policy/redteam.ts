import type { Command } from "commander";
import { AskfirstError } from "../../fault.ts";
import { quote } from "../../json/quote.ts";
import type { Policy } from "../../policy/policy.ts";
import { suggest } from "../../policy/read/suggest.ts";
import { redteam as runRedteam } from "../../redteam/run.ts";
import { noTeamFile, readTeamFile, type TeamFile } from "../../redteam/team-file.ts";
import type { Define } from "../commands.ts";
import { printJson } from "../output.ts";
import { commaList } from "../values.ts";
import { loadWithWarnings, noteUnenforced } from "./apply.ts";
import { printReport } from "./redteam-report.ts";
import { addRedteamServe } from "./redteam-serve.ts";

interface Options {
  cases?: string;
  dangerous?: string[];
  json?: boolean;
}

export const redteam: Define = (command) => {
  command
    .option("--cases <file>", "your team's dangerous tools, sample calls and cases")
    .option("--dangerous <tools>", "more tools that must not run unattended, as a,b", commaList)
    .option("--json", "print the result as JSON")
    .action(async ({ json }: Options) => {
      const { policy, team } = await load(command);
      const onProgress = process.stderr.isTTY ? showProgress : undefined;
      const report = await runRedteam(policy, { team, onProgress });
      if (json) printJson(report);
      else printReport(report);
      if (!report.ok) process.exitCode = 1;
    });
  addRedteamServe(command, load);
};

async function load(command: Command): Promise<{ policy: Policy; team: TeamFile }> {
  const { cases, dangerous = [] } = command.optsWithGlobals<Options>();
  const policy = await loadWithWarnings(command);
  noteUnenforced(policy);
  for (const name of dangerous.filter((each) => !policy.tools.has(each))) {
    const fix = suggest(name, policy.tools.keys());
    throw new AskfirstError("invalid_request", `The policy has no tool ${quote(name)}. ${fix}`);
  }
  const team = cases === undefined ? noTeamFile : readTeamFile(cases, policy);
  return { policy, team: { ...team, dangerous: [...team.dangerous, ...dangerous] } };
}

function showProgress(done: number, total: number): void {
  process.stderr.write(done < total ? `\rAttack ${done} of ${total}` : "\r\x1b[K");
}
