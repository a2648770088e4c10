import type { Command } from "commander";
import type { ChainReport, TenantReport } from "../../audit/verify.ts";
import { AskfirstError } from "../../fault.ts";
import { readCheckpoints, verifyExport } from "../../files/read-export.ts";
import { escapeHidden, quote } from "../../json/quote.ts";
import type { Define } from "../commands.ts";
import { localeOption } from "../decide/appeals-view.ts";
import { note, print, printJson, printStream } from "../output.ts";
import { withStore } from "../store.ts";
import { repeated } from "../values.ts";
import { showFromExport } from "./show.ts";
import { signedView } from "./signed.ts";

interface VerifyOptions {
  checkpoint?: string[];
  keys?: string;
  tenant?: string;
  json?: boolean;
}

export const audit: Define = (group) => {
  group
    .command("export")
    .description("print the log, one JSON line an entry")
    .option("--tenant <name>", "only this tenant's")
    .option("--personal", "include personal data: arguments, users, addresses and people's words")
    .action(({ tenant, personal }, command) =>
      withStore(command, (core) => printStream(core.audit.export({ tenant, personal }))),
    );

  group
    .command("checkpoint")
    .description("sign the head of each tenant's log; keep the result away from the gate")
    .option("--tenant <name>", "only this tenant's")
    .action(({ tenant }, command) =>
      withStore(command, async (core) => {
        const tenants = await core.records.tenants(tenant);
        if (tenants.length === 0) note("The log is empty, so there is nothing to sign.");
        for (const each of tenants) print(await core.audit.checkpoint(each));
      }),
    );

  group
    .command("verify")
    .description("check an export offline or, with no file, the store's own log")
    .argument("[file]", "an export")
    .option("--checkpoint <file>", "saved checkpoints, one a line; may be repeated", repeated)
    .option("--keys <file>", 'the public keys, from "askfirst signing-keys jwks"')
    .option("--tenant <name>", "only this tenant's log in the store")
    .option("--json", "print JSON")
    .action(async (file: string | undefined, options: VerifyOptions, command) => {
      const report = await (file === undefined
        ? verifyStore(command, options)
        : verifyFile(file, options));
      if (!report.ok) process.exitCode = 1;
      if (options.json) printJson(report);
      else if (report.ok) printVerified(report.tenants);
      else print(`The log does not verify. ${escapeHidden(report.message)}`);
    });

  group
    .command("show")
    .description("check an export offline, then give an account of the actions that match")
    .argument("<file>", "an export")
    .argument("<what>", "an action's id, or the whole value of an argument, a run or a user")
    .option("--checkpoint <file>", "saved checkpoints, one a line; may be repeated", repeated)
    .option("--keys <file>", 'the public keys, from "askfirst signing-keys jwks"')
    .addOption(localeOption())
    .option("--json", "print one JSON line an action")
    .action(showFromExport);
};

async function verifyFile(file: string, options: VerifyOptions): Promise<ChainReport> {
  const { checkpoint: checkpointFiles = [], keys: keysFile, tenant } = options;
  if (tenant !== undefined) {
    throw new AskfirstError("invalid_request", "An export is verified whole; leave out --tenant.");
  }
  const report = await verifyExport(file, { checkpointFiles, keysFile });
  // A failed export leaves an empty file, which must not pass for a sound log.
  const isEmpty = report.ok && report.tenants.length === 0;
  return isEmpty ? { ok: false, message: `${file} holds no entries.` } : report;
}

function verifyStore(command: Command, options: VerifyOptions): Promise<ChainReport> {
  const { checkpoint: checkpointFiles = [], keys: keysFile, tenant } = options;
  return withStore(command, async (core) => {
    const read = await readCheckpoints({ checkpointFiles, keysFile, keys: core.keyring.jwks() });
    if (!read.ok) return read;
    const checkpoints = read.checkpoints.filter((each) => each.tenant === (tenant ?? each.tenant));
    return core.audit.verify({ tenant, checkpoints });
  });
}

function printVerified(tenants: readonly TenantReport[]): void {
  print(tenants.length === 0 ? "The log is empty." : "The log verifies.");
  for (const { tenant, entries, erased, withheld, checkpointed, signed } of tenants) {
    const parts = [
      `${entries} ${entries === 1 ? "entry" : "entries"}`,
      `${checkpointed} under a checkpoint`,
      erased > 0 && `${erased} erased`,
      withheld > 0 && `${withheld} with the payload withheld`,
    ];
    print(`  Tenant ${quote(tenant)}: ${parts.filter(Boolean).join(", ")}.`);
    if (signed) print(`    Passkeys: ${signedView(signed)}.`);
  }
  if (tenants.some(({ entries, checkpointed }) => checkpointed < entries)) {
    note("Entries that no --checkpoint covers could have been dropped or rewritten unseen.");
  }
}
