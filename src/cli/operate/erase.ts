import { Option } from "commander";
import { check } from "../../actions/inputs.ts";
import { AskfirstError } from "../../fault.ts";
import { type Erasure, eraseSubject } from "../../gate/privacy/erase.ts";
import { applyRetention } from "../../gate/privacy/retention.ts";
import { quote } from "../../json/quote.ts";
import { DEFAULT_TENANT, operator } from "../../people/actor.ts";
import { label } from "../../people/inputs.ts";
import type { Define } from "../commands.ts";
import { note, print, printJson } from "../output.ts";
import { withStore } from "../store.ts";
import { oneSubject } from "../values.ts";

export const erase: Define = (command) => {
  command
    .option("--subject <id>", "a target, recipient or user", oneSubject)
    .option("--tenant <name>", "the subject's tenant", DEFAULT_TENANT)
    .option("--mentions", "also erase others' actions whose text names the subject")
    .option("--dry-run", "say what would be erased, and change nothing")
    .addOption(
      new Option(
        "--expired",
        "apply the policy's retention periods now, in every tenant",
      ).conflicts(["subject", "tenant", "mentions"]),
    )
    .option("--no-vacuum", "do not rewrite the database's files, in which the text may then linger")
    .option("--json", "print JSON")
    .action(async ({ subject, tenant, mentions, dryRun, expired, vacuum, json }) => {
      if (expired) {
        const counts = await withStore(command, (core) => applyRetention(core, { dryRun, vacuum }));
        if (json) return printJson(counts);
        const erased = `${verb(dryRun)} ${actions(counts.contents)}`;
        return print(`${erased}, and the results of ${counts.results} more.`);
      }
      if (subject === undefined)
        throw new AskfirstError("invalid_request", "Give --subject ID, or --expired.");
      const actor = operator(check(label, tenant, "--tenant"), "cli");
      const erasure = await withStore(command, (core) =>
        eraseSubject(core, actor, { subject, mentions, dryRun, vacuum }),
      );
      return json ? printJson(erasure) : tell(erasure, subject, actor.tenant, dryRun);
    });
};

function verb(dryRun: boolean): string {
  return dryRun ? "Would erase" : "Erased";
}

function actions(count: number): string {
  return `${count} action${count === 1 ? "" : "s"}`;
}

function tell(erasure: Erasure, subject: string, tenant: string, dryRun: boolean): void {
  print(`${verb(dryRun)} ${actions(erasure.actions.length)} in tenant ${tenant}.`);
  if (erasure.mentions.length > 0) {
    const some = erasure.mentions.slice(0, 5).join(", ");
    note(
      `The subject is also named in the text of ${actions(erasure.mentions.length)} about others (${some}).`,
    );
    note("Add --mentions to erase those too.");
  }
  if (erasure.similar.length > 0) {
    note(
      `Spelt almost the same, and left: ${erasure.similar.map((name) => quote(name)).join(", ")}.`,
    );
    note("If that is the same subject, erase it under that spelling too.");
  } else if (erasure.actions.length + erasure.mentions.length === 0 && !erasure.inDirectory) {
    note(`No action names ${quote(subject)}. Unless it is erased already, check it and --tenant.`);
  }
  if (erasure.inDirectory) {
    note(
      'They are in the directory. To erase that too, run "askfirst people remove", then this again.',
    );
  }
}
