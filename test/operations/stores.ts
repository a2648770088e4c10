import { cpSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openGate } from "../../src/index.ts";
import { storeTables } from "../../src/store/copy.ts";
import { openSnapshot } from "../../src/store/copy-source.ts";
import { openDatabase } from "../../src/store/open.ts";
import { askfirst } from "../cli/shell.ts";

/** Runs a command line on a store. */
export function on({ data, database }, words, ...more) {
  return askfirst(words, ...more, "--data", data, ...(database ? ["--database", database] : []));
}

export function withKeysOf(source, target) {
  cpSync(join(source.data, "keys"), join(target.data, "keys"), { recursive: true });
  return target;
}

export async function reopen(store, options = {}) {
  const gate = await openGate({ policy: null, ...store, ...options });
  onTestFinished(() => gate.close());
  return gate;
}

/** Goes behind the gate's back, as someone with the database's password could. */
export async function query(store, sql, params = []) {
  const database = await openDatabase(store.data, store.database);
  return database.all(sql, params).finally(() => database.close());
}

/** Every row of every table, in an order that both databases share. */
export async function contentsOf(store) {
  const snapshot = await openSnapshot(store);
  const contents = {};
  for (const table of await storeTables()) {
    const rows = [];
    for await (const page of snapshot.pages(table)) rows.push(...page);
    contents[table.name] = rows.map((row) => JSON.stringify(row)).sort();
  }
  await snapshot.close();
  return contents;
}
