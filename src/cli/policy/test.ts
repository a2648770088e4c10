import { mkdir, writeFile } from "node:fs/promises";
import { dirname, format, parse } from "node:path";
import type { Command } from "commander";
import { AskfirstError, messageOf } from "../../fault.ts";
import { loadPolicy } from "../../files/load-policy.ts";
import { realPaths } from "../../files/real-path.ts";
import { visible } from "../../messages/visible.ts";
import { junitOf } from "../../tuning/cases/junit.ts";
import type { CasesReport } from "../../tuning/cases/run.ts";
import { print, printJson } from "../output.ts";
import type { Globals } from "../program.ts";

interface Options extends Globals {
  junit?: string;
  strict?: boolean;
  json?: boolean;
}

export function addPolicyTest(policy: Command): void {
  policy
    .command("test")
    .description("run your own cases against the policy file")
    .argument("[files...]", "the cases; for askfirst.yaml, askfirst.test.yaml by default")
    .option("--junit <file>", "also write the result as JUnit XML")
    .option("--strict", "fail if a rule is reached by no case")
    .option("--json", "print the result as JSON")
    .action(async (given: string[], _options, command: Command) => {
      const options = command.optsWithGlobals<Options>();
      const { strict = false, junit } = options;
      const loaded = await loadPolicy(options.policy);
      const { readCases } = await import("../../tuning/cases/read.ts");
      const { runCases } = await import("../../tuning/cases/run.ts");
      const { dir, name } = parse(options.policy);
      const files = given.length > 0 ? given : [format({ dir, name, ext: ".test.yaml" })];
      const cases = [...new Set(files)].map(readCases);
      const report = await runCases(loaded, cases, realPaths(options.data, "."));
      if (options.json) printJson(report);
      else
        print(
          linesOf(report)
            .map((line) => visible(line))
            .join("\n"),
        );
      if (junit !== undefined) await writeJunit(junit, junitOf(report, strict));
      if (report.failed > 0 || (strict && report.unreached.length > 0)) process.exitCode = 1;
    });
}

async function writeJunit(file: string, xml: string): Promise<void> {
  const refuse = (why: string) => new AskfirstError("invalid_request", `--junit ${file}: ${why}.`);
  // `--junit cases.yaml` is an easy slip, and would overwrite the cases.
  if (/\.(?:ya?ml|json)$/i.test(file)) throw refuse("name an XML file to write");
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, xml);
  } catch (error) {
    throw refuse(messageOf(error));
  }
}

function linesOf({ cases, passed, failed, rules, unreached }: CasesReport): string[] {
  const results = cases.flatMap(({ file, name, failure, doubt }) => {
    if (failure) return [`FAIL  ${name}`, `      ${file}:${failure.line}: ${failure.message}`];
    return [`ok    ${name}`, ...(doubt ? [`      ${doubt}`] : [])];
  });
  const missed = unreached.map(({ tool, rule, verdict, condition }) => {
    const place = rule.startsWith(`${tool}#`) ? rule : `${tool}, rule ${rule}`;
    return `  ${place}: ${verdict} if ${condition}`;
  });
  return [
    ...results,
    ...(missed.length > 0 ? ["", "Rules that no case reaches", ...missed] : []),
    "",
    `${passed} passed, ${failed} failed. Rules reached: ${rules - missed.length} of ${rules}.`,
  ];
}
