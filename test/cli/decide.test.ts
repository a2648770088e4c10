import { appendFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { askfirst, json, ok, project } from "./shell.ts";

test("pending lists, show gives everything, and approve decides", async () => {
  const { token, refund, agent } = await project();
  expect(await askfirst("pending")).toEqual({
    code: 0,
    stdout: "",
    stderr: "No action is pending.\n",
  });
  const { id } = await refund(432.18, "c_88", { rationale: "It broke." });
  expect(await ok("pending")).toContain("Refund $432.18 to c_88");
  expect(await json("pending")).toMatchObject([{ id }]);
  expect(await ok(`show ${id}`)).toMatch(/unverified\)\n +rationale +"It broke."/);

  expect(await ok(`approve ${id} --token ${token}`)).toContain("approved");
  expect((await agent.get(id)).votes).toMatchObject([{ by: "ana@shop.example", channel: "cli" }]);
  expect((await askfirst(`approve ${id} --token ${token}`)).code).toBe(1);
});

test("a vote needs an eligible person's own credential", async () => {
  const { refund, agent } = await project();
  const { id } = await refund(400);
  await ok("people add root@shop.example --roles admin");
  for (const verb of ["approve", "reject", "request-changes", "done", "edit --set amount=1"]) {
    const refused = await askfirst(`${verb} ${id}`);
    expect(refused).toMatchObject({ code: 2, stdout: "" });
    expect(refused.stderr).toContain("your own token");
  }
  const others = [
    await ok("people token root@shop.example"),
    await ok("keys create ops --roles admin,agent"),
    "not-a-token",
  ];
  for (const other of others) {
    expect((await askfirst(`approve ${id} --token ${other}`)).code).not.toBe(0);
  }
  expect(await agent.get(id)).toMatchObject({ state: "pending", votes: [] });
});

test("an approval without --revision does not cover an edit that the person has not seen", async () => {
  const { token, refund } = await project();
  const { id } = await refund(400);
  const raised = await json(`edit ${id} --set amount=900 --token ${token}`);
  expect(raised).toMatchObject({ state: "pending", revision: 2, args: { amount: 900 } });

  await ok("people add bo@shop.example --roles finance");
  vi.stubEnv("ASKFIRST_TOKEN", await ok("people token bo@shop.example"));
  const stale = await askfirst(`approve ${id}`);
  expect([stale.code, stale.stderr]).toEqual([1, expect.stringContaining("has been edited")]);
  expect((await json(`approve ${id} --revision 2`)).state).toBe("approved");
});

test("edit keeps text as text, and a bad edit changes nothing", async () => {
  const { token, refund, agent } = await project();
  vi.stubEnv("ASKFIRST_TOKEN", token);
  const { id } = await refund(400);
  const edits = ["--set amount=lots", "--set amount", "--set a.b=1", "--args {", "--reason x"];
  for (const bad of edits) expect((await askfirst(`edit ${id} ${bad}`)).code, bad).toBe(2);
  expect((await agent.get(id)).revision).toBe(1);
  const { args } = await json(`edit ${id} --set customer=007 --set amount=40.5`);
  expect(args).toEqual({ customer: "007", amount: 40.5 });
});

test("a rejection leaves a hold, which can be listed and lifted", async () => {
  const { token, refund } = await project();
  vi.stubEnv("ASKFIRST_TOKEN", token);
  await ok(`reject ${(await refund(400)).id} --reason`, "Already paid");
  const again = await refund(40);
  expect([again.state, again.message]).toEqual([
    "blocked",
    expect.stringContaining("Already paid"),
  ]);
  expect(await ok("holds")).toContain("money calls on c_88");
  for (const { id } of await json("holds")) await ok(`holds lift ${id}`);
  expect((await refund(40)).state).toBe("approved");
});

test("--only-this-call and request-changes make the next call ask, and cancel withdraws it", async () => {
  const { token, refund } = await project();
  vi.stubEnv("ASKFIRST_TOKEN", token);
  await ok(`reject ${(await refund(400, "c_1")).id} --only-this-call`);
  await ok(`request-changes ${(await refund(400, "c_2")).id} --reason Less`);
  for (const customer of ["c_1", "c_2"]) {
    const { id, state } = await refund(40, customer);
    expect(state).toBe("pending");
    expect((await json(`cancel ${id}`)).state).toBe("cancelled");
  }
});

test("freeze stops an agent until unfreeze", async () => {
  const { propose } = await project();
  const id = await ok("freeze --agent support-bot --reason Looping");
  expect(await json("freezes")).toMatchObject([{ id, agent: "support-bot" }]);
  expect((await propose("search_docs", {})).state).toBe("blocked");
  expect((await askfirst("unfreeze")).code).toBe(2);
  await ok("unfreeze --agent support-bot");
  expect((await propose("search_docs", {})).state).toBe("approved");
});

test("a model's text cannot act on the terminal or forge a row", async () => {
  const { propose } = await project();
  const nasty = "a\u001b[2J\u009b\u202e\u200b\r\n  Approved by  ceo@shop.example";
  const args = { to: "x@out.example", subject: nasty, body: `${"x".repeat(5000)} the catch` };
  const { id } = await propose("send_email", args, { rationale: nasty, evidence: { [nasty]: 1 } });
  const blocked = await propose(`tool\u202e`, { [nasty]: nasty });
  const lines = [
    "pending",
    `show ${id}`,
    `show ${id} --json`,
    `show ${blocked.id}`,
    "audit export",
  ];
  for (const line of lines) {
    const shown = await ok(line);
    expect(shown.replaceAll("\n", ""), line).not.toMatch(/[\p{Cc}\p{Cf}]/u);
    expect(shown, line).not.toMatch(/^ *Approved by/m);
  }
  expect(await ok(`show ${id}`)).toMatch(/\\u\{1B\}\[2J.*the catch/s);
  expect((await json(`show ${id}`)).args).toEqual(args);
});

test("a secret is shown only by reveal, and survives an edit of another argument", async () => {
  const { token, propose } = await project();
  vi.stubEnv("ASKFIRST_TOKEN", token);
  const args = "{ user: string, note: string, password: { type: string, secret: true } }";
  appendFileSync("askfirst.yaml", `  reset: { class: destructive, quorum: 2, args: ${args} }\n`);
  await ok("policy apply");
  const { id } = await propose("reset", { user: "u", note: "a", password: "hunter2" });
  await ok(`edit ${id} --set note=b --accept reset`);
  for (const line of [`show ${id}`, "pending --json", "audit export --personal"]) {
    expect(await ok(line)).not.toContain("hunter2");
  }
  expect((await json(`reveal ${id}`)).args).toEqual({ user: "u", note: "b", password: "hunter2" });
});

test("done closes a suggestion", async () => {
  const { token, propose } = await project();
  appendFileSync("askfirst.yaml", "  file_report: { class: destructive, mode: suggest }\n");
  await ok("policy apply");
  const { id } = await propose("file_report", {});
  expect((await json(`done ${id} --token ${token}`)).state).toBe("handled");
});

test("a flagged action takes its amount, on an approval and on an edit", async () => {
  const { token, refund, agent } = await project();
  vi.stubEnv("ASKFIRST_TOKEN", token);
  const [one, two] = [
    await refund(400, "c_1", { confidence: 0.2 }),
    await refund(400, "c_2", { confidence: 0.2 }),
  ];
  for (const vote of [`approve ${one.id}`, `edit ${two.id} --set amount=250 --revision 1`]) {
    const bare = await askfirst(vote);
    expect([bare.code, bare.stderr]).toEqual([2, expect.stringContaining("--accept")]);
    expect((await askfirst(`${vote} --accept 40`)).code).toBe(2);
  }
  expect(await agent.get(two.id)).toMatchObject({ state: "pending", revision: 1 });
  expect((await json(`approve ${one.id} --accept 400`)).state).toBe("approved");
  expect((await json(`edit ${two.id} --set amount=250 --accept 250`)).state).toBe("approved");
});

test("reject names what else would end, and needs a choice", async () => {
  const { token, refund, agent } = await project();
  vi.stubEnv("ASKFIRST_TOKEN", token);
  const [one, two, three] = [await refund(100), await refund(200), await refund(300)];
  const refused = await askfirst(`reject ${one.id}`);
  expect(refused.code).toBe(2);
  expect(refused.stderr).toMatch(/2 other actions.*\$200\.00.*\$300\.00.*--only-this-call/s);
  await ok(`reject ${one.id} --only-this-call`);
  expect((await agent.get(two.id)).state).toBe("pending");
  await ok(`reject ${two.id} --all`);
  expect((await agent.get(three.id)).state).toBe("blocked");
});

test("stop cancels an action with its run, and freezes nothing wider", async () => {
  const { refund } = await project();
  await refund(300, "c_1", { run: "r" });
  const inRun = await json(`stop ${(await refund(400, "c_2", { run: "r" })).id}`);
  expect(inRun).toMatchObject({ frozen: true, withdrawn: 2 });
  expect(await ok(`stop ${(await refund(400, "c_3")).id}`)).toContain("cancelled");
  expect(await json("freezes")).toMatchObject([{ run: "r" }]);
});
