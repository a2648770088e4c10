import { once } from "node:events";
import { connect } from "node:net";
import { getCookie } from "hono/cookie";
import { expect, it } from "vitest";
import { operator } from "../../src/people/actor.ts";
import { identifyByBearer } from "../../src/server/request.ts";
import { large, propose, signal, stage } from "./stage.ts";

it("binds to loopback, also when the host is empty, and links to itself", async () => {
  const at = await stage({ server: { host: "" } });
  expect(at.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  const action = await propose(await at.program(["agent"]));
  expect(action.url).toBe(`${at.url}/actions/${action.id}`);
});

it("lets another step say who is calling", async () => {
  const identify = (c, core) => {
    const session = getCookie(c, "session");
    return session ? core.authenticate(session, "console") : identifyByBearer(c, core);
  };
  const at = await stage({ server: { identify } });
  await at.person();
  const session = await at.core.issue(operator("default", "cli"), "ana@example.com", "session");
  const { id } = await propose(await at.program(["agent"]));
  const approve = (how) =>
    at.send("POST", `/v1/actions/${id}/approve`, { ...how, body: { revision: 1 } });
  expect((await approve({ key: session })).status).toBe(401);
  expect((await approve({ headers: { cookie: `session=${session}` } })).body.votes).toMatchObject([
    { by: "ana@example.com", channel: "console" },
  ]);
});

it("mounts more routes before and behind the credential", async () => {
  const extension = {
    outer: (app) => app.post("/callback", (c) => c.text("heard")),
    inner: (app) => app.get("/v1/name", (c) => c.text(c.var.actor.name)),
  };
  const at = await stage({ server: { extensions: [extension] } });
  const agent = await at.program(["agent"]);
  expect((await at.send("POST", "/callback")).body).toBe("heard");
  expect((await at.send("GET", "/v1/name")).status).toBe(401);
  expect((await at.send("GET", "/v1/name", agent)).body).toBe("bot");
});

it("keeps an unexpected error's message out of the reply and the log", async () => {
  const outer = (app) =>
    app.get("/broken", () => {
      throw new RangeError("the password is hunter2");
    });
  const at = await stage({ server: { extensions: [{ outer }] } });
  const reply = await at.send("GET", "/broken");
  expect(reply).toMatchObject({ status: 500, body: { code: "internal" } });
  expect(JSON.stringify([reply.body, at.logged])).not.toContain("hunter2");
  expect(JSON.parse(at.logged[0]).error).toMatchObject({ name: "RangeError" });
  expect(at.logged[0]).toContain("app.test.ts");
});

it("logs a request's route and outcome, and no key, argument or address", async () => {
  const at = await stage();
  const client = await at.program(["agent", "admin"]);
  await propose(client, { ...large, card: "4111-secret" });
  await client.removePerson("ana@example.com").catch(() => {});
  expect(at.logged.map((line) => JSON.parse(line))).toMatchObject([
    { method: "POST", route: "/v1/actions", status: 200, tenant: "default" },
    { method: "DELETE", route: "/v1/people/:email", status: 404, code: "not_found" },
  ]);
  expect(at.logged.join()).not.toMatch(new RegExp(`${client.key}|4111-secret|c_2|example.com`));
});

it("on closing finishes a request in hand, and does not wait for an unused connection", async () => {
  const [started, finish] = [signal(), signal()];
  const outer = (app) =>
    app.get("/slow", async (c) => {
      started.resolve();
      return c.text(await finish);
    });
  const at = await stage({ server: { extensions: [{ outer }], graceMs: 600_000 } });
  const unused = connect(Number(new URL(at.url).port), "127.0.0.1").resume();
  await once(unused, "connect");
  const reply = at.send("GET", "/slow");
  await started;
  const closed = at.stop();
  await once(unused, "close");
  finish.resolve("done");
  expect((await reply).body).toBe("done");
  await closed;
});
