import { execFileSync } from "node:child_process";
import { chmodSync, chownSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { openDatabase } from "../../src/store/open.ts";
import { readUrl } from "../../src/store/postgres/url.ts";
import { canStartCluster, sql, startCluster } from "../support/postgres.ts";

it.each([
  ["postgres://u:hunter2@127.0.0.1:1,127.0.0.1:2/db", "several hosts"],
  ["postgres:///db?host=127.0.0.1,localhost", "several hosts"],
  ["postgres://u:hunter2@127.0.0.1/db?target_session_attrs=standby", "target_session_attrs"],
  ["postgres://127.0.0.1/db?channel_binding=require", "channel_binding"],
  ["postgres://127.0.0.1/db?sslmode=no-verify", "sslmode"],
  ["postgres://127.0.0.1/db?sslmode=verify-ca", "needs sslrootcert"],
  ["postgres://127.0.0.1/db?schema=gate", '"schema"'],
  ["postgres://127.0.0.1/db?hostaddr=127.0.0.2", '"hostaddr"'],
  ["postgres://u:hunter2/x@127.0.0.1/db", "%2F"],
])("refuses %s, says why and repeats no password", (url, why) => {
  expect(() => readUrl(url, {})).toThrow(why);
  expect(() => readUrl(url, {})).not.toThrow("hunter2");
});

it("reads a URL's parts, and the variables that stand in for them, as libpq does", () => {
  const url = "postgresql://a%40b:p%2F+@[::1]/one?dbname=two&application_name=x+y%20z";
  expect(readUrl(url, { PGPORT: "6432", PGSSLMODE: "disable" }).attempts).toMatchObject([
    {
      ...{ user: "a@b", password: "p/+", host: "::1", port: 6432, database: "two" },
      ...{ application_name: "x+y z", ssl: false },
    },
  ]);
  expect(() => readUrl(url, { PGSERVICE: "other" })).toThrow("PGSERVICE");
});

describe.skipIf(!canStartCluster)("sslmode (needs postgresql and openssl installed)", () => {
  let cluster = null;
  let certificate = "";
  beforeAll(async () => {
    cluster = await startCluster();
    certificate = join(cluster.folder, "server.crt");
  });
  afterAll(() => cluster?.stop());

  async function isEncrypted(query, host = "127.0.0.1") {
    const url = `${cluster.url.replace("127.0.0.1", host)}?${query.replace("CERT", certificate)}`;
    const database = await openDatabase(":memory:", url).catch(() => undefined);
    if (!database) return "refused";
    const [{ ssl }] = await database.all(
      "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()",
    );
    await database.close();
    return ssl;
  }

  it("does without TLS only where that is allowed", async () => {
    expect(await isEncrypted("sslmode=prefer")).toBe(false);
    expect(await isEncrypted("sslmode=require")).toBe("refused");
  });

  it("checks as much of a certificate as psql does", async () => {
    const key = join(cluster.folder, "server.key");
    const request =
      "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost";
    execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", certificate], {
      stdio: "pipe",
    });
    const { uid, gid } = statSync(cluster.folder);
    chownSync(key, uid, gid);
    chmodSync(key, 0o600);
    await sql(cluster.url, "ALTER SYSTEM SET ssl = on");
    await cluster.crash();
    await cluster.start();

    const expected = {
      "": true,
      "sslmode=disable": false,
      "sslmode=allow": false,
      "sslmode=require": true,
      "sslmode=verify-full": "refused",
      "sslmode=verify-ca&sslrootcert=CERT": true,
      "sslmode=verify-full&sslrootcert=CERT": "refused",
    };
    for (const [query, result] of Object.entries(expected)) {
      expect(await isEncrypted(query), query).toBe(result);
    }
    expect(await isEncrypted("sslmode=verify-full&sslrootcert=CERT", "localhost")).toBe(true);
  });
});
