import { cpSync } from "node:fs";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import {
  about,
  attach,
  call,
  clients,
  desk,
  emptyFolder,
  eventually,
  latch,
  PUBLIC_URL,
  refund,
  status,
  textOf,
} from "./setup.ts";

const big = { name: "refund", arguments: { customer: "c_88", amount: 400 } };

describe.each(Object.keys(clients))("through %s", (kind) => {
  test("a held call answers pending, in a shape that passes the output schema", async () => {
    const { start, served, approve, actions } = await desk();
    const client = await attach(start(), clients[kind]());
    await client.listTools();

    const pending = await refund(client, 400);
    const { id } = about(pending);
    expect(pending).toMatchObject({ isError: true, _meta: { askfirst: { state: "pending" } } });
    expect(textOf(pending)).toContain(`Review link: ${PUBLIC_URL}/actions/${id}`);
    expect(about(await refund(client, 400)).id).toBe(id);
    expect(served.calls).toEqual([]);

    await approve(id);
    const done = await refund(client, 400);
    expect(done.structuredContent).toEqual({ receipt: "r1" });
    expect(done.isError).toBeUndefined();
    expect(await actions()).toMatchObject([{ id, state: "succeeded" }]);
    expect(served.calls).toHaveLength(1);
  });

  test("an approval within the wait gives the result to the call that waits", async () => {
    const { start, approve, firstPending } = await desk();
    const client = await attach(start({ wait: 100 }), clients[kind]());
    const waiting = refund(client, 400);
    await approve((await firstPending()).id);
    expect((await waiting).content).toEqual([{ type: "text", text: "r1" }]);
  });
});

// On the gate's clock. ASKFIRST_FULL_TIMEOUT=1 runs it in real time, with the real defaults.
test("an approval after the client's time-out makes one request and one run", async () => {
  const full = process.env.ASKFIRST_FULL_TIMEOUT === "1";
  const { gate, start, served, approve, ended, actions } = await desk();
  const client = await attach(start({ wait: full ? undefined : 0.1 }));
  const began = performance.now();

  const { id, state } = about(await client.callTool(big));
  if (full) console.log(`Pending after ${Math.round(performance.now() - began)} ms.`);
  expect(state).toBe("pending");
  expect(about(await client.callTool(big)).id).toBe(id);
  await gate.advance("90s");
  await approve(id);
  await ended(id);

  expect(about(await status(client, id)).state).toBe("succeeded");
  expect(await actions()).toHaveLength(1);
  expect(served.calls).toHaveLength(1);
});

test("sends rising progress while it waits, but only to a client that asked for it", async () => {
  const { start, served, approve, firstPending } = await desk();
  const client = await attach(start({ wait: 100 }));
  const faults = [];
  client.onerror = (error) => faults.push(error);
  const seen = [];
  served.during = async ({ _meta }, { sendNotification }) => {
    const params = { progressToken: _meta.progressToken, progress: 1, total: 2 };
    if (params.progressToken !== undefined) {
      await sendNotification({ method: "notifications/progress", params });
      await eventually(() => seen.some(({ total }) => total));
    }
  };

  const waiting = client.callTool(big, undefined, { onprogress: (update) => seen.push(update) });
  const { id } = await firstPending();
  await eventually(() => seen.length > 0);
  expect(seen[0].message).toContain(`/actions/${id}`);
  await approve(id);
  await waiting;
  const steps = seen.map(({ progress }) => progress);
  expect(steps).toEqual([...new Set(steps)].sort((a, b) => a - b));

  const silent = refund(client, 500);
  await approve((await firstPending()).id);
  await silent;
  expect(faults).toEqual([]);
});

test("a second identical call after the result was collected is a new action", async () => {
  const { start, served, approve } = await desk();
  const client = await attach(start());
  const { id } = about(await refund(client, 400));
  await approve(id);
  expect(textOf(await status(client, id))).toBe("r1");

  const second = about(await refund(client, 400));
  expect(second.state).toBe("pending");
  expect(second.id).not.toBe(id);
  expect([textOf(await refund(client, 5)), textOf(await refund(client, 5))]).toEqual(["r2", "r3"]);
  expect(textOf(await status(client, id))).toBe("r1");
  expect(served.calls).toHaveLength(3);
});

test("runs an approved call after a restart with no client, and keeps the result", async () => {
  const { start, served, approve, ended } = await desk();
  const data = emptyFolder();
  const first = start({ data });
  const { id } = about(await refund(await attach(first), 400));
  await first.close();
  await approve(id);

  const second = start({ data });
  expect((await ended(id)).state).toBe("succeeded");
  await second.close();

  const retry = await refund(await attach(start({ data })), 400);
  expect(retry.structuredContent).toEqual({ receipt: "r1" });
  expect(textOf(retry)).toContain("It was not run again.");
  expect(served.calls).toHaveLength(1);
});

test("an outcome that nobody came for in a day no longer answers an identical call", async () => {
  const { start, approve, ended } = await desk();
  const client = await attach(start());
  const { id } = about(await refund(client, 400));
  await approve(id);
  await ended(id);
  const tomorrow = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 25 * 3600_000);
  onTestFinished(() => tomorrow.mockRestore());
  expect(about(await refund(client, 400)).state).toBe("pending");
});

test("nor does the outcome of an allowed call whose proxy was killed a day ago", async () => {
  const { start, served } = await desk();
  const [data, asKilled] = [emptyFolder(), emptyFolder()];
  served.during = async () => cpSync(data, asKilled, { recursive: true });
  await refund(await attach(start({ data })), 5);
  served.during = async () => undefined;
  const tomorrow = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 25 * 3600_000);
  onTestFinished(() => tomorrow.mockRestore());
  expect(textOf(await refund(await attach(start({ data: asKilled })), 5))).toBe("r2");
});

test("an allowed call that joins an identical running one is told that it ran once", async () => {
  const { start, served } = await desk();
  const client = await attach(start({ wait: 100 }));
  const { open, opened } = latch();
  served.during = () => opened;
  const first = refund(client, 5);
  await served.called();
  const second = refund(client, 5);
  await client.listTools();
  open();
  expect(textOf(await first)).toBe("r1");
  expect(textOf(await second)).toMatch(/^r1\n.*It was not run again/);
});

test("retries, polls and two proxies that race for one approval run it once", async () => {
  const { start, served, approve } = await desk();
  const data = emptyFolder();
  const { id } = about(await refund(await attach(start({ data })), 400));
  const two = await Promise.all([1, 2].map(() => attach(start({ data, wait: 100 }))));
  const seen = [];
  const options = () => ({ onprogress: (update) => update.progress === 1 && seen.push(update) });
  const poll = { name: "askfirst_status", arguments: { id } };
  const racing = two.flatMap((client) =>
    [big, big, poll].map((request) => client.callTool(request, undefined, options())),
  );
  await eventually(() => seen.length === 6);
  await approve(id);
  expect((await Promise.all(racing)).map(textOf)).toEqual(Array(6).fill("r1"));
  expect(served.calls).toHaveLength(1);
});

test("another server, agent or user neither joins a call, reads it nor runs it", async () => {
  const { gate, start, served, approve } = await desk();
  const data = emptyFolder();
  const mine = start({ data });
  const { id } = about(await refund(await attach(mine), 400));
  await mine.close();

  await approve(id);
  const others = [
    { name: "staging" },
    { client: gate.agent("other") },
    { user: "bo@shop.example" },
  ];
  for (const other of others) {
    const client = await attach(start({ data, ...other }));
    expect(textOf(await status(client, id))).toContain("No status.");
    const theirs = about(await refund(client, 400)).id;
    expect(theirs).not.toBe(id);
    // Their own, later approval shows that their rounds have passed over the first.
    await approve(theirs);
    await eventually(() => served.calls.some(({ _meta }) => _meta.askfirst.id === theirs));
  }
  expect(served.calls.map(({ _meta }) => _meta.askfirst.id)).not.toContain(id);
});

test("an allowed effect whose client cancelled finishes, and answers the retry", async () => {
  const { start, served, actions } = await desk();
  const client = await attach(start({ wait: 100 }));
  const { open, opened } = latch();
  served.during = () => opened;
  const leaving = new AbortController();
  const request = { name: "refund", arguments: { customer: "c_88", amount: 5 } };
  const first = client.callTool(request, undefined, { signal: leaving.signal });
  await served.called();
  leaving.abort();
  await expect(first).rejects.toThrow();
  await client.ping();
  open();
  await eventually(async () => (await actions())[0].state === "succeeded");

  expect((await refund(client, 5)).structuredContent).toEqual({
    receipt: "r1",
    askfirst_notice: expect.stringContaining("not run again"),
  });
  expect(served.calls).toHaveLength(1);
});

test("an answer that comes after the wait may reach nobody, so it answers one retry", async () => {
  const { start, served } = await desk();
  const client = await attach(start({ wait: 45 }));
  const now = performance.now.bind(performance);
  served.during = async () => {
    const later = vi.spyOn(performance, "now").mockImplementation(() => now() + 70_000);
    onTestFinished(() => later.mockRestore());
  };
  await refund(client, 5);
  served.during = async () => undefined;
  expect((await refund(client, 5)).structuredContent).toMatchObject({ receipt: "r1" });
  expect((await refund(client, 5)).structuredContent).toEqual({ receipt: "r2" });
});

test("a cancelled wait leaves the ask open, and a cancelled read stops upstream", async () => {
  const { start, served, approve, ended, firstPending } = await desk();
  const client = await attach(start({ wait: 100 }));
  const leaving = new AbortController();
  const stopped = latch();
  served.during = async ({ name }, { signal }) => {
    if (name !== "look_up") return;
    signal.addEventListener("abort", stopped.open);
    await stopped.opened;
  };
  const requests = [big, { name: "look_up", arguments: { q: "x" } }].map((request) =>
    client.callTool(request, undefined, { signal: leaving.signal }).catch(() => {}),
  );
  const { id } = await firstPending();
  await served.called();
  leaving.abort();
  await Promise.all([...requests, stopped.opened]);
  await approve(id);
  expect((await ended(id)).state).toBe("succeeded");
});

test("a rejection reaches the model with its reason, and a smaller retry is blocked", async () => {
  const { start, served, person } = await desk();
  const client = await attach(start());
  const { id } = about(await refund(client, 400));
  await person.reject(id, { revision: 1, reason: "Already refunded." });
  const answers = [];
  for (const amount of [400, 400, 40]) answers.push(await refund(client, amount));
  expect(answers.map((answer) => about(answer).state)).toEqual(["rejected", "blocked", "blocked"]);
  for (const answer of answers) expect(textOf(answer)).toContain("Already refunded.");
  expect(served.calls).toEqual([]);
});

test("an edited call runs as edited, and the model is told", async () => {
  const { start, served, person } = await desk();
  const client = await attach(start());
  const { id } = about(await refund(client, 400));
  await person.edit(id, { revision: 1, args: { customer: "c_88", amount: 40 } });
  expect(textOf(await refund(client, 400))).toMatch(/^r1\n.*What ran: .*"amount":40\b/);
  expect(about(await refund(client, 400)).state).toBe("blocked");
  expect(served.calls).toMatchObject([{ arguments: { amount: 40 } }]);
});

test("a result too large for the store reaches the retry, and is never made twice", async () => {
  const { start, served, approve, ended } = await desk();
  const text = "x".repeat(300_000);
  served.during = async () => ({ content: [{ type: "text", text }] });
  const client = await attach(start());
  const { id } = about(await call(client, "wipe"));
  await approve(id);
  expect((await ended(id)).result).toBeUndefined();
  expect((await call(client, "wipe")).content[0].text).toBe(text);
  expect(textOf(await status(await attach(start()), id))).toContain("result was not kept");
  expect(served.calls).toHaveLength(1);
});

test("a client that accepts the link's elicitation by itself approves nothing", async () => {
  const { start, served, actions } = await desk();
  const eager = clients.v1({ capabilities: { elicitation: { url: {} } } });
  const links = [];
  eager.setRequestHandler(ElicitRequestSchema, ({ params }) => {
    links.push(params.url);
    return { action: "accept" };
  });
  const client = await attach(start({ wait: 0.3 }), eager);
  const { id } = about(await refund(client, 400));
  await refund(client, 400);
  expect(links).toEqual([`${PUBLIC_URL}/actions/${id}`]);
  expect(await actions()).toMatchObject([{ state: "pending", votes: [] }]);
  expect(served.calls).toEqual([]);
});
