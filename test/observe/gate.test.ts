import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { decodeJwt, decodeProtectedHeader } from "jose";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { loosenings } from "../../src/analysis/diff/diff.ts";
import { exposureOf } from "../../src/analysis/exposure/exposure.ts";
import { usedGrantsInMemory, verifyGrant } from "../../src/client/index.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { definePolicy } from "../../src/index.ts";
import { operator } from "../../src/people/actor.ts";
import { metricsOf } from "../../src/server/metrics.ts";
import { codingProject, deciderOver } from "../adapters/claude/project.ts";
import { mailServer } from "../channels/loopback.ts";
import { openSlackOffice } from "../channels/office.ts";
import { enterEmptyFolder } from "../cli/shell.ts";
import { attach, desk as proxyDesk } from "../mcp/setup.ts";
import { deskPolicy, logOf, openDesk } from "../support/desk.ts";

beforeEach(() => void vi.spyOn(process, "emitWarning").mockImplementation(() => {}));

const observing = (change = (_document) => {}) =>
  deskPolicy((document) => {
    document.observe = true;
    change(document);
  });
const observedDesk = (more = {}) => openDesk({ policy: observing(), ...more });
const apply = (gate, policy) => coreOf(gate).applyPolicy(policy, "cli");

describe("an observed call", () => {
  test.each([
    ["refund", { customer: "c", amount: 400 }, "ask", "score"],
    ["refund", { customer: "c", amount: 30_000 }, "block", "cap_exceeded"],
    ["refund", { customer: "c" }, "block", "invalid_arguments"],
    ["unheard_of", { a: 1 }, "block", "undeclared_tool"],
  ])("runs: %s %j would %s", async (tool, args, decision, code) => {
    const { bot, gate } = await observedDesk();
    const outcome = await bot.guard(tool, (given) => given)(args);
    expect(outcome).toMatchObject({
      state: "succeeded",
      result: args,
      decision: "observe",
      quorum: 0,
    });
    expect(outcome.observed).toEqual({ decision, code });
    const entries = (await logOf(gate)).filter(({ action }) => action === outcome.id);
    expect(entries.map(({ event }) => event)).not.toContain("action.approved");
    expect(entries[0].event).toBe("action.observed");
    expect(entries[0].seal.split(" ")[1]).toBe("observe");
  });

  test("is never the default, and a tool overrules its class, which overrules the policy", async () => {
    const policy = observing((document) => {
      document.classes.money.observe = false;
      document.tools.credit.observe = true;
    });
    const { propose } = await openDesk({ policy });
    const args = { customer: "c", amount: 400 };
    expect((await propose("refund", args)).state).toBe("pending");
    expect((await propose("credit", args)).decision).toBe("observe");
    expect(await propose("search", {})).toMatchObject({ decision: "allow", observed: undefined });
    expect((await (await openDesk()).propose("unheard_of", {})).state).toBe("blocked");
  });

  test("has a grant that verifyGrant refuses unless told to take it", async () => {
    const { refund, claim, gate } = await observedDesk();
    const { grant, action } = await claim(await refund(400));
    expect(decodeProtectedHeader(grant).typ).toBe("askfirst-observed+jwt");
    expect(decodeJwt(grant).observed).toEqual({ decision: "ask", code: "score" });
    const keys = await gate.jwks();
    const expected = {
      keys,
      tenant: "default",
      tool: "refund",
      args: action.args,
      now: gate.clock.now,
      used: usedGrantsInMemory(),
    };
    await expect(verifyGrant(grant, expected)).rejects.toThrow(/observed check/);
    const taken = await verifyGrant(grant, { ...expected, acceptObserved: true });
    expect(taken.observed).toEqual({ decision: "ask", code: "score" });
  });

  test("spends no budget and places no hold", async () => {
    const { refund, claim, report, gate, admin } = await observedDesk();
    const first = await refund(19_990);
    await claim(first);
    expect((await report(first, "unknown")).state).toBe("unknown");
    expect(await admin.holds()).toEqual([]);
    await apply(gate, deskPolicy());
    expect((await refund(50)).decision).toBe("allow");
  });

  test("is decided afresh if its tool is enforced before the claim", async () => {
    const { refund, propose, claim, gate, bot, approve } = await observedDesk();
    const [asks, blocks] = [await refund(400), await propose("unheard_of", {})];
    await apply(gate, deskPolicy());
    for (const action of [asks, blocks])
      await expect(claim(action)).rejects.toMatchObject({ code: "wrong_state" });
    expect(await bot.get(blocks.id)).toMatchObject({
      state: "blocked",
      decision: "block",
      observed: undefined,
    });
    const asked = await bot.get(asks.id);
    expect(asked).toMatchObject({ state: "pending", decision: "ask", observed: undefined });
    await approve(asked);
    expect(decodeJwt((await claim(asked)).grant).observed).toBeUndefined();
  });

  test("is never one that was already waiting", async () => {
    const { refund, claim, gate, stateOf } = await openDesk();
    const asked = await refund(400);
    await apply(gate, observing());
    await expect(claim(asked)).rejects.toMatchObject({ code: "wrong_state" });
    expect(await stateOf(asked)).toBe("pending");
  });

  test("is stopped by a freeze, before and after its proposal", async () => {
    const { refund, claim, admin } = await observedDesk();
    const earlier = await refund(400);
    await admin.freeze({});
    expect(await refund(500)).toMatchObject({
      state: "blocked",
      reason: { code: "frozen" },
      observed: undefined,
    });
    await expect(claim(earlier)).rejects.toMatchObject({ code: "frozen" });
  });

  test("is stopped by a protected path, declared or not", async () => {
    const folder = enterEmptyFolder();
    const own = join(folder, "own");
    mkdirSync(own);
    symlinkSync(own, join(folder, "link"));
    const policy = observing((document) => {
      document.tools.wipe = { class: "destructive", decision: "block", args: { what: "path" } };
    });
    const { propose } = await openDesk({ policy, protect: [own] });
    for (const [tool, args] of [
      ["remove_file", { path: "own/key" }],
      ["remove_file", { path: "own/key", stray: 1 }],
      ["wipe", { what: "." }],
      ["write", { anything: [{ deep: "link/key" }] }],
      ["delete_folder", { path: folder }],
      ["Bash", { command: `python -c "open('own/key','w')"` }],
      ["Bash", { command: "echo hi && rm -rf own" }],
      ["Bash", { command: "for x in 1; do cat own/key; done" }],
    ]) {
      const { state, reason } = await propose(tool, args);
      expect([state, reason.code], JSON.stringify(args)).toEqual(["blocked", "protected_path"]);
    }
    for (const args of [
      { path: "." },
      { path: "notes.txt", text: "my own" },
      { command: "ls src" },
      { description: "cat own and more" },
    ]) {
      expect((await propose("look", args)).decision).toBe("observe");
    }
  });

  test("keeps what the policy does not declare from readers and from the log", async () => {
    const { bot, gate } = await observedDesk();
    const auditor = await gate.person("aud@example.com", ["auditor"]);
    const secrets = { password: "hunter-22", headers: { authorization: "Bearer-33" } };
    const calls = [
      ["sign_up", { name: "Mia Li", ...secrets }],
      ["refund", { customer: "c", amount: 1, name: "Mia Li", ...secrets }],
      ["set_password", { account: "a", pasword: "hunter-22" }],
    ];
    for (const [tool, args] of calls) {
      const outcome = await bot.guard(tool, (given) => given)(args, {
        rationale: JSON.stringify(args),
      });
      expect(outcome.result).toEqual(args);
      expect(JSON.stringify(await auditor.list({}))).not.toMatch(/Mia|hunter|Bearer/);
    }
    expect(JSON.stringify(await logOf(gate))).not.toMatch(/Mia|hunter|Bearer/);
    const rows = await coreOf(gate).database.all(
      "SELECT body FROM actions UNION SELECT payload FROM audit",
    );
    expect(JSON.stringify(rows)).toContain("Mia");
    expect(JSON.stringify(rows)).not.toMatch(/hunter|Bearer/);
  });

  test("is not called approved or cleared while it waits for its executor", async () => {
    const { bot } = await observedDesk();
    const { id, message, userMessage } = await bot.propose({ tool: "unheard_of", args: {} }, "k");
    expect(`${message} ${userMessage}`).not.toMatch(/cleared|approved|allowed/i);
    const early = bot.report(id, { attempt: "a", outcome: "succeeded" });
    await expect(early).rejects.not.toThrow(/approved/);
  });

  test("notifies nobody, even of an unknown outcome", async () => {
    const mail = await mailServer();
    const policy = observing(({ tools }) => Object.assign(tools.email, { observe: false }));
    const { bot, slack, sent, after } = await openSlackOffice(mail.env, { policy });
    const broken = bot.guard("refund", () => Promise.reject(new Error("lost")));
    expect(await broken({ customer: "c", amount: 400 })).toMatchObject({ state: "unknown" });
    await bot.propose({ tool: "refund", args: { customer: "d", amount: 400 } }, "unclaimed");
    await after("5h");
    expect([slack.posted.items, mail.inbox.items]).toEqual([[], []]);
    await bot.propose({ tool: "email", args: { to: "x@outside.example", body: "" } }, "enforced");
    await sent();
    expect(slack.posted.items).toHaveLength(1);
  });

  test("is counted apart in the metrics", async () => {
    const { gate, refund } = await observedDesk();
    const core = coreOf(gate);
    const { scrape } = metricsOf(core, new AbortController().signal);
    await refund(400);
    const text = await scrape({ var: { actor: operator("default", "cli") }, body: (body) => body });
    expect(text).toContain('askfirst_decisions_total{decision="observe",class="money"} 1');
    expect(text).toContain('askfirst_observed_total{decision="ask",code="score"} 1');
    expect(text).toContain('askfirst_unenforced{tool="*"} 1');
    expect(text).not.toContain('decision="allow"');
  });

  test("gets no permission from the Claude Code hook, which still guards the policy", async () => {
    const { gate, client, cwd } = await codingProject("version: 1\nobserve: true\ntools: {}\n");
    const decide = deciderOver(gate, client, cwd);
    expect(await decide("Bash", { command: "git push" })).toMatchObject({
      state: "running",
      decision: "observe",
      answer: undefined,
    });
    expect((await decide("Write", { file_path: "askfirst.yaml" })).answer).toBe("deny");
  });

  test("is listed and passed on by the MCP proxy, though nothing declares it", async () => {
    const { start, actions } = await proxyDesk(
      definePolicy({ version: 1, observe: true, tools: {} }),
    );
    const client = await attach(start());
    const { tools } = await client.listTools();
    expect(tools.length).toBeGreaterThan(1);
    await client.callTool({ name: tools[0].name, arguments: {} });
    const [action] = await actions();
    expect(action).toMatchObject({ tool: tools[0].name, decision: "observe" });
    expect(["succeeded", "unknown"]).toContain(action.state);
  });
});

describe("the policy's tools", () => {
  const enforced = deskPolicy();
  const oneTool = deskPolicy((document) => Object.assign(document.tools.refund, { observe: true }));
  const oneClass = deskPolicy((document) =>
    Object.assign(document.classes.legal, { observe: true }),
  );

  test("call observing looser, and enforcing not", () => {
    for (const policy of [observing(), oneTool, oneClass]) {
      expect(loosenings(enforced, policy)[0].message).toMatch(/no longer enforced/);
      expect(loosenings(policy, enforced)).toEqual([]);
    }
    const kept = observing((document) => Object.assign(document.tools.email, { observe: false }));
    const dropped = observing((document) => delete document.tools.email);
    for (const before of [kept, observing()]) {
      expect(loosenings(before, dropped)).toMatchObject([{ tool: "email" }]);
    }
  });

  test("put no bound on what is observed", () => {
    expect(exposureOf(oneTool)).toMatchObject({ writes: null, money: { USD: null } });
    const bare = exposureOf(definePolicy({ version: 1, observe: true, tools: {} }));
    expect(bare).toMatchObject({ writes: null, money: { "*": null }, unenforced: { all: true } });
  });
});
