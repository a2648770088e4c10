import { join, resolve } from "node:path";
import type { Command } from "commander";
import { AskfirstError } from "../../fault.ts";
import type { Place } from "../../files/data-folder.ts";
import { hasStore, refuseIfPostgres, sqliteFile } from "../../files/data-folder.ts";
import { moveStore } from "../../gate/move.ts";
import {
  backUp,
  type Restored,
  restore as restoreFile,
  restoreInPlace,
} from "../../gate/restore.ts";
import { escapeHidden, quote } from "../../json/quote.ts";
import type { Define } from "../commands.ts";
import { note, print, printJson } from "../output.ts";
import type { Globals } from "../program.ts";

function placeOf(command: Command): Place {
  const { data, database } = command.optsWithGlobals<Globals>();
  return { data, database: database || undefined };
}

function noSqliteStore(data: string): AskfirstError {
  const message = `There is no SQLite store in ${resolve(data)}. Check --data.`;
  return new AskfirstError("not_found", message);
}

function existing(place: Place): Place {
  if (hasStore(place)) return place;
  refuseIfPostgres(place.data);
  throw noSqliteStore(place.data);
}

export const backup: Define = (command) => {
  command.argument("<file>", "a new file").action(async (file: string) => {
    const place = existing(placeOf(command));
    const report = await backUp(place, file);
    if (report.ok) {
      const entries = report.tenants.reduce((sum, tenant) => sum + tenant.entries, 0);
      print(`Wrote ${file}. Its log verifies (entries: ${entries}).`);
    } else {
      process.exitCode = 1;
      print(`Wrote ${file}, but its log does not verify, so a restore will refuse it.`);
      print(escapeHidden(report.message));
    }
    const keys = resolve(join(place.data, "keys"));
    note(`It holds no keys. A restore also needs ${keys}, so keep a copy of that, apart from it.`);
  });
};

export const restore: Define = (command) => {
  command
    .argument("[file]", 'from "askfirst backup"')
    .option("--in-place", "with no file: the store was already put back by other means")
    .option("--json", "print JSON")
    .action(async (file: string | undefined, { inPlace = false, json }) => {
      if (inPlace === (file !== undefined)) {
        throw new AskfirstError("invalid_request", "Give either a backup file or --in-place.");
      }
      const place = placeOf(command);
      const restored = await (file === undefined
        ? restoreInPlace(existing(place))
        : restoreFile(file, place));
      if (json) printJson(restored);
      else printRestored(restored);
    });
};

function printRestored({ backupAt, tenants, credentials, repeated }: Restored): void {
  print(backupAt === undefined ? "Marked as restored." : `Restored the backup of ${backupAt}.`);
  for (const { tenant, unknown } of tenants) {
    const actions = `${unknown} unfinished ${unknown === 1 ? "action" : "actions"}`;
    print(`  Tenant ${quote(tenant)} is frozen; ${actions} may have run already.`);
  }
  print(
    `Ended every key, token, session and sign-in link (${credentials}), since a restore cannot know which were revoked.`,
  );
  print(
    `Did again what the keys folder records: actions erased (${repeated.erased}), people removed or with fewer roles (${repeated.people}).`,
  );
  note(`Next, in each tenant:
  1. Check "askfirst people list". Repeat every rejection made since the backup, and any removal
     or erasure that this copy of the keys folder is too old to record.
  2. Make new credentials with "askfirst keys create" and "askfirst people token".
  3. List those actions with "askfirst pending --state unknown", and check each.
     Then "askfirst resolve" them, with the token of one of their approvers or of an admin.
  4. End the freeze with "askfirst unfreeze".`);
}

export const move: Define = (command) => {
  command.action(async () => {
    const { data, database } = placeOf(command);
    if (database === undefined) {
      const how = "Name the empty PostgreSQL database with --database or ASKFIRST_DATABASE_URL.";
      throw new AskfirstError("invalid_request", how);
    }
    if (!hasStore({ data })) throw noSqliteStore(data);
    await moveStore(data, database);
    print("Moved the store to PostgreSQL, where its log verifies.");
    note(
      `${resolve(sqliteFile(data))} now refuses all use. Delete it with its -wal and -shm files.`,
    );
    note(`Keep ${resolve(join(data, "keys"))}: every server needs it.`);
  });
};
