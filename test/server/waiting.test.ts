import { describe, expect, it } from "vitest";
import { large, nextWaiter, propose, stage } from "./stage.ts";

async function asked(options) {
  const at = await stage(options);
  const [agent, finance] = [await at.program(["agent"]), await at.person()];
  return { at, agent, finance, id: (await propose(agent)).id };
}

async function revokeKeys({ gate }) {
  for (const { id } of await gate.admin().keys()) await gate.admin().revokeKey(id);
}

describe("a long poll", () => {
  async function polling(query = "wait=300") {
    const { at, agent, finance, id } = await asked();
    const waiter = nextWaiter(at.core);
    const reply = at.send("GET", `/v1/actions/${id}?${query}`, agent);
    await waiter;
    return { at, finance, id, reply };
  }

  it("is answered by the decision", async () => {
    const { finance, id, reply } = await polling();
    await finance.approve(id, { revision: 1 });
    expect((await reply).body.state).toBe("approved");
  });

  it("with until=ended is answered by the result", async () => {
    const { at, finance, id, reply } = await polling("wait=5m&until=ended");
    await finance.approve(id, { revision: 1 });
    const executor = at.gate.executor();
    await executor.claim(id, { attempt: "a" });
    await executor.report(id, { attempt: "a", outcome: "succeeded", result: 7 });
    expect((await reply).body).toMatchObject({ state: "succeeded", result: 7 });
  });

  it("is answered by the deadline, which is a no", async () => {
    const { at, reply } = await polling();
    at.clock.advance("4h");
    await at.gate.sweep();
    expect((await reply).body.state).toBe("expired");
  });

  it("that runs out gives the action as it stands", async () => {
    const { at, agent, id } = await asked();
    expect((await at.send("GET", `/v1/actions/${id}?wait=0.02`, agent)).body.state).toBe("pending");
  });

  it("is answered when the server closes", async () => {
    const { at, reply } = await polling();
    await at.stop();
    expect(await reply).toMatchObject({ status: 200, body: { state: "pending" } });
  });

  it("tells nothing to a key that was revoked meanwhile", async () => {
    const { at, finance, id, reply } = await polling();
    await revokeKeys(at);
    await finance.approve(id, { revision: 1 });
    expect((await reply).status).toBe(401);
  });
});

describe("the event stream", () => {
  /** `next` gives each message's text, and undefined at the end. */
  async function listen({ url }, { key }) {
    const leaving = new AbortController();
    const headers = { authorization: `Bearer ${key}` };
    const response = await fetch(`${url}/v1/events`, { headers, signal: leaving.signal });
    expect(response.headers.get("content-type")).toBe("text/event-stream");
    async function* messages() {
      let rest = "";
      for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
        const parts = (rest + chunk).split("\n\n");
        rest = parts.pop();
        yield* parts;
      }
    }
    const stream = messages();
    const next = async () => (await stream.next()).value;
    expect(await next()).toBe(": connected");
    const change = async () => JSON.parse(/^id: \d+\nevent: .+\ndata: (.*)$/.exec(await next())[1]);
    return { next, change, leave: () => leaving.abort() };
  }

  it("sends each change in order, with secrets masked and text kept as text", async () => {
    const { at, agent, finance } = await asked();
    const stream = await listen(at, finance);
    const customer = "c\n\nevent: action.approved\ndata: {}\n\n";
    const { id } = await propose(agent, { ...large, customer, card: "4111-secret" });
    await finance.reject(id, { revision: 1 });
    const changes = [await stream.change(), await stream.change()];
    expect(changes).toMatchObject([
      { event: "action.pending", action: { id, args: { customer } } },
      { event: "action.rejected", action: { id, state: "rejected" } },
    ]);
    expect(JSON.stringify(changes)).not.toContain("4111-secret");
  });

  it("leaves out other agents and other tenants", async () => {
    const { at, agent, id } = await asked();
    const stream = await listen(at, agent);
    await propose(await at.program(["agent"], { name: "other" }));
    await propose(await at.program(["agent"], { tenant: "loja" }));
    await agent.cancel(id);
    expect(await stream.change()).toMatchObject({ event: "action.cancelled", action: { id } });
  });

  it("needs a credential", async () => {
    expect((await (await stage()).send("GET", "/v1/events")).status).toBe(401);
  });

  it("ends, and sends nothing more, once its key is revoked", async () => {
    const { at, agent, finance, id } = await asked();
    const stream = await listen(at, agent);
    await revokeKeys(at);
    await finance.approve(id, { revision: 1 });
    expect(await stream.next()).toBeUndefined();
  });

  it("ends once its person loses a role", async () => {
    const { at, agent, finance, id } = await asked();
    const stream = await listen(at, finance);
    await at.gate.admin().changePerson("ana@example.com", { roles: ["support"] });
    await agent.cancel(id);
    expect(await stream.next()).toBeUndefined();
  });

  it("speaks when it is idle, so that a proxy keeps it open", async () => {
    const { at, agent } = await asked({ server: { keepAliveMs: 10 } });
    expect(await (await listen(at, agent)).next()).toBe(": keep-alive");
  });

  it("ends when the server closes", async () => {
    const { at, agent } = await asked({ server: { graceMs: 600_000 } });
    const stream = await listen(at, agent);
    await at.stop();
    expect(await stream.next()).toBeUndefined();
  });

  it("lets go of the gate when its reader leaves", async () => {
    const { at, agent } = await asked();
    const waiter = nextWaiter(at.core);
    (await listen(at, agent)).leave();
    await expect((await waiter).left).resolves.toBeUndefined();
  });
});
