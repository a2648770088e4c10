import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { AskfirstError } from "../fault.ts";
import { randomToken } from "../grants/random.ts";
import { makeFolder, publish } from "./durable.ts";

const entry = z.object({ seq: z.int(), hash: z.string() });
const ids = z.array(z.string());

/** What one commit took away, which no restore may bring back. It names nothing but ids and roles. */
const withdrawal = z.object({
  tenant: z.string(),
  at: z.number(),
  /** The commit's last entry. A store that has it needs none of this. */
  head: entry,
  lostRoles: z.array(z.object({ person: z.string(), roles: ids, removed: z.boolean() })),
  erased: z.object({ actions: ids, people: ids, freezes: ids, entries: z.array(entry) }),
});

export type Withdrawal = z.infer<typeof withdrawal>;

/** With the keys, since no restore goes without those. Beside them if they are read-only. */
function foldersOf(data: string): [string, string] {
  return [resolve(data, "keys", "withdrawn"), resolve(data, "withdrawn")];
}

export function writeWithdrawal(data: string, taken: Withdrawal): void {
  const writeTo = (folder: string) => {
    makeFolder(folder);
    publish(folder, `${taken.at}-${randomToken()}.json`, `${JSON.stringify(taken)}\n`);
  };
  const [withKeys, beside] = foldersOf(data);
  try {
    writeTo(withKeys);
  } catch {
    writeTo(beside);
  }
}

export function* readWithdrawals(data: string): Generator<Withdrawal> {
  for (const folder of foldersOf(data).filter((each) => existsSync(each))) {
    for (const name of readdirSync(folder).sort()) {
      if (name.endsWith(".json")) yield readOne(join(folder, name));
    }
  }
}

function readOne(file: string): Withdrawal {
  try {
    return withdrawal.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch (cause) {
    const message = `${file} records an erasure or a removal, and cannot be read. Put back a whole copy, or delete it to go on without it.`;
    throw new AskfirstError("invalid_request", message, { cause });
  }
}
