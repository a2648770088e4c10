import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openGate } from "../../src/index.ts";
import { scriptedReviewer } from "../../src/testing/index.ts";
import { builtPackage, root } from "../adapters/built.ts";
import { scriptedClaude } from "../adapters/claude/scripted-claude.ts";
import { served } from "../adapters/shop-gate.ts";
import { start } from "../cli/processes.ts";
import { ok } from "../cli/shell.ts";

const built = builtPackage();
const says = (text) => expect.stringContaining(text);
const loopbackOnly = join(root, "test/adapters/loopback-only.js");
const node = (file, env) => start(process.execPath, ["--import", loopbackOnly, file], env);

/** Moves into a copy of the example, where "askfirst" is the built package. */
async function enter(example, policy) {
  const folder = mkdtempSync(join(built.folder, "example-"));
  const filter = (path) => !/\/(\.askfirst|spent|ledger\.txt)$/.test(path);
  cpSync(join(root, "examples", example), folder, { recursive: true, filter });
  process.chdir(folder);
  if (policy) writeFileSync("askfirst.yaml", policy);
  const gate = await openGate();
  onTestFinished(() => gate.close().finally(() => process.chdir(root)));
  await gate.admin().addPerson({ email: "ana@shop.example", roles: ["finance"] });
  const finance = gate.reviewer(await gate.token("ana@shop.example"));
  const held = async (agent) => (await agent.sees(/askfirst approve (\S+)\n/))[1];
  return { gate, finance, held };
}

test.each(["ai-sdk.js", "openai-agents.js", "langchain.js"])(
  "%s waits, then refunds",
  async (file) => {
    const { finance, held } = await enter("frameworks");
    const agent = node(file);
    const id = await held(agent);
    await finance.approve(id, { revision: 1 });
    const stdout = `askfirst approve ${id}\nRefunded 400 to c_88.\n`;
    expect(await agent.ended).toEqual({ code: 0, signal: null, stdout, stderr: "" });
    expect(await finance.get(id)).toMatchObject({ state: "succeeded" });
  },
);

test("the Claude agent's command runs once it is approved", async () => {
  const { gate } = await enter("claude-agent", await ok("hook policy"));
  const reviewer = await scriptedReviewer(gate, { roles: ["developer"], answer: "approve" });
  mkdirSync("old-logs");
  const { env } = await scriptedClaude([["Bash", { command: "rm -r old-logs" }]]);
  const unset = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
  const ended = await node("agent.js", { ...unset, ...env }).ended;
  expect(ended).toMatchObject({ code: 0, stdout: "Done.\n" });
  expect([reviewer.seen.length, existsSync("old-logs")]).toEqual([1, false]);
});

test("the payment service pays only for a verified grant, and only once", async () => {
  const { gate, finance, held } = await enter("enforced");
  const { url: ASKFIRST_URL, key, client } = await served(gate, ["agent"]);
  async function startPayments() {
    const service = node("payments.js", { ASKFIRST_URL, PORT: "0" });
    return { ...service, url: (await service.sees(/listening on (\S+)\n/))[1] };
  }
  let payments = await startPayments();
  async function pay(grant, args) {
    const headers = grant ? { "askfirst-grant": grant } : {};
    const response = await fetch(payments.url, {
      method: "POST",
      headers,
      body: JSON.stringify(args),
    });
    return response.status;
  }

  const small = { customer: "c_1", amount: 20 };
  const allowed = await client.propose({ tool: "issue_refund", args: small }, "small");
  await expect(client.claim(allowed.id, { attempt: "a" })).rejects.toMatchObject({
    code: "forbidden",
  });
  const { grant } = await gate.executor().claim(allowed.id, { attempt: "a" });
  const refused = [pay(undefined, small), pay(key, small), pay(grant, { ...small, amount: 2000 })];
  expect(await Promise.all(refused)).toEqual([403, 403, 403]);
  expect(existsSync("ledger.txt")).toBe(false);
  expect((await Promise.all([pay(grant, small), pay(grant, small)])).sort()).toEqual([200, 403]);
  await payments.stop("SIGKILL");
  payments = await startPayments();
  expect(await pay(grant, small)).toBe(403);

  const worker = await gate.admin().createKey({ name: "worker", roles: ["executor"] });
  node("executor.js", { ASKFIRST_URL, ASKFIRST_KEY: worker.key, PAYMENTS_URL: payments.url });
  const agent = node("agent.js", { ASKFIRST_URL, ASKFIRST_KEY: key });
  await finance.approve(await held(agent), { revision: 1 });
  expect(await agent.ended).toMatchObject({ code: 0, stdout: says("was done") });
  expect(readFileSync("ledger.txt", "utf8")).toBe("c_1 20\nc_88 400\n");
});
