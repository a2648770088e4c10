import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { connect } from "../src/client/index.ts";
import { agentProgram, executorProgram, main, serve, startNode } from "./cli/processes.ts";
import { enterEmptyFolder, ok } from "./cli/shell.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

async function setUp() {
  enterEmptyFolder();
  await ok("init");
  await ok("people add fin@shop.example --roles finance");
  return {
    token: await ok("people token fin@shop.example"),
    agentKey: await ok("keys create support-bot --roles agent"),
    executorKey: await ok("keys create payments --roles executor"),
  };
}

/** The stdout of a process that must succeed. */
async function finish(program, args, env) {
  const { code, stdout, stderr } = await startNode(program, args, env).ended;
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

function ledger() {
  if (!existsSync("ledger.jsonl")) return [];
  return readFileSync("ledger.jsonl", "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

const refundOf = (amount) => ({ tool: "issue_refund", args: { customer: "c_88", amount } });

test("a refund outlives its agent and server, is approved hours later, and runs once", async () => {
  const { token, agentKey, executorKey } = await setUp();
  const first = await serve();
  const held = JSON.parse(await finish(agentProgram, [first.url, agentKey, "432.18"]));
  expect(held).toMatchObject({ state: "pending", summary: "Refund $432.18 to c_88" });
  expect((await first.stop("SIGTERM")).code).toBe(0);

  const later = { SHIFT_MS: String(3 * HOUR) };
  const { url, stop } = await serve(later);
  const execute = () => finish(executorProgram, [url, executorKey], later);
  await execute();
  expect(ledger()).toEqual([]);

  const asApprover = { ...later, ASKFIRST_URL: url, ASKFIRST_TOKEN: token };
  const approved = JSON.parse(await finish(main, ["approve", held.id, "--json"], asApprover));
  expect(approved).toMatchObject({ state: "approved", votes: [{ by: "fin@shop.example" }] });
  expect(Date.parse(approved.votes[0].at) - Date.parse(held.createdAt)).toBeGreaterThan(3 * HOUR);

  await Promise.all([execute(), execute()]);
  const replay = await connect({ url, key: agentKey }).propose(refundOf(432.18), "call-1");
  expect(replay).toMatchObject({ id: held.id, state: "succeeded", result: { receipt: "r_1" } });
  expect(ledger()).toEqual([{ customer: "c_88", amount: 432.18, idempotencyKey: held.id }]);
  await stop("SIGTERM");

  const log = await ok("audit export");
  writeFileSync("log.jsonl", log);
  writeFileSync("checkpoint.txt", await ok("audit checkpoint"));
  writeFileSync("jwks.json", await ok("signing-keys jwks"));
  rmSync(".askfirst", { recursive: true });
  rmSync("askfirst.yaml");
  const verify = "audit verify log.jsonl --checkpoint checkpoint.txt --keys jwks.json --json";
  const entries = log.split("\n").length;
  expect(JSON.parse(await finish(main, verify.split(" ")))).toMatchObject({
    ok: true,
    tenants: [{ entries, checkpointed: entries }],
  });
  expect(log).toContain(held.id);
  expect(existsSync(".askfirst")).toBe(false);
});

test("restart forgets: an ask survives kill -9, keeps its deadline, and is decided once", async () => {
  const { token, agentKey } = await setUp();
  const first = await serve();
  const held = await connect({ url: first.url, key: agentKey }).propose(refundOf(400), "call-1");
  expect((await first.stop("SIGKILL")).signal).toBe("SIGKILL");

  const { url } = await serve({ SHIFT_MS: String(HOUR) }, first.port);
  const reviewer = connect({ url, key: token });
  const kept = { state: "pending", expiresAt: held.expiresAt, url: held.url };
  expect(await reviewer.get(held.id)).toMatchObject(kept);
  expect((await reviewer.approve(held.id, { revision: 1 })).state).toBe("approved");
  await expect(reviewer.approve(held.id, { revision: 1 })).rejects.toMatchObject({
    code: "wrong_state",
  });
  expect(await ok("audit verify")).toContain("The log verifies.");
});

test("lost outcome: a run whose executor is killed becomes unknown and never repeats", async () => {
  const { token, agentKey, executorKey } = await setUp();
  const first = await serve();
  const { id } = await connect({ url: first.url, key: agentKey }).propose(refundOf(40), "call-1");
  const doomed = startNode(executorProgram, [first.url, executorKey, "hang"]);
  await doomed.sees(/refunded/);
  await doomed.stop("SIGKILL");
  await first.stop("SIGTERM");

  const later = { SHIFT_MS: String(10 * MINUTE) };
  const { url } = await serve(later);
  await finish(executorProgram, [url, executorKey], later);
  const agent = connect({ url, key: agentKey });
  expect(await agent.propose(refundOf(40), "call-1")).toMatchObject({ id, state: "unknown" });
  const claim = connect({ url, key: executorKey }).claim(id, { attempt: "another-attempt" });
  await expect(claim).rejects.toMatchObject({ code: "wrong_state" });
  expect(ledger()).toHaveLength(1);

  const asApprover = ["--url", url, "--token", token];
  expect(await ok("pending --state unknown", ...asApprover)).toContain(id);
  // With the hold lifted, only the budget can make a second 40 ask.
  const reviewer = connect({ url, key: token });
  for (const hold of await reviewer.holds()) await reviewer.liftHold(hold.id);
  expect(await agent.propose(refundOf(40), "call-2")).toMatchObject({
    state: "pending",
    reason: { code: "allowance_exceeded" },
  });
  expect(await ok(`resolve ${id} --outcome succeeded`, ...asApprover)).toContain("succeeded");
});
