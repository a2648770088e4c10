import type { Command } from "commander";
import { type Loosening, loosenings } from "../../analysis/diff/diff.ts";
import { exposureOf } from "../../analysis/exposure/exposure.ts";
import { loadPolicy } from "../../files/load-policy.ts";
import { wordUnenforced } from "../../messages/unenforced.ts";
import { visible } from "../../messages/visible.ts";
import { unenforcedBy } from "../../policy/observe/scope.ts";
import type { Policy } from "../../policy/policy.ts";
import { print, printJson } from "../output.ts";
import { moneyText, numberText } from "./exposure.ts";

export function addPolicyDiff(policy: Command): void {
  policy
    .command("diff")
    .description("say what got looser between two policy files, and fail if anything did")
    .argument("<old>", "the policy as it was")
    .argument("<new>", "the policy as it would be")
    .option("--json", "print the result as JSON")
    .action(async (oldFile: string, newFile: string, options: { json?: boolean }) => {
      const [before, after] = [await loadPolicy(oldFile), await loadPolicy(newFile)];
      const looser = loosenings(before, after);
      const [was, now] = [totalsOf(before), totalsOf(after)];
      const same = before.hash === after.hash;
      if (looser.length > 0) process.exitCode = 1;
      if (options.json) {
        printJson({
          ok: looser.length === 0,
          same,
          looser,
          unenforced: unenforcedBy(after),
          exposure: { old: was, new: now },
        });
        return;
      }
      const change = (from: string, to: string) =>
        from === to ? `${to}, as before` : `${from} → ${to}`;
      const none = same ? "The two policies are the same." : "Nothing got looser.";
      const lines = [
        ...(looser.length > 0 ? linesOf(looser) : [none]),
        ...[wordUnenforced(after) ?? []].flat(),
        "",
        "Unattended in 24 hours",
        `  Money   ${change(moneyText(was.money), moneyText(now.money))}`,
        `  Writes  ${change(numberText(was.writes), numberText(now.writes))}`,
      ];
      print(lines.map((line) => visible(line)).join("\n"));
    });
}

function totalsOf(policy: Policy) {
  const { money, writes } = exposureOf(policy);
  return { money, writes };
}

function linesOf(looser: readonly Loosening[]): string[] {
  return [
    "Looser, or not provably as strict",
    ...looser.flatMap(({ tool, message }, index) => {
      const isFirst = index === 0 || looser[index - 1]?.tool !== tool;
      return [...(isFirst ? [`  ${tool ?? "The whole policy"}`] : []), `    ${message}`];
    }),
  ];
}
