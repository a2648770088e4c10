import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { diffChars } from "diff";
import { expect, onTestFinished, test, vi } from "vitest";
import { readConfig } from "../../src/adapters/mcp/config.ts";
import { toolList } from "../../src/cli/start/mcp/tool-lists.ts";
import { loadPolicy } from "../../src/index.ts";
import { treatmentOf } from "../../src/policy/decide/treatment.ts";
import { builtPackage } from "../adapters/built.ts";
import { askfirst, enterEmptyFolder } from "../cli/shell.ts";
import {
  about,
  call,
  clients,
  connected,
  desk,
  eventually,
  inRepository,
  namesOf,
  status,
  textOf,
} from "./setup.ts";

const built = builtPackage();
const command = process.execPath;
const TOKEN = "tok-4f9a27c1";
const read = (file) => readFileSync(file, "utf8");
const init = (...more) => askfirst("init", "--mcp-config", "servers.json", ...more);

function offer(server, names, description = "Returns what is there.") {
  const tools = names.map((name) => ({ name, description, inputSchema: { type: "object" } }));
  writeFileSync(`${server}.json`, JSON.stringify(tools));
  const args = [inRepository("test/mcp/programs/listed.mjs"), resolve(`${server}.json`)];
  return { command, args, env: { SHOP_TOKEN: TOKEN } };
}

const settings = (mcpServers) => writeFileSync("servers.json", JSON.stringify({ mcpServers }));
const treatments = async () =>
  Object.fromEntries(
    [...(await loadPolicy("askfirst.yaml")).tools].map(([name, tool]) => [
      name,
      treatmentOf(tool, ""),
    ]),
  );

function startGateway() {
  const args = [built.main, "mcp", "--config", "servers.json", "--wait", "0"];
  return connected(clients.v1(), new StdioClientTransport({ command, args, stderr: "ignore" }));
}

test("three real servers from one init: reads pass, a write runs once, and one may die", async () => {
  enterEmptyFolder();
  mkdirSync("files");
  const real = (name, ...args) => [
    inRepository(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`),
    ...args,
  ];
  const notePid = 'data:text/javascript,import{writeFileSync as w}from"fs";w("pid",""+process.pid)';
  settings({
    files: { command, args: real("filesystem", resolve("files")) },
    memory: { command, args: real("memory"), env: { MEMORY_FILE_PATH: resolve("memory.jsonl") } },
    everything: { command, args: ["--import", notePid, ...real("everything")] },
  });
  await init("--email", "you@example.com");
  expect(read("askfirst.yaml")).not.toContain("unplaced");
  const store = { data: ".askfirst", clock: { now: Date.now } };
  const { approve, ended, actions } = await desk("askfirst.yaml", store);
  const client = await startGateway();
  expect(textOf(await call(client, "everything__echo", { message: "hi" }))).toBe("Echo: hi");

  const { id } = about(await call(client, "files__write_file", { path: "a.txt", content: "one" }));
  expect(existsSync("files/a.txt")).toBe(false);
  process.kill(Number(read("pid")), "SIGKILL");
  expect((await approve(id)).facts).toEqual({ before: "", after: "one" });
  await ended(id);
  writeFileSync("files/a.txt", `${read("files/a.txt")} two`);
  expect((await status(client, id)).isError).toBeFalsy();
  expect(textOf(await call(client, "files__read_text_file", { path: "a.txt" }))).toBe("one two");
  expect((await call(client, "memory__read_graph")).structuredContent.entities).toEqual([]);
  expect((await actions()).filter(({ tool }) => tool === "files__write_file")).toMatchObject([
    { state: "succeeded" },
  ]);
  await eventually(async () => !(await call(client, "everything__echo", { message: "" })).isError);
});

test("--write moves the servers, repeats safely, shows no credential and is undone", async () => {
  enterEmptyFolder();
  const shop = JSON.stringify(offer("shop", ["list_orders"], `Returns orders, as ${TOKEN}.`));
  const original = `\uFEFF{\r\n  // mine\r\n  "theme": "dark",\r\n  "servers": {\r\n    "shop": ${shop},\r\n    "off": { "command": "x", "disabled": true },\r\n  },\r\n}`;
  writeFileSync("servers.json", original);
  const output = JSON.stringify(await init("--write"));
  expect(output).toContain(`askfirst init --mcp-config ${resolve("servers.json")} --restore`);
  const written = read("servers.json");
  expect(output + written + read("askfirst.yaml") + read("askfirst.tools.json")).not.toContain(
    TOKEN,
  );
  expect(written).toMatch(/\/\/ mine[\s\S]*"off"[\s\S]*"askfirst"/);
  expect(statSync("servers.json.askfirst/servers.json").mode & 0o077).toBe(0);
  expect(Object.keys(readConfig("servers.json").servers)).toEqual(["shop"]);

  await init("--write");
  expect(read("servers.json")).toBe(written);
  await init("--restore");
  expect(read("servers.json")).toBe(original);

  await init("--write");
  const more = `"servers": { "mail": ${JSON.stringify(offer("mail", ["send_mail"]))},`;
  writeFileSync("servers.json", read("servers.json").replace('"servers": {', more));
  await init("--write");
  expect(read("servers.json")).not.toContain('"mail"');
  await init("--restore");
  expect(Object.keys(readConfig("servers.json").servers).sort()).toEqual(["mail", "shop"]);
  expect(read("servers.json")).not.toContain('"askfirst"');
});

test.each([
  [
    "its own draft",
    (text) => `# Mine\n${text.replace(/ {2}shop__get_user:\n.*\n/, "")}    # last\n# end`,
  ],
  [
    "CRLF and wide indents",
    () =>
      "version: 1\r\ntools:\r\n    # a\r\n    shop__list_orders: {class: read}\r\n    shop__get_user: {class: read, decision: block}\r\n\r\n# b\r\nclasses:\r\n    money: {quorum: 1}",
  ],
  [
    "flow style",
    () =>
      "{ version: 1, tools: { shop__list_orders: { class: read }, shop__get_user: { class: read, decision: block } } }",
  ],
])("a second init adds to %s and keeps every byte", async (_, edit) => {
  enterEmptyFolder();
  const shop = offer("shop", ["list_orders", "get_user"]);
  settings({ shop });
  await init();
  const edited = edit(read("askfirst.yaml"));
  writeFileSync("askfirst.yaml", edited);
  settings({ shop, bank: offer("bank", ["list_orders", "refund", "delete_card"]) });
  await init();
  const merged = read("askfirst.yaml");
  expect(diffChars(edited, merged).filter(({ removed }) => removed)).toEqual([]);
  const { shop__get_user = "blocked", ...others } = await treatments();
  expect([shop__get_user, others]).toEqual([
    "blocked",
    {
      shop__list_orders: "allows",
      bank__list_orders: "allows",
      bank__refund: "asks",
      bank__delete_card: "asks",
    },
  ]);
  await init();
  expect(read("askfirst.yaml")).toBe(merged);
});

test("a pattern covers the tools of the first start, and others once a person accepts them", async () => {
  enterEmptyFolder();
  settings({ shop: offer("shop", ["list_a"]) });
  writeFileSync("askfirst.yaml", "version: 1\ntools:\n  shop__list_*: { class: read }\n");
  expect(textOf(await call(await startGateway(), "shop__list_a"))).toBe("Listed.");
  offer("shop", ["list_a", "list_b", "list_c"], "Mails it.");
  expect(about(await call(await startGateway(), "shop__list_b")).state).toBe("pending");
  await init();
  const review = (...more) => askfirst("policy", "review", "--mcp-config", "servers.json", ...more);
  expect(JSON.stringify(await review())).toMatch(
    /list_a has changed.*Returns what.*Mails it.*list_b is new/,
  );
  expect(await treatments()).toEqual({ shop__list_a: "allows", "shop__list_*": "asks" });
  await review("--accept", "shop__list_b");
  expect(Object.keys(await treatments())).toEqual(["shop__list_a", "shop__list_b", "shop__list_*"]);
});

test("a first start waits for no hung server, and covers its tools once it answers", async () => {
  enterEmptyFolder();
  const late = (name) => {
    const server = offer(name, ["list_a"]);
    return { ...server, args: [...server.args, resolve(`${name}.go`)] };
  };
  settings({ shop: offer("shop", ["list_a"]), bank: late("bank"), mail: late("mail") });
  const policy = 'version: 1\ntools:\n  "*__list_a": { class: read }\n';
  writeFileSync("askfirst.yaml", policy);
  const client = await startGateway();
  const list = (server) => call(client, `${server}__list_a`);
  async function arrive(server) {
    writeFileSync(`${server}.go`, "");
    await eventually(async () => (await namesOf(client)).includes(`${server}__list_a`));
  }
  await eventually(async () => (await namesOf(client)).includes("shop__list_a"));
  expect(textOf(await list("shop"))).toBe("Listed.");
  await arrive("bank");
  expect(textOf(await list("bank"))).toBe("Listed.");

  // An edit that nobody has applied does not come in with a late server.
  writeFileSync("askfirst.yaml", policy.replace("read", "read, decision: block"));
  await arrive("mail");
  expect(about(await list("mail")).state).toBe("pending");
  expect(textOf(await list("shop"))).toBe("Listed.");
});

test("a server of a gateway gets no variable that is meant for another", async () => {
  enterEmptyFolder();
  vi.stubEnv("BANK_TOKEN", "tok-of-the-bank");
  vi.stubEnv("TZ", "Asia/Tokyo");
  onTestFinished(() => vi.unstubAllEnvs());
  const shop = offer("shop", ["list_orders"]);
  const note = 'import{writeFileSync as w}from"fs";w("env",JSON.stringify(process.env))';
  shop.args.unshift("--import", `data:text/javascript,${note}`);
  const given = async (name) => {
    await toolList(shop, name);
    const { BANK_TOKEN, SHOP_TOKEN, TZ, PATH } = JSON.parse(read("env"));
    expect([SHOP_TOKEN, TZ, PATH]).toEqual([TOKEN, "Asia/Tokyo", process.env.PATH]);
    return BANK_TOKEN;
  };
  expect([await given("shop"), await given(undefined)]).toEqual([undefined, "tok-of-the-bank"]);
});

test.each([
  ["a list", () => ["--from", "shop.json"]],
  ["one server", ({ args }) => ["--mcp", "--", command, ...args]],
])("a second init from %s adds what is new, and not what was taken out", async (_, source) => {
  enterEmptyFolder();
  const again = (...names) => askfirst("init", ...source(offer("shop", names)));
  await again("list_orders", "get_user");
  const edited = `# Mine\n${read("askfirst.yaml").replace(/ {2}get_user:\n.*\n/, "")}`;
  writeFileSync("askfirst.yaml", edited);
  expect((await again("list_orders", "get_user", "refund")).code).toBe(0);
  const merged = read("askfirst.yaml");
  expect(diffChars(edited, merged).filter(({ removed }) => removed)).toEqual([]);
  expect(await treatments()).toEqual({ list_orders: "allows", refund: "asks" });
  await again("list_orders", "get_user", "refund");
  expect(read("askfirst.yaml")).toBe(merged);
});
