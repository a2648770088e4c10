import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import pg from "pg";

const DEBIAN = "/usr/lib/postgresql";

function findPrograms() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => +b - +a) : [];
  const folders = [
    ...versions.map((version) => join(DEBIAN, version, "bin")),
    ...(process.env.PATH ?? "").split(delimiter),
  ];
  return folders.find((folder) => ["initdb", "postgres"].every((p) => existsSync(join(folder, p))));
}

const programs = findPrograms();
export const givenUrl = process.env.ASKFIRST_TEST_DATABASE_URL || undefined;

/** Whether a test may start, stop and restart a server of its own. */
export const canStartCluster = programs !== undefined;
export const hasPostgres = canStartCluster || Boolean(givenUrl);
export const NO_POSTGRES =
  "PostgreSQL tests are skipped: install postgresql, or set ASKFIRST_TEST_DATABASE_URL.";

if (!hasPostgres && process.env.CI)
  throw new Error(NO_POSTGRES.replace("are skipped", "cannot run"));

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** PostgreSQL refuses to run as root. */
function unprivileged() {
  if (process.getuid?.() !== 0) return {};
  const id = (flag: string) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

/** A throw-away server on loopback. Only a benchmark needs it to sync. */
export async function startCluster({ fsync = false } = {}) {
  if (!programs) throw new Error(NO_POSTGRES);
  const postgres = join(programs, "postgres");
  const folder = mkdtempSync(join(tmpdir(), "askfirst-pg-"));
  const user = unprivileged();
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder };
  const initdb = ["-D", folder, "-U", "askfirst", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"];
  execFileSync(join(programs, "initdb"), initdb, { ...options, stdio: "pipe" });
  const port = await freePort();
  let server: ChildProcess;
  const killOnExit = () => server.kill("SIGQUIT");

  async function start() {
    const flags = [
      "-D",
      folder,
      "-h",
      "127.0.0.1",
      "-p",
      `${port}`,
      "-k",
      "",
      "-c",
      `fsync=${fsync}`,
    ];
    server = spawn(postgres, flags, {
      ...options,
      stdio: ["ignore", "ignore", "pipe"],
    });
    process.once("exit", killOnExit);
    let log = "";
    await new Promise<void>((resolve, reject) => {
      server.once("exit", () => reject(new Error(`PostgreSQL did not start: ${log}`)));
      server.stderr?.on("data", (text) => {
        log = (log + text).slice(-2000);
        if (/ready to accept (read.only )?connections/.test(log)) resolve();
      });
    });
  }

  /** Stops with no checkpoint, as a crash would, so that the next start recovers from the log. */
  async function crash() {
    process.off("exit", killOnExit);
    if (server.exitCode !== null) return;
    server.kill("SIGQUIT");
    await once(server, "exit");
  }

  await start();
  return {
    url: `postgres://askfirst@127.0.0.1:${port}/postgres`,
    folder,
    start,
    startAsStandby() {
      writeFileSync(join(folder, "standby.signal"), "");
      return start();
    },
    crash,
    async stop() {
      await crash();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export async function sql(url: string, text: string, values?: unknown[]) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** The server named in the environment, or a throw-away one. */
export async function openServer(options?: { fsync: boolean }) {
  const cluster = givenUrl ? undefined : await startCluster(options);
  const stores = storesIn(cluster?.url ?? String(givenUrl));
  return { ...stores, stop: cluster?.stop ?? stores.stop };
}

/** Locks and notices reach a whole database, so suites that run side by side get one each. */
export async function newDatabase(server: string) {
  if (server === givenUrl) return storesIn(server);
  const name = `suite_${randomUUID().replaceAll("-", "")}`;
  await sql(server, `CREATE DATABASE ${name}`);
  const stop = async () => void (await sql(server, `DROP DATABASE ${name} WITH (FORCE)`));
  return { ...storesIn(new URL(name, server).href), stop };
}

/** Each store gets its own schema. */
function storesIn(url: string) {
  const schemas: string[] = [];
  return {
    async newStore() {
      const schema = `askfirst_test_${randomUUID().replaceAll("-", "")}`;
      await sql(url, `CREATE SCHEMA ${schema}`);
      schemas.push(schema);
      const own = new URL(url);
      own.searchParams.set("options", `-csearch_path=${schema}`);
      own.searchParams.set("application_name", schema);
      return own.href;
    },
    async stop() {
      if (schemas.length > 0) await sql(url, `DROP SCHEMA ${schemas} CASCADE`);
    },
  };
}
