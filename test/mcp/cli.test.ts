import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { pino } from "pino";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { settingsOf } from "../../src/adapters/mcp/options.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { loadPolicy } from "../../src/index.ts";
import { treatmentOf } from "../../src/policy/decide/treatment.ts";
import { startServer } from "../../src/server/start.ts";
import { builtPackage } from "../adapters/built.ts";
import { askfirst, enterEmptyFolder } from "../cli/shell.ts";
import {
  about,
  attach,
  call,
  clients,
  connected,
  desk,
  fileServer,
  namesOf,
  refund,
  textOf,
  typeScript,
} from "./setup.ts";
import { shopPolicy } from "./shop.ts";

const node = process.execPath;
const built = builtPackage();
const shopCommand = [node, ...typeScript("test/mcp/programs/shop.ts"), "calls.log"];
const effects = () => readFileSync("calls.log", "utf8").trim().split("\n").map(JSON.parse);

// The command takes over the console, to keep stdout for the protocol.
const ownConsole = globalThis.console;
afterEach(() => {
  globalThis.console = ownConsole;
});

async function proxy(options, env = {}) {
  const args = [built.main, "mcp", "--wait", "0", ...options, "--", ...shopCommand];
  const transport = new StdioClientTransport({ command: node, args, env, stderr: "ignore" });
  return { client: await connected(clients.v1(), transport), pid: transport.pid };
}

test("after kill -9, the next proxy runs the approved call once and answers the retry", async () => {
  enterEmptyFolder();
  writeFileSync("askfirst.yaml", JSON.stringify(shopPolicy));
  const store = { data: ".askfirst", clock: { now: Date.now } };
  const { approve, ended } = await desk("askfirst.yaml", store);
  const first = await proxy([]);
  const pending = await refund(first.client, 400);
  expect(textOf(pending)).toContain(`askfirst show ${about(pending).id}`);
  const gone = new Promise((resolve) => {
    first.client.onclose = resolve;
  });
  process.kill(first.pid, "SIGKILL");
  await gone;
  await approve(about(pending).id);

  const { client } = await proxy([]);
  await ended(about(pending).id);
  expect((await refund(client, 400)).structuredContent).toEqual({ receipt: "r1" });
  expect(effects()).toEqual([{ customer: "c_88", amount: 400 }]);
});

test("on a remote gate: a crash is unknown, the server restarts, and it never sees the key", async () => {
  enterEmptyFolder();
  const { gate, approve, ended } = await desk();
  const server = await startServer(coreOf(gate), { log: pino({ enabled: false }) });
  onTestFinished(() => server.close());
  const roles = ["agent", "executor", "attest"];
  const { key } = await gate.admin().createKey({ name: "bot", roles });
  const env = { ASKFIRST_URL: server.url, ASKFIRST_KEY: key, SHOP_TOKEN: "t" };
  const { client } = await proxy([], env);

  const { id } = await approve(about(await refund(client, 666)).id);
  await ended(id);
  expect(about(await refund(client, 666))).toMatchObject({ id, state: "unknown" });
  expect(about(await refund(client, 666)).state).toBe("pending");
  const variables = textOf(await call(client, "look_up", { q: "environment" }));
  expect(variables).toContain("SHOP_TOKEN");
  expect(variables).not.toContain("ASKFIRST");
  expect(effects()).toEqual([{ customer: "c_88", amount: 666 }, { q: "environment" }]);
  expect(existsSync(".askfirst/askfirst.db")).toBe(false);

  const wrongKey = await askfirst(`mcp --url ${server.url} --key afk_wrong -- x`);
  expect(wrongKey).toMatchObject({ code: 2, stderr: expect.stringContaining("unknown, expired") });
});

test("with no name, servers that differ only in a variable or a header share no approvals", () => {
  const runOf = (upstream) => settingsOf({ upstream, data: ":memory:" }).run;
  const url = "http://127.0.0.1:9/mcp";
  onTestFinished(() => vi.unstubAllEnvs());
  const runs = ["staging", "production"].flatMap((place) => {
    const given = [runOf({ url, headers: { place } }), runOf({ command: "db", env: { place } })];
    vi.stubEnv("DB_HOST", place);
    return [...given, runOf({ command: "db" })];
  });
  expect(new Set(runs).size).toBe(6);
  for (const name of ["TERM_SESSION_ID", "CLAUDE_CODE_SSE_PORT", "SHLVL"]) vi.stubEnv(name, "9");
  expect(runOf({ command: "db" })).toBe(runs.at(-1));
});

test("a policy file in the client's folder does not replace a named store's policy", async () => {
  enterEmptyFolder();
  const { gate, actions } = await desk(undefined, { data: "central", clock: { now: Date.now } });
  writeFileSync("askfirst.yaml", "version: 1\ntools: { refund: { class: read } }\n");
  const { client } = await proxy(["--data", "central"]);
  expect(about(await refund(client, 400)).state).toBe("pending");
  expect(await actions()).toMatchObject([{ policy: (await coreOf(gate).policy()).hash }]);
});

test("a store that the proxy makes is kept out of Git, and it says that nobody can approve", async () => {
  enterEmptyFolder();
  writeFileSync("askfirst.yaml", JSON.stringify(shopPolicy));
  const { stderr } = await askfirst("mcp --wait soon -- x");
  expect(stderr).toMatch(/\.askfirst has no people/);
  expect(readFileSync(".askfirst/.gitignore", "utf8")).toBe("*\n");
});

test("tells the client why, if the server cannot be started", async () => {
  const { start } = await desk();
  const upstream = { command: "/no/such/server" };
  await expect(attach(start({ upstream }))).rejects.toThrow(/cannot be reached.*ENOENT/);
});

test("init --mcp drafts a policy that lets only reads through, and that the proxy accepts", async () => {
  const folder = enterEmptyFolder();
  const server = [node, fileServer, "."];
  const { code, stderr } = await askfirst("init --mcp --", ...server);
  expect([code, stderr]).toEqual([0, expect.stringContaining("Wrote askfirst.tools.json.")]);
  const [entry] = Object.values(JSON.parse(stderr.slice(stderr.indexOf("{"))).mcpServers);
  expect(entry.args.join(" ")).toContain(
    `--data ${folder}/.askfirst -- ${node} ${fileServer} ${folder}`,
  );

  const { tools } = await loadPolicy("askfirst.yaml");
  const treatments = (...names) => names.map((name) => treatmentOf(tools.get(name), "default"));
  expect(treatments("read_text_file", "list_directory")).toEqual(["allows", "allows"]);
  const writes = treatments("write_file", "edit_file", "move_file", "create_directory");
  expect(writes).toEqual(Array(4).fill("asks"));

  const { start, notices } = await desk("askfirst.yaml");
  const client = await attach(start({ upstream: { command: node, args: server.slice(1) } }));
  expect(await namesOf(client)).toEqual([...tools.keys(), "askfirst_status"]);
  expect(notices).toEqual([]);
  const move = { source: "askfirst.tools.json", destination: "x" };
  expect(about(await call(client, "move_file", move)).reason.code).toBe("protected_path");
});

test("init --mcp --print reads every page and writes nothing", async () => {
  enterEmptyFolder();
  const { stdout } = await askfirst("init --mcp --print --", ...shopCommand);
  expect(stdout).toMatch(/look_up:\n.*class: read.*refund:\n.*class: money/s);
  expect(stdout).not.toMatch(/wipe:\n +class: read/);
  expect(existsSync("askfirst.yaml") || existsSync("askfirst.tools.json")).toBe(false);
});

test.each([
  ["mcp", "Name one MCP server"],
  ["mcp --upstream http://127.0.0.1:9/mcp -- x", "Name one MCP server"],
  ["mcp --upstream ftp://x", "http:// or https://"],
  ["mcp --upstream http://127.0.0.1:9/mcp --header secret", 'as "Name: value"'],
  ["mcp --wait soon -- x", "wait: give seconds"],
  ["mcp --listen 0 -- x", "ASKFIRST_MCP_TOKEN"],
  ["mcp --listen here -- x", "HOST:PORT"],
  ["mcp --facts missing.js -- x", "missing.js cannot be loaded"],
  ["mcp --base missing -- x", "is not a folder"],
  ["mcp --url http://127.0.0.1:9 -- x", "ASKFIRST_KEY"],
  ["mcp --key k -- x", "needs --url"],
  ["mcp --policy missing.yaml -- x", "missing.yaml"],
  ["init --mcp --print", "Name one MCP server"],
  ["init --observe --mcp -- /no/such/server", "askfirst.yaml exists already"],
  ["init -- server", "needs --mcp"],
])("refuses `%s` and names the cause", async (words, cause) => {
  enterEmptyFolder();
  writeFileSync("askfirst.yaml", JSON.stringify(shopPolicy));
  const refused = { code: 2, stdout: "", stderr: expect.stringContaining(cause) };
  expect(await askfirst(words)).toEqual(refused);
});
