import { stat } from "node:fs/promises";
import { type Command, Option } from "commander";
import { type PackOptions, type PackReport, verifyPack } from "../../audit/pack-verify.ts";
import { AskfirstError, badInput } from "../../fault.ts";
import { linesOf } from "../../files/lines.ts";
import { LONGEST_EXPORT_LINE, readCheckpoints, readJwks } from "../../files/read-export.ts";
import { type EvidenceInput, evidencePack } from "../../gate/privacy/evidence.ts";
import { escapeHidden, quote } from "../../json/quote.ts";
import { type PeriodInput, readPeriod } from "../../oversight/report/period.ts";
import { DEFAULT_TENANT, operator } from "../../people/actor.ts";
import { tenantOption } from "../access.ts";
import { card } from "../card.ts";
import type { Define } from "../commands.ts";
import { localeOption } from "../decide/appeals-view.ts";
import { note, print, printJson, printStream } from "../output.ts";
import { withStore } from "../store.ts";
import { oneSubject, repeated } from "../values.ts";
import { type AccountOptions, accountPrinter } from "./evidence-view.ts";
import { signedView } from "./signed.ts";

interface ExportOptions extends PeriodInput {
  subject?: string;
  tenant?: string;
  shared?: boolean;
  personal?: boolean;
}

interface ReadOptions extends AccountOptions {
  keys: string;
  checkpoint?: string[];
}

const ofPeriod = ["since", "until", "quarter", "personal"];

export const evidence: Define = (group) => {
  group
    .command("export")
    .description("print a pack of one subject's or one period's decisions; audited")
    .addOption(
      new Option("--subject <id>", "a target, recipient or user")
        .argParser(oneSubject)
        .conflicts(ofPeriod),
    )
    .addOption(
      new Option("--shared", "also disclose what names someone else too").conflicts(ofPeriod),
    )
    .option("--since <when>", "a date, a time or an age such as 30d")
    .option("--until <when>", "the same; a date is included")
    .option("--quarter <name>", "such as 2026-Q4")
    .option("--personal", "in a period's pack, also disclose personal data")
    .addOption(tenantOption())
    .action((options: ExportOptions, command) =>
      withStore(command, async (core) => {
        const { tenant = DEFAULT_TENANT } = options;
        const input = inputOf(options, core.now());
        await printStream(counted(evidencePack(core, operator(tenant, "cli"), input)));
      }),
    );

  const reading = (name: string, summary: string): Command =>
    group
      .command(name)
      .description(summary)
      .argument("<file>", "a pack")
      .requiredOption("--keys <file>", 'the public keys, from "askfirst signing-keys jwks"')
      .option("--checkpoint <file>", "checkpoints saved earlier; may be repeated", repeated);

  reading("verify", "check a pack offline")
    .option("--json", "print JSON")
    .action(async (file: string, options: ReadOptions) => {
      const report = await verifyFile(file, options);
      if (!report.ok) process.exitCode = 1;
      if (options.json) printJson(report);
      else print(verdictOf(report));
    });

  reading("show", "check a pack offline, then give an account of each decision")
    .addOption(localeOption())
    .option("--json", "print one JSON line a decision")
    .action(async (file: string, options: ReadOptions) => {
      // Nothing is printed from a pack that fails further down, so it is read twice.
      await refusePipe(file);
      const checked = await verifyFile(file, options);
      const report = checked.ok
        ? await verifyFile(file, options, accountPrinter(options))
        : checked;
      if (!report.ok) process.exitCode = 1;
      note(verdictOf(report));
    });
};

/** A second reading would find it empty. What is wrong with any other file is told on reading it. */
async function refusePipe(file: string): Promise<void> {
  const found = await stat(file).catch(() => undefined);
  if (file === "-" || found?.isFIFO() || found?.isSocket() || found?.isCharacterDevice()) {
    throw badInput("The pack is read twice, so it cannot come from a pipe. Save it to a file.");
  }
}

function inputOf(options: ExportOptions, now: number): EvidenceInput {
  const { subject, shared, personal } = options;
  if (subject !== undefined) return { subject, shared };
  if ((options.since ?? options.quarter) === undefined) {
    throw new AskfirstError(
      "invalid_request",
      "Give --subject ID, --since WHEN or --quarter NAME.",
    );
  }
  const { since, until } = readPeriod(options, now);
  return { since: new Date(since), until: new Date(until), personal };
}

/** A mistyped subject gives a pack that verifies and says nothing, so the count is told. */
async function* counted(lines: AsyncIterable<string>): AsyncGenerator<string> {
  let decisions = 0;
  for await (const line of lines) {
    if (line.startsWith('{"evidence":{"kind":"decision"')) decisions++;
    yield line;
  }
  note(`The pack holds ${decisions} ${decisions === 1 ? "decision" : "decisions"}.`);
}

async function verifyFile(
  file: string,
  options: ReadOptions,
  onDecision?: PackOptions["onDecision"],
): Promise<PackReport> {
  const keys = await readJwks(options.keys);
  const saved = await readCheckpoints({ checkpointFiles: options.checkpoint ?? [], keys });
  if (!saved.ok) return saved;
  return verifyPack(linesOf(file, LONGEST_EXPORT_LINE), {
    keys,
    checkpoints: saved.checkpoints,
    onDecision,
  });
}

function verdictOf(report: PackReport): string {
  if (!report.ok) return `The pack does not verify. ${escapeHidden(report.message)}`;
  const { tenant, scope, madeAt, entries, decisions, payloads, policies } = report;
  const about = "subject" in scope ? quote(scope.subject) : `${scope.since} to ${scope.until}`;
  return card("The pack verifies.", [
    ["About", `${about}, in tenant ${quote(tenant)}`],
    ["Made", `${madeAt}, with the log up to entry ${entries}`],
    ["Decisions", String(decisions)],
    [
      "Payloads",
      `${payloads.disclosed} disclosed, ${payloads.withheld} withheld, ${payloads.erased} erased`,
    ],
    ["Policies", `${policies.included} included, ${policies.withheld} withheld`],
    ["Passkeys", report.signed && signedView(report.signed)],
  ]);
}
