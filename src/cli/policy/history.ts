import type { Command } from "commander";
import { stringify } from "yaml";
import { cut, visible } from "../../messages/visible.ts";
import type { Api } from "../../operations/api.ts";
import type { PolicyVersion } from "../../operations/policies.ts";
import { withAccessOptions, withApi } from "../access.ts";
import { note, print, printJson } from "../output.ts";
import { conclude, withChangeOptions } from "./apply.ts";

const MOST_EDITS = 8;
const LONGEST_EDIT = 200;
const administers = { administers: true };

export function addPolicyHistory(policy: Command): void {
  withAccessOptions(policy.command("history"))
    .description("list every policy that was active, with who, when and why")
    .option("--json", "print JSON")
    .action(async ({ json }, command: Command) => {
      const versions = await withApi(command, (api) => api.policyHistory(), administers);
      if (json) printJson(versions);
      else print(versions.map(versionText).join("\n\n") || "No policy has been active yet.");
    });

  withAccessOptions(policy.command("show"))
    .description("print a policy from the history, as YAML")
    .argument("[hash]", "its hash or the start of it; the active one if left out")
    .option("--json", "print JSON")
    .action(async (hash: string | undefined, { json }, command: Command) => {
      const stored = await withApi(command, (api) => api.getPolicy({ hash }), administers);
      if (json) return printJson(stored);
      if (stored.excerpt) note("This is only what applies to your tenant.");
      const { version, ...rest } = stored.document;
      const text = stringify({ version, ...rest }, { lineWidth: 0 });
      print(`# Policy ${stored.hash}${stored.active ? ", active" : ""}\n${text.trimEnd()}`);
    });

  withChangeOptions(policy.command("rollback"))
    .description("make a policy from the history the active one again")
    .argument("<hash>", "its hash or the start of it")
    .action(async (hash: string, options, command: Command) => {
      const rollBack = (api: Api) => api.rollBackPolicy({ hash, reason: options.reason });
      const outcome = await withApi(command, rollBack, administers);
      conclude(outcome, options);
      if (outcome.active && !options.json) {
        note(`No file was changed. "askfirst policy show" prints what is now active.`);
      }
    });
}

function versionText(version: PolicyVersion, index: number): string {
  const { hash, at, by, reason, approvedBy, override, looser, changes, previous } = version;
  const marks = [index === 0 && "active", version.rollback && "rollback", !previous && "first"];
  const more = changes.length - MOST_EDITS;
  const lines = [
    [hash.slice(0, 12), at, by && `by ${by}`, ...marks.map((mark) => mark && `(${mark})`)]
      .filter(Boolean)
      .join("  "),
    reason && `  Why       ${reason}`,
    approvedBy.length > 0 && `  Approved  ${approvedBy.join(", ")}, in ${version.action}`,
    override && `  OVERRIDE  Applied without approval: ${override}`,
    ...looser.map((line) => `  Looser    ${line}`),
    ...changes.slice(0, MOST_EDITS).map((line) => `  Changed   ${cut(line, LONGEST_EDIT)}`),
    more > 0 && `            and ${more} more, which --json lists`,
  ];
  return lines.flatMap((line) => (line ? visible(line.replaceAll("\n", " ")) : [])).join("\n");
}
