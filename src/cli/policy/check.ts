import type { Command } from "commander";
import { isOutdatedPolicy, POLICY_GAPS, UPDATE_COMMAND } from "../../adapters/coding/outdated.ts";
import { loadPolicy } from "../../files/load-policy.ts";
import { readSource } from "../../files/source.ts";
import { wordUnenforced } from "../../messages/unenforced.ts";
import { visible } from "../../messages/visible.ts";
import { pathText } from "../../policy/field.ts";
import { unenforcedBy } from "../../policy/observe/scope.ts";
import { entryNameOf, standInsOf } from "../../policy/patterns/table.ts";
import type { Policy, Tool } from "../../policy/policy.ts";
import { PolicyError, type Problem, placeOf } from "../../policy/read/problem.ts";
import { print, printJson } from "../output.ts";
import type { Globals } from "../program.ts";

interface Options extends Globals {
  json?: boolean;
  strict?: boolean;
}

export function addPolicyCheck(policy: Command): void {
  policy
    .command("check")
    .description("find every mistake in the policy file, and warn of likely ones")
    .argument("[file]", "the file to check, instead of --policy")
    .option("--strict", "fail on warnings too")
    .option("--json", "print the result as JSON")
    .action(async (given: string | undefined, _options, command: Command) => {
      const options = command.optsWithGlobals<Options>();
      const file = given ?? options.policy;
      const { loaded, problems } = await check(file);
      const ok = loaded !== undefined && !(options.strict && problems.length > 0);
      if (options.json) {
        printJson({
          ok,
          file,
          hash: loaded?.hash,
          unenforced: loaded && unenforcedBy(loaded),
          problems: problems.map(asJson),
        });
      } else {
        print([...problems.map(asText), conclusion(file, loaded, problems)].join("\n\n"));
      }
      // A file that could not be opened was never checked, which is bad input and not a finding.
      const unopened = problems.some((problem) => problem.line === undefined);
      if (!ok) process.exitCode = unopened ? 2 : 1;
    });
}

async function check(file: string): Promise<{ loaded?: Policy; problems: readonly Problem[] }> {
  try {
    const loaded = await loadPolicy(file);
    return {
      loaded,
      problems: [
        ...loaded.warnings,
        ...unguardedQuorum(loaded, file),
        ...(isOutdatedPolicy(loaded) ? [outdated(file)] : []),
      ],
    };
  } catch (error) {
    if (error instanceof PolicyError) return { problems: error.problems };
    throw error;
  }
}

function unguardedQuorum(policy: Policy, file: string): Problem[] {
  const tools = [...policy.tools.values(), ...(policy.unlisted ? [policy.unlisted] : [])];
  const tool = policy.administration ? undefined : tools.find(needsSeveral);
  if (!tool) return [];
  const path = tool === policy.unlisted ? ["unlisted"] : ["tools", entryNameOf(tool)];
  const message = `${path.at(-1)} has a quorum, but one admin could add a person and vote twice.`;
  const fix =
    'Add "administration: { approvers: admin, quorum: 1 }", so that a second admin must agree.';
  return [{ severity: "warning", path, message, fix, ...readSource(file).locate(path, true) }];
}

function needsSeveral({ routing, tenantRouting, rules }: Tool): boolean {
  const layers = [routing, ...tenantRouting.values(), ...rules.map((rule) => rule.routing)];
  return layers.some(({ quorum = 1 }) => quorum > 1);
}

function outdated(file: string): Problem {
  const path = ["tools", "Bash", "facts"];
  const fix = `Run "${UPDATE_COMMAND}". It keeps your own rules and comments.`;
  const place = readSource(file).locate(path, true);
  return { severity: "warning", path, message: `This policy ${POLICY_GAPS}.`, fix, ...place };
}

function asJson({ severity, file, line, column, path, message, fix }: Problem) {
  return { severity, file, line, column, path: pathText(path), message, fix };
}

/** The first line has the form that editors and CI logs turn into a link. */
function asText(problem: Problem): string {
  const { severity, message, fix } = problem;
  return `${visible(`${placeOf(problem)}: ${severity}: ${message}`)}\n  ${visible(fix)}`;
}

function conclusion(file: string, loaded: Policy | undefined, problems: readonly Problem[]) {
  const count = (number: number, noun: string) => `${number} ${noun}${number === 1 ? "" : "s"}`;
  const warnings = problems.filter(({ severity }) => severity === "warning").length;
  const warned = warnings > 0 ? [count(warnings, "warning")] : [];
  if (!loaded) {
    const found = [count(problems.length - warnings, "error"), ...warned];
    return `${visible(file)} cannot be used: ${found.join(", ")}.`;
  }
  const rules = [...loaded.tools.values()].flatMap((tool) => (tool.seen ? [] : tool.rules));
  const patterns = standInsOf(loaded).length;
  const contents = [
    count(loaded.tools.size - patterns, "tool"),
    ...(patterns > 0 ? [count(patterns, "pattern")] : []),
    count(rules.length, "rule"),
    count(loaded.budgets.size, "budget"),
    ...warned,
  ];
  const valid = `${visible(file)} is valid: ${contents.join(", ")}.`;
  return [valid, wordUnenforced(loaded) ?? []].flat().join("\n");
}
