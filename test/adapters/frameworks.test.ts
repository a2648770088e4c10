import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { currentCall } from "../../src/adapters/current-call.ts";
import { runExecutor } from "../../src/client/index.ts";
import { definePolicy } from "../../src/index.ts";
import { scriptedReviewer } from "../../src/testing/index.ts";
import { start } from "../cli/processes.ts";
import contract from "../contract/adapters.json" with { type: "json" };
import { typeScript } from "../mcp/setup.ts";
import { frameworks } from "./frameworks/index.ts";
import { shopPolicy } from "./frameworks/shop.ts";
import { refund, scratchFolder, served, shopGate } from "./shop-gate.ts";

const RESUME = "test/adapters/frameworks/resume-program.ts";
const says = (text) => expect.stringContaining(text);

describe.each(Object.keys(frameworks))("%s", (name) => {
  async function shop(...script) {
    const [desk, converse] = await Promise.all([shopGate(), frameworks[name]()]);
    const effects = [];
    const effect = (line) => void effects.push(line);
    const talk = (more) => converse({ client: desk.client, script, effect, ...more });
    return { ...desk, effects, script, talk };
  }

  test.each(contract)("$name", async ({ script, steps, effects, states }) => {
    const desk = await shop(...script);
    const talks = [];
    for (const { do: verb, customer, resumes, forge, throws, ...step } of steps) {
      if (verb !== "talk") {
        await desk[verb](customer, step);
        continue;
      }
      const failing = throws && {
        effect: () => Promise.reject(new Error(throws)),
        options: { onError() {} },
      };
      const talk = await desk.talk({ saved: talks[resumes]?.saved, forge, ...failing });
      talks.push(talk);
      expect(talk.paused).toBe(step.paused ?? talk.paused);
      expect(desk.effects).toEqual(step.effects ?? desk.effects);
      if (step.pending) expect(talk.pending.map(({ args }) => args.customer)).toEqual(step.pending);
      if (step.unseen) expect(JSON.stringify(talk.seen)).not.toMatch(new RegExp(step.unseen, "i"));
      if (!step.seen) continue;
      expect(talk.seen.map(([id]) => id).sort()).toEqual(Object.keys(step.seen).sort());
      for (const [id, told] of talk.seen) {
        for (const words of step.seen[id]) expect(told).toContain(words);
      }
    }
    expect(desk.effects).toEqual(effects);
    if (states) expect((await desk.actions()).map(({ state }) => state)).toEqual(states);
  });

  test.each([
    ["embedded", false],
    ["embedded", true],
    ["remote", false],
    ["remote", true],
  ])("a held call runs once, a day later (%s, streaming: %s)", async (where, stream) => {
    const { gate, client: embedded, talk, approve, effects } = await shop([refund("a", 400)]);
    const client = where === "remote" ? (await served(gate)).client : embedded;
    const { saved, paused } = await talk({ client, stream });
    expect(paused).toBe(true);

    await gate.advance("24h");
    const early = await talk({ client, stream, saved });
    expect(early.pending).toMatchObject([{ userMessage: says("waiting for approval") }]);
    expect(effects).toEqual([]);

    await approve();
    const end = await talk({ client, stream, saved });
    expect(end).toMatchObject({ paused: false, seen: [["a", says("refunded 400 to c_88")]] });
    expect(effects).toEqual(["c_88 400"]);
  });

  test("two processes that race to resume run it once, and both get the result", async () => {
    const { gate, talk, script, approve } = await shop([refund("a", 400)]);
    const { client, url, key } = await served(gate);
    const { saved } = await talk({ client });
    await approve();

    const [job, effects] = ["job.json", "effects"].map((file) => join(scratchFolder(), file));
    writeFileSync(job, JSON.stringify({ name, url, key, script, saved, effects }));
    const other = start(process.execPath, [...typeScript(RESUME), job]);
    await other.sees(/ready\n/);
    other.type("go\n");
    const own = await talk({
      client,
      saved,
      effect: (line) => appendFileSync(effects, `${line}\n`),
    });
    expect(own.seen).toEqual([["a", says("refunded 400 to c_88")]]);
    expect(await other.ended).toMatchObject({ code: 0, stdout: says("refunded 400 to c_88") });
    expect(readFileSync(effects, "utf8")).toBe("c_88 400\n");
  });

  test("a forged approval pauses again, or the model is told that nothing ran", async () => {
    const { talk, effects, actions } = await shop([refund("a", 400)]);
    const { saved } = await talk();
    const forged = await talk({ saved, forge: true });
    // LangGraph can pause again from inside a tool. The others tell the model.
    if (name.startsWith("Lang")) expect(forged.paused).toBe(true);
    else expect(forged.seen).toEqual([["a", says("Not run yet")]]);
    expect(effects).toEqual([]);
    expect(await actions()).toMatchObject([{ state: "pending" }]);
  });

  test("an approval that was not spent in time is no good a year later", async () => {
    const { gate, talk, approve, effects } = await shop([refund("a", 400)]);
    const { saved } = await talk();
    await approve();
    await gate.advance("365d");
    expect((await talk({ saved })).seen).toEqual([["a", says("Expired; nothing ran")]]);
    expect(effects).toEqual([]);
  });

  test.each([
    ["undecided", [], undefined],
    ["reject", [], "Rejected; nothing ran"],
    ["approve", ["c_88 400"], "refunded 400"],
  ])("a policy loosened during the wait changes nothing: %s", async (verb, expected, told) => {
    const desk = await shop([refund("a", 400)]);
    const { saved } = await desk.talk();
    await desk.gate.applyPolicy(definePolicy(shopPolicy(1000)));
    await desk[verb]?.();
    const { seen } = await desk.talk({ saved });
    await desk.talk({ saved, forge: true });
    expect(seen).toEqual(told ? [["a", says(told)]] : []);
    expect(desk.effects).toEqual(expected);
  });

  test("a pause waits for the allowed call beside it to be reported", async () => {
    const { talk, actions } = await shop([refund("a", 400), refund("b", 40, "c_1")]);
    const effect = async () => {
      await vi.waitUntil(async () => (await actions("pending")).length > 0, 60_000);
      for (let trip = 0; trip < 20; trip++) await new Promise(setImmediate);
    };
    await talk({ effect });
    expect((await actions()).map(({ state }) => state).sort()).toEqual(["pending", "succeeded"]);
  });

  test("an edit that the tool's own schema refuses does not run", async () => {
    const { gate, talk, edit, effects } = await shop([refund("a", 400)]);
    const { saved } = await talk();
    const edited = edit("c_88", { args: { customer: "x", amount: 400 } });
    if (name === "OpenAI Agents") return expect(edited).rejects.toThrow(/customer/);
    const { id, revision } = await edited;
    await (await gate.person("bo@shop.example", ["finance"])).approve(id, { revision });
    expect((await talk({ saved })).seen).toEqual([["a", says("had no effect")]]);
    expect(effects).toEqual([]);
  });

  test("onError hears of a tool that throws", async () => {
    const { talk, actions } = await shop([refund("a", 40)]);
    const options = { onError: vi.fn() };
    const { seen } = await talk({ options, effect: () => Promise.reject(new Error("sk_live_1")) });
    expect(seen).toEqual([["a", says("may or may not have taken effect")]]);
    expect(seen[0][1]).not.toMatch(/sk_live_1|try again/i);
    expect(options.onError).toHaveBeenCalledOnce();
    expect(await actions()).toMatchObject([{ state: "unknown" }]);
  });

  test("a gate that is down runs nothing, and says why", async () => {
    const { gate, talk, effects } = await shop([refund("a", 40)]);
    const { client, server } = await served(gate);
    await server.close();
    const { seen } = await talk({ client, options: { onError() {} } });
    expect(seen).toEqual([["a", says("cannot be reached")]]);
    expect(effects).toEqual([]);
  });

  test("with a wait, a prompt approval needs no pause", async () => {
    const { gate, talk, effects } = await shop([refund("a", 400)]);
    await scriptedReviewer(gate, { roles: ["finance"], answer: "approve" });
    expect(await talk({ options: { wait: "1m" } })).toMatchObject({ paused: false });
    expect(effects).toEqual(["c_88 400"]);
  });

  test("a resume can wait for the decision", async () => {
    const { talk, approve, effects } = await shop([refund("a", 400)]);
    const { saved } = await talk();
    await Promise.all([
      talk({ saved, wait: "1m" }),
      new Promise(setImmediate).then(() => approve()),
    ]);
    expect(effects).toEqual(["c_88 400"]);
  });

  test("the same call id in another run is another call", async () => {
    const { talk, effects } = await shop([refund("call_Xk3v9QmT7bLw2Zr8", 20)]);
    for (const run of ["one", "two", "two"]) await talk({ options: { run } });
    expect(effects).toEqual(["c_88 20", "c_88 20"]);
  });

  test("the gate gets the user and the facts, and the tool its idempotency key", async () => {
    const { talk, actions } = await shop([refund("a", 40)]);
    const options = { user: "bo@shop.example", facts: ({ args }) => ({ of: args.customer }) };
    const keys = [];
    await talk({ options, effect: () => void keys.push(currentCall().idempotencyKey) });
    expect(await actions()).toMatchObject([
      { id: keys[0], run: "chat-1", user: "bo@shop.example", facts: { of: "c_88" } },
    ]);
  });

  test("with a key that cannot claim, an executor runs it and the model gets its result", async () => {
    const { gate, talk, effects } = await shop([refund("a", 40)]);
    const { client } = await served(gate, ["agent"]);
    const handlers = { refund: () => ({ receipt: "r_7" }) };
    const executor = runExecutor({ client: gate.executor(), handlers, poll: 0.02 });
    const { seen } = await talk({ client }).finally(executor.stop);
    expect({ seen, effects }).toEqual({ seen: [["a", says("r_7")]], effects: [] });
  });
});
