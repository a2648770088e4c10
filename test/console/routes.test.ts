import { expect, test } from "vitest";
import { definePolicy } from "../../src/index.ts";
import { operator } from "../../src/people/actor.ts";
import { onEachStore } from "../support/stores.ts";
import { ANA, BO, openSite } from "./site.ts";

onEachStore((newStore) => {
  test("a link survives a restart, and of several presses at once only one signs in", async () => {
    const store = await newStore();
    const before = await openSite(store);
    const token = await before.token(BO);
    await before.close();
    const { request } = await openSite(store);
    const presses = await Promise.all([1, 2, 3, 4].map(() => request("sign-in", { token })));
    expect(presses.map(({ status }) => status).sort()).toEqual([204, 401, 401, 401]);
  });

  test("lists page without gaps, and keep to the person's roles and tenant", async () => {
    const site = await openSite(await newStore());
    const asked = await Promise.all(
      Array.from({ length: 120 }, (_, at) => site.refund(`c_${at}`, 400)),
    );
    const purge = await site.propose("purge", { table: "carts" });
    await site.gate
      .admin({ tenant: "other" })
      .addPerson({ email: ANA, roles: ["finance", "admin"] });
    const [ana, bo, stranger] = [
      await site.as(ANA),
      await site.as(BO),
      await site.as(ANA, "other"),
    ];
    const all = async (send, path) => {
      const ids = [];
      for (let cursor = ""; cursor !== null; ) {
        const { body } = await send(`${path}${cursor && `&cursor=${cursor}`}`);
        ids.push(...body.items.map(({ id }) => id));
        cursor = body.next;
      }
      return ids;
    };
    const ids = asked.map(({ id }) => id);
    expect(await all(bo, "inbox?scope=all")).toEqual(ids);
    expect(await all(bo, "history?q=")).toEqual(ids.toReversed());
    expect(await all(ana, "inbox?scope=all")).toEqual([...ids, purge.id]);
    expect(await all(stranger, "history?q=")).toEqual([]);
    expect((await ana("overview")).body).toMatchObject({
      waiting: 120,
      emptyRoles: [{ role: "data-owner", waiting: 1 }],
    });
    expect((await ana(`audit?q=${purge.id}`)).body.items).toMatchObject([
      { event: "action.pending", by: "bot" },
    ]);
    expect((await stranger(`audit?q=${purge.id}`)).body.items).toEqual([]);
    expect((await bo(`actions/${ids[0]}/status`)).body.timeline).toHaveLength(1);
    for (const path of [`actions/${purge.id}`, `actions/${purge.id}/status`]) {
      expect([(await bo(path)).status, (await stranger(path)).status]).toEqual([404, 404]);
    }
    for (const path of ["audit", "audit/1", "audit/head", "audit/verify", "v1/people", "v1/keys"]) {
      expect((await bo(path)).status).toBe(403);
    }
    expect((await ana("audit/first")).status).toBe(404);
    expect((await bo(`people/${BO}/link`, {})).status).toBe(403);
  });
});

test("the cookie is hidden from scripts and other sites, and over HTTPS is bound to the host", async () => {
  const { request, token } = await openSite({ publicUrl: "https://gate.acme.example" });
  const { headers } = await request("sign-in", { token: await token(BO) });
  expect(headers.get("set-cookie")).toMatch(
    /^__Host-.*Path=\/; HttpOnly; Secure; SameSite=Strict$/,
  );
});

test("only the console's own page can use a session, and nothing can frame it", async () => {
  const site = await openSite();
  const bo = await site.as(BO);
  const { id } = await site.refund("c_1", 400);
  for (const forged of [
    { "x-askfirst-console": "" },
    { "sec-fetch-site": "same-site" },
    { "sec-fetch-site": "cross-site" },
  ]) {
    expect((await bo(`v1/actions/${id}/approve`, { revision: 1 }, forged)).status).toBe(403);
  }
  expect((await site.agent.get(id)).state).toBe("pending");
  const policy = (await bo("me")).headers.get("content-security-policy");
  expect(policy).toMatch(/default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
});

test("a session is no bearer token, and a token or link is no session", async () => {
  const site = await openSite();
  const { cookie } = await site.as(BO);
  const [name, secret] = cookie.split("=");
  const headers = { cookie, authorization: `Bearer ${secret}` };
  expect((await fetch(`${site.url}/v1/whoami`, { headers })).status).toBe(401);
  for (const other of [await site.gate.token(BO), await site.token(BO)]) {
    expect((await site.request("me", undefined, { cookie: `${name}=${other}` })).status).toBe(401);
  }
  expect((await site.request("sign-in", { token: secret })).status).toBe(401);
});

test("losing a role, signing out and time each take effect on the next request", async () => {
  const site = await openSite();
  const [first, second] = [await site.as(BO), await site.as(BO)];
  const late = await site.token(BO);
  const { id } = await site.refund("c_1", 400);
  await site.admin.changePerson(BO, { roles: [] });
  expect((await first(`v1/actions/${id}/approve`, { revision: 1 })).status).toBe(403);
  await first("sign-out", {});
  expect([(await first("me")).status, (await second("me")).status]).toEqual([401, 200]);
  site.advance(7 * 86_400_000);
  expect((await second("me")).status).toBe(401);
  expect((await site.request("sign-in", { token: late })).status).toBe(401);
});

test.each([
  [false, 429],
  [true, 401],
])(
  "ten failures limit an address for a minute, and lock nobody out (behind a proxy: %s)",
  async (behindProxy, neighbour) => {
    const site = await openSite({ behindProxy });
    const signIn = async (token, from) =>
      (await site.request("sign-in", { token }, { "x-forwarded-for": from })).status;
    for (let count = 0; count < 10; count++)
      expect(await signIn("guess", `${count}, one`)).toBe(401);
    expect(await signIn("guess", "one")).toBe(429);
    expect(await signIn("guess", "another")).toBe(neighbour);
    expect(await signIn(await site.token(BO), "one")).toBe(204);
    expect(await signIn("x".repeat(20_000), "one")).toBe(413);
    site.advance(60_000);
    expect(await signIn("guess", "one")).toBe(401);
  },
);

test("no route lets a session vote on a flagged action without accepting it", async () => {
  const site = await openSite();
  const bo = await site.as(BO);
  const { id } = await site.refund("c_1", 400, { confidence: 0.1 });
  const pair = await site.refund("c_2", 6000);
  const draft = await site.propose("file_report", { text: "x" }, { confidence: 0.1 });
  const args = { customer: "c_1", amount: 399 };
  for (const [path, body, status] of [
    [`v1/actions/${id}/approve`, {}, 400],
    [`v1/actions/${id}/approve`, { accept: "40" }, 400],
    [`v1/actions/${id}/edit`, { args, accept: "400" }, 400],
    [`v1/actions/${pair.id}/approve`, {}, 400],
    [`v1/actions/${draft.id}/mark-done`, {}, 400],
    [`v1/actions/${id}/edit`, { args }, 400],
    [`v1/actions/${id}/claim`, {}, 404],
  ]) {
    expect([path, (await bo(path, { revision: 1, ...body })).status]).toEqual([path, status]);
  }
  expect((await site.agent.list()).items).toMatchObject(
    Array(3).fill({ state: "pending", revision: 1, votes: [] }),
  );
  await bo(`v1/actions/${id}/edit`, { revision: 1, args, accept: "399" });
  await bo(`v1/actions/${draft.id}/mark-done`, { revision: 1, accept: "file_report" });
  expect((await site.agent.list()).items.map(({ state }) => state)).toEqual([
    "handled",
    "pending",
    "approved",
  ]);
  expect(
    (await bo(`v1/actions/${pair.id}/approve`, { revision: 2, accept: "6000" })).body.code,
  ).toBe("stale_revision");
});

test("the page offers the vote that confirms seats which a change of roles has filled", async () => {
  const rules = ["legal", "finance"].map((approvers, above) => ({
    if: { amount: { above } },
    then: "ask",
    approvers,
  }));
  const args = { customer: "string", amount: { type: "money", currency: "USD" } };
  const tools = { refund: { class: "money", args, rules } };
  const classes = { money: { approvers: "finance" } };
  const site = await openSite({ policy: definePolicy({ version: 1, classes, tools }) });
  const [ana, bo] = [await site.as(ANA), await site.as(BO)];
  const { id } = await site.refund("c_1", 400);
  const approve = (as) => as(`v1/actions/${id}/approve`, { revision: 1, accept: "400" });
  const obstacle = async (as) => (await as(`actions/${id}/status`)).body.row.obstacle;
  const giveBo = (role) => site.admin.changePerson(BO, { roles: [role] });
  await approve(ana);
  expect([await obstacle(ana), await obstacle(bo)]).toEqual(["voted", "seat_taken"]);
  await giveBo("legal");
  await approve(bo);
  await giveBo("finance");
  await expect(site.finish({ id })).rejects.toMatchObject({ code: "wrong_state" });
  await giveBo("legal");
  expect(await obstacle(bo)).toBeUndefined();
  expect((await approve(bo)).body.state).toBe("approved");
});

test("personal values appear only on the action's page, which is audited once", async () => {
  const site = await openSite();
  const ana = await site.as(ANA);
  const { id } = await site.propose(
    "pay_salary",
    { employee: "Evangeline", amount: 7123.45, pin: "pin-7391" },
    { confidence: 0.1 },
  );
  for (const path of ["inbox", "history", "audit", "budgets", `actions/${id}/status`]) {
    expect(JSON.stringify((await ana(path)).body)).not.toMatch(
      /evangeline|7,?123\.45|712345\b|pin-7391/i,
    );
  }
  for (const path of ["inbox?q=pin-7", "history?q=evangeline", "audit?q=evangeline"]) {
    expect((await ana(path)).body.items).toEqual([]);
  }
  expect((await ana(`actions/${id}`)).body.action.args).toEqual({
    employee: "Evangeline",
    amount: 7123.45,
    pin: "[hidden]",
  });
  expect((await ana("audit?q=action.revealed")).body.items).toHaveLength(1);
});

test("a drill's timeline is that of any ask", async () => {
  const site = await openSite();
  const by = operator("default", "cli");
  await site.core.api(by).switchDrills({ on: true });
  const proposal = { tool: "refund", args: { customer: "c_1", amount: 400 } };
  const { id } = await site.core.api(by).plantDrill({
    proposal,
    agent: "bot",
    lesson: "Nobody asked.",
  });
  const { body } = await (await site.as(BO))(`actions/${id}/status`);
  expect(body.timeline).toMatchObject([{ event: "action.pending", by: "bot" }]);
  expect(JSON.stringify(body)).not.toMatch(/drill|operator/);
});
