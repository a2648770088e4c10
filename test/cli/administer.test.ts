import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { askfirst, enterEmptyFolder, json, ok, project } from "./shell.ts";

test("a key is printed alone and once, and can be revoked by name", async () => {
  enterEmptyFolder();
  const key = await ok("keys create bot --roles", "agent, executor");
  expect(key).toMatch(/^\S+$/);
  expect(await json("keys list")).toMatchObject([{ name: "bot", roles: ["agent", "executor"] }]);
  expect(await ok("keys list --json")).not.toContain(key);
  await ok("keys revoke bot");
  expect((await askfirst(`pending --token ${key}`)).code).toBe(2);
});

test("people belong to a tenant, and their tokens end with them", async () => {
  await project();
  await ok("people add Bia@Loja.example --roles finance --tenant loja");
  expect(await json("people list --tenant loja")).toMatchObject([{ email: "bia@loja.example" }]);
  expect(await ok("people list")).not.toContain("bia");
  const token = await ok("people token bia@loja.example --tenant loja");
  await ok(`pending --token ${token}`);
  await ok("people remove bia@loja.example --tenant loja");
  expect((await askfirst(`pending --token ${token}`)).code).toBe(2);
});

test("policy apply reaches an open gate, and an invalid file does not", async () => {
  const { propose } = await project();
  appendFileSync("askfirst.yaml", "  get_time: { class: read }\n");
  expect((await propose("get_time", {})).state).toBe("blocked");
  await ok("policy apply");
  expect((await propose("get_time", {})).state).toBe("approved");

  writeFileSync("askfirst.yaml", "version: 1\ntools: { get_time: { class: raed } }\n");
  const refused = await askfirst("policy apply");
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("askfirst.yaml:2:")]);
  expect((await propose("get_time", {})).state).toBe("approved");
});

test("verify names an altered, shortened or empty export, across a key rotation", async () => {
  const { refund } = await project();
  await refund(400);
  writeFileSync("checkpoint", await ok("audit checkpoint"));
  const [old] = (await json("signing-keys list")).filter(({ use }) => use === "checkpoint");
  await ok("signing-keys rotate checkpoint");
  writeFileSync("keys", await ok("signing-keys jwks"));
  const log = await ok("audit export --personal");
  const verify = (text) => {
    writeFileSync("log", text);
    return askfirst("audit verify log --checkpoint checkpoint --keys keys");
  };
  const failure = (words) => ({ code: 1, stdout: expect.stringMatching(words) });

  expect((await verify(log)).code).toBe(0);
  expect(await verify(log.replace('"amount":400', '"amount":4'))).toMatchObject(failure(/altered/));
  expect(await verify(log.split("\n").slice(0, 2).join("\n"))).toMatchObject(failure(/missing/));
  expect(await verify("")).toMatchObject(failure(/missing/));
  expect(await askfirst("audit verify log")).toMatchObject(failure(/no entries/));

  await ok("audit verify --checkpoint checkpoint");
  await ok(`signing-keys revoke ${old.kid}`);
  expect(await askfirst("audit verify --checkpoint checkpoint")).toMatchObject(
    failure(/not valid/),
  );
});

test("an export leaves personal values out unless asked", async () => {
  const { propose } = await project();
  await propose("send_email", { to: "x@out.example", subject: "Hi", body: "my diagnosis" });
  expect(await ok("audit export")).not.toContain("my diagnosis");
  expect(await ok("audit export --personal")).toContain("my diagnosis");
});

test.each([
  ["pendng", /Did you mean pending/],
  ["pending --data elsewhere", /no store in .*elsewhere/],
  ["policy apply", /askfirst.yaml/],
  ["serve", /askfirst.yaml/],
  ["serve --port 70000", /0 to 65535/],
  ["keys create bot --roles agnet", /roles/],
  ["people add nobody --roles a", /email/],
  ["audit verify missing.jsonl", /Cannot read missing.jsonl/],
  ["init --email nobody", /email/],
  ["init --from missing.json", /missing.json: There is no such file/],
  ["demo --terminal", /--auto/],
])("%s is bad input, says why and writes nothing", async (line, message) => {
  enterEmptyFolder();
  const stderr = expect.stringMatching(message);
  expect(await askfirst(line)).toEqual({ code: 2, stdout: "", stderr });
  expect([".askfirst", "askfirst.yaml", "elsewhere"].filter(existsSync)).toEqual([]);
});

test("init writes a sound policy and the first person, and never replaces either", async () => {
  const { token } = await project();
  expect(token).toMatch(/^\S+$/);
  expect((await askfirst("policy apply")).stderr).toBe("");
  expect(await ok("policy prompt")).toContain("every call: send_email.");
  expect(readFileSync(".askfirst/.gitignore", "utf8")).toBe("*\n");

  appendFileSync("askfirst.yaml", "# mine\n");
  writeFileSync("tools.json", '[{ "name": "get_time" }]');
  expect(await ok("init --email ana@shop.example")).toBe("");
  expect((await askfirst("init --observe --from tools.json")).code).toBe(2);
  expect(readFileSync("askfirst.yaml", "utf8")).toContain("# mine");
  expect(await json("people list")).toMatchObject([{ roles: ["admin", "finance", "reviewer"] }]);
});

test("init --from reads a list as Windows saves it, and the policy finds it from its folder", async () => {
  enterEmptyFolder();
  const parameters = { type: "object", properties: { id: { type: "string" } } };
  const description = "Returns the user.";
  const list = ["get_user", "delete_user"].map((name) => ({ name, description, parameters }));
  writeFileSync(
    "my tools.json",
    `\ufeff${JSON.stringify(list, null, "\t").replaceAll("\n", "\r\n")}`,
  );
  await ok("init --policy conf/gate.yaml --from", "my tools.json");
  expect(readFileSync("conf/gate.yaml", "utf8")).toContain('schemas: "../my tools.json"');
  expect(await ok("policy prompt --policy conf/gate.yaml")).toContain("every call: delete_user.");
});

test("a role that is nearly one of the policy's gets a warning", async () => {
  await project();
  const add = async (roles) =>
    (await askfirst(`people add bo@shop.example --roles ${roles}`)).stderr;
  expect(await add("finanec")).toContain('Did you mean "finance"?');
  expect(await add("finance,on-call")).not.toContain("warning");
});

test("serve names a port that is taken", async () => {
  await project();
  const other = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => other.close());
  await once(other, "listening");
  const { code, stderr } = await askfirst(`serve --port ${other.address().port}`);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/already in use.*--port/)]);
});
