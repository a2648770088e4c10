import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import Provider from "oidc-provider";
import { expect, onTestFinished, test } from "vitest";
import { authorize } from "../../src/adapters/mcp/authorize.ts";
import { mcpGateway } from "../../src/adapters/mcp/index.ts";
import { SignIn } from "../../src/adapters/mcp/sign-in.ts";
import { definePolicy } from "../../src/index.ts";
import { about, attach, call, desk, emptyFolder, inMemory, namesOf, textOf } from "./setup.ts";
import { shop } from "./shop.ts";

async function listening() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, origin: `http://127.0.0.1:${Object(server.address()).port}` };
}

/** A shop that takes only the tokens of a real authorization server, which rotates them. */
async function guardedShop() {
  const [issuer, host] = [await listening(), await listening()];
  const url = `${host.origin}/mcp`;
  const provider = new Provider(issuer.origin, {
    scopes: ["shop", "offline_access"],
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      resourceIndicators: { getResourceServerInfo: () => ({ scope: "shop" }) },
    },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
  });
  const self = { url, served: shop(), issued: [], grants: [], isDown: false, expired: new Set() };
  provider.on("grant.success", ({ body }) => self.issued.push(body));
  const handle = provider.callback();
  issuer.server.on("request", async (request, response) => {
    if (self.isDown) return response.writeHead(503).end();
    if (!request.url.startsWith("/interaction/")) return handle(request, response);
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId: "ana", clientId: params.client_id });
    grant.addOIDCScope("shop offline_access");
    grant.addResourceScope(url, "shop");
    self.grants.push(grant);
    const result = { login: { accountId: "ana" }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  });
  host.server.on("request", async (request, response) => {
    if (request.url === "/about") {
      const about = { resource: url, authorization_servers: [issuer.origin] };
      return response.end(JSON.stringify({ ...about, scopes_supported: ["shop"] }));
    }
    const token = request.headers.authorization?.replace("Bearer ", "");
    if (
      !token ||
      self.expired.has(token) ||
      (await provider.AccessToken.find(token))?.aud !== url
    ) {
      const challenge = `Bearer resource_metadata="${host.origin}/about"`;
      return response.writeHead(401, { "www-authenticate": challenge }).end();
    }
    if (request.method !== "POST") return response.writeHead(405).end();
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await self.served.server().connect(transport);
    await transport.handleRequest(request, response);
  });
  const expire = () => self.expired.add(self.issued.at(-1).access_token);
  return Object.assign(self, { expire });
}

/** Follows redirects with their cookies, as a browser does. */
async function browse(page) {
  const cookies = new Map();
  for (let at = page; at; ) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response = await fetch(at, { redirect: "manual", headers });
    for (const line of response.headers.getSetCookie()) {
      cookies.set(line.split("=")[0], line.split(";")[0]);
    }
    at = response.headers.has("location") && new URL(response.headers.get("location"), at);
  }
}

async function signIn(url, data, show = browse) {
  const session = await authorize(new URL(url), { show, signal: AbortSignal.timeout(60_000) });
  new SignIn(new URL(url), data).keep(session);
}

const read = { class: "read" };
const policy = () =>
  definePolicy({ version: 1, tools: { look_up: read, eu__look_up: read, us__look_up: read } });

test("a server that needs a sign-in takes only its own tools away, and names the command", async () => {
  const [{ url }, data, { start, notices }] = [
    await guardedShop(),
    emptyFolder(),
    await desk(policy()),
  ];
  const client = await attach(
    start({ servers: { eu: inMemory(shop()), us: { url } }, data }, mcpGateway),
  );
  const command = `askfirst mcp-login ${url} --data ${data}`;
  expect(await namesOf(client)).toEqual(["eu__look_up"]);
  const refused = textOf(await call(client, "us__look_up", { q: "a" }));
  for (const told of [notices.join(), client.getInstructions(), refused]) {
    expect(told).toContain(command);
  }
  await expect(attach(start({ upstream: { url }, data }))).rejects.toThrow(command);
  await signIn(url, data);
  expect(about(await call(client, "us__look_up", { q: "a" })).state).toBe("succeeded");
});

test("tokens stay private, are refreshed once for all proxies, and outlast an outage", async () => {
  const [remote, data] = [await guardedShop(), join(emptyFolder(), "data")];
  const { start, actions, notices } = await desk(policy());
  await signIn(remote.url, data);
  const proxied = () => attach(start({ upstream: { url: remote.url }, data }));
  const [one, two] = [await proxied(), await proxied()];
  const look = (client) => call(client, "look_up", { q: "a" });
  await Promise.all([one, two].map(look));

  remote.expire();
  const replies = await Promise.all([one, two].map(look));
  expect(replies.map((reply) => about(reply).state)).toEqual(["succeeded", "succeeded"]);
  expect([remote.issued.length, remote.served.calls.length]).toEqual([2, 4]);

  remote.expire();
  remote.isDown = true;
  expect(textOf(await look(one))).toContain("cannot be had now");
  remote.isDown = false;
  remote.served.during = () => Promise.reject(new Error(remote.issued.at(-1).access_token));
  const echoed = await look(one).catch((error) => error.message);
  expect([remote.issued.length, remote.served.calls.length]).toEqual([3, 5]);

  expect(readFileSync(join(data, ".gitignore"), "utf8")).toBe("*\n");
  const folder = join(data, "mcp", "sign-ins");
  const [file] = readdirSync(folder).map((name) => join(folder, name));
  expect([folder, file].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  expect(readFileSync(file, "utf8")).toContain(remote.issued[2].refresh_token);
  const told = JSON.stringify([await actions(), notices, echoed]);
  for (const { access_token } of remote.issued) expect(told).not.toContain(access_token);
  await expect(one.readResource({ uri: `file://${file}` })).rejects.toMatchObject({
    data: { askfirst: { reason: { code: "protected_path" } } },
  });

  remote.expire();
  await remote.grants[0].destroy();
  expect(textOf(await look(two))).toContain("askfirst mcp-login");
});

test("a sign-in ignores an answer that is not its own, and reports a refusal", async () => {
  const { url } = await guardedShop();
  const statuses = [];
  async function refuse({ searchParams }) {
    const back = searchParams.get("redirect_uri");
    statuses.push((await fetch(`${back}?code=x&state=other`)).status);
    await fetch(`${back}?error=access_denied&state=${searchParams.get("state")}`);
  }
  await expect(signIn(url, emptyFolder(), refuse)).rejects.toThrow("access_denied");
  expect(statuses).toEqual([400]);
});
