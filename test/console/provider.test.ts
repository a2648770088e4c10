import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { expect, onTestFinished, test } from "vitest";
import { issueLink } from "../../src/channels/link.ts";
import { admitFromSlack, declareProvider } from "../../src/gate/sign-in.ts";
import { consoleSettings } from "../../src/server/console/settings.ts";
import { refusal } from "../support/desk.ts";
import { ANA, BO, openSite } from "./site.ts";

const [ID, SECRET] = ["12-ab_c.apps.example", "GOCSPX-a_b"];
const HOUR = 3_600_000;
const keys = await generateKeyPair("RS256");

/** Like Google, it has no scope `groups` and does not decode a Basic header. */
async function withProvider({ method = "basic" } = {}) {
  let claims = {};
  const server = createServer(async (request, response) => {
    const send = (body, status = 200) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (request.url === "/keys") return send({ keys: [await exportJWK(keys.publicKey)] });
    if (request.url !== "/token") {
      const [authorization_endpoint, token_endpoint] = [`${issuer}/auth`, `${issuer}/token`];
      const rest = { jwks_uri: `${issuer}/keys`, scopes_supported: ["openid", "email"] };
      return send({ issuer, authorization_endpoint, token_endpoint, ...rest });
    }
    const body = new URLSearchParams(await text(request));
    const isClient =
      method === "basic"
        ? request.headers.authorization === `Basic ${btoa(`${ID}:${SECRET}`)}`
        : body.get("client_secret") === SECRET;
    if (!isClient) return send({ error: "invalid_client" }, 401);
    const token = new SignJWT({ iss: issuer, aud: ID, sub: "1", email_verified: true, ...claims });
    token.setProtectedHeader({ alg: "RS256" }).setIssuedAt().setExpirationTime("5m");
    send({ token_type: "Bearer", access_token: "a", id_token: await token.sign(keys.privateKey) });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const settings = consoleSettings({
    ASKFIRST_OIDC_ISSUER: issuer,
    ASKFIRST_OIDC_CLIENT_ID: ID,
    ASKFIRST_OIDC_CLIENT_SECRET: SECRET,
    ASKFIRST_OIDC_ROLES: '{"Finance": "finance", "Platform": "admin"}',
  });
  const site = await openSite(settings);

  /** One browser's cookies for the sign-ins that it has begun. */
  const jar = new Map();
  async function browse(path) {
    const cookie = [...jar].map((pair) => pair.join("=")).join("; ");
    const response = await fetch(site.url + path, { redirect: "manual", headers: { cookie } });
    for (const [name, value] of response.headers.getSetCookie().map((set) => set.split(/[=;]/))) {
      if (value === "") jar.delete(name);
      else if (name.includes("oidc")) jar.set(name, value);
    }
    return response;
  }
  const begin = () => browse("/oidc/start");

  async function signIn(email, more, tab) {
    const begun = tab ?? (await begin());
    const asked = new URL(begun.headers.get("location")).searchParams;
    expect(asked.get("scope")).toBe("openid email");
    claims = { email, nonce: asked.get("nonce"), ...more };
    const { headers } = await browse(`/oidc/callback?code=c&state=${asked.get("state")}`);
    const cookie = headers.getSetCookie().at(-1).split(";")[0];
    const status = async () => (await site.request("me", undefined, { cookie })).status;
    return { problem: headers.get("location").split("#problem=")[1], cookie, status };
  }
  const person = async (email) =>
    (await site.core.records.people("default")).find((each) => each.email === email);
  return { site, settings, begin, jar, signIn, person };
}

test.each(["basic", "post"])("a provider that takes only %s lets people in", async (method) => {
  const { signIn } = await withProvider({ method });
  expect(await (await signIn(BO, { groups: ["Finance"] })).status()).toBe(200);
});

test("sign-ins begun in two tabs both work, and a browser holds only the latest five", async () => {
  const { begin, jar, signIn } = await withProvider();
  const tabs = [];
  for (let n = 0; n < 7; n++) tabs.push(await begin());
  expect(jar.size).toBe(5);
  for (const tab of tabs.slice(-2)) {
    expect(await (await signIn(BO, { groups: ["Finance"] }, tab)).status()).toBe(200);
  }
  expect((await signIn(BO, { groups: ["Finance"] }, tabs[0])).problem).toBe("unauthorized");
});

test.each([{ _claim_names: { groups: "src1" } }, { hasgroups: true }])(
  "groups that are left out (%j) take no role, and the cause is named",
  async (overage) => {
    const { signIn, person } = await withProvider();
    expect((await signIn(BO, overage)).problem).toBe("too_many_groups");
    expect((await person(BO)).roles).toEqual(["finance"]);
  },
);

test("the only admin keeps the role until there is another", async () => {
  const { signIn, person } = await withProvider();
  await signIn(ANA, { groups: ["Finance"] });
  expect((await person(ANA)).roles).toContain("admin");
  await signIn(BO, { groups: ["Platform"] });
  await signIn(ANA, { groups: ["Finance"] });
  expect((await person(ANA)).roles).toEqual(["finance"]);
});

test("no mailed link or invitation signs in, and the owner's link does", async () => {
  const { site, signIn, person } = await withProvider();
  const earlier = await issueLink(site.core, await person(BO), "/", HOUR);
  const token = /token=(\w+)/.exec(earlier)[1];
  expect((await site.request("sign-in", { token })).status).toBe(401);
  expect(await issueLink(site.core, await person(BO), "/", HOUR)).toBeUndefined();
  await site.admin.addPerson({ email: "cy@acme.example", roles: ["finance"] });
  const { cookie } = await signIn(ANA, { groups: ["Platform"] });
  expect((await site.request("people/cy@acme.example/link", {}, { cookie })).status).toBe(403);
  expect((await (await site.as(BO))("me")).status).toBe(200);
});

test("sessions, tokens and Slack wait for the provider's word after 12 hours", async () => {
  const { site, signIn, person } = await withProvider();
  const session = await signIn(BO, { groups: ["Finance"] });
  const ways = async () => [
    await session.status(),
    await refusal(site.bo.whoami()),
    await admitFromSlack(site.core, await person(BO)),
  ];
  site.advance(11.9 * HOUR);
  expect(await ways()).toEqual([200, "not refused", true]);
  site.advance(0.2 * HOUR);
  expect(await ways()).toEqual([401, "unauthorized", false]);
  await signIn(BO, { groups: ["Finance"] });
  expect(await ways()).toEqual([401, "not refused", true]);
});

test("someone who has lost their groups loses every session and token", async () => {
  const { site, signIn } = await withProvider();
  const session = await signIn(BO, { groups: ["Finance"] });
  expect((await signIn(BO, { groups: [] })).problem).toBe("forbidden");
  expect([await session.status(), await refusal(site.bo.whoami())]).toEqual([401, "unauthorized"]);
});

test("a start without the provider says so, and tokens stand alone again", async () => {
  const { site, settings } = await withProvider();
  await declareProvider(site.core, settings.oidc);
  site.advance(13 * HOUR);
  expect(await declareProvider(site.core)).toBe(true);
  expect(await refusal(site.bo.whoami())).toBe("not refused");
});

test("under administration a group's role waits for one more approver, and its loss does not", async () => {
  const { site, signIn, person } = await withProvider();
  const { document } = await site.admin.getPolicy();
  await site.admin.putPolicy({
    document: { ...document, administration: { approvers: "finance" } },
  });
  const [cy, groups] = ["cy@acme.example", ["Finance"]];
  expect((await signIn(cy, { groups })).problem).toBe("roles_pending");
  expect((await signIn(cy, { groups })).problem).toBe("roles_pending");
  const { items } = await site.admin.list();
  expect(items).toMatchObject([{ change: "person", quorum: 2 }]);
  for (const email of [ANA, BO]) {
    await site.gate.reviewer(await site.gate.token(email)).approve(items[0].id, { revision: 1 });
  }
  expect((await signIn(cy, { groups })).problem).toBeUndefined();
  await signIn(cy, { groups: [] });
  expect((await person(cy)).roles).toEqual([]);
});
