import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, inject, it, onTestFinished } from "vitest";
import { NO_POSTGRES, newDatabase } from "./postgres.ts";

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "askfirst-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs a suite on both databases. `newStore()` gives the `data` and `database` of an empty one. */
export function onEachStore(suite) {
  describe("on SQLite", () => {
    suite(async () => ({ data: scratchFolder(), database: undefined }), "sqlite");
  });
  onPostgres((newStore) => suite(newStore, "postgres"));
}

export function onPostgres(suite) {
  describe("on PostgreSQL", () => {
    const url = inject("postgres");
    if (!url) {
      it.skip(url === null ? NO_POSTGRES : "is left to npm test");
      return;
    }
    let server = null;
    beforeAll(async () => {
      server = await newDatabase(url);
    });
    afterAll(() => server?.stop());
    suite(async () => ({ data: scratchFolder(), database: await server.newStore() }));
  });
}
