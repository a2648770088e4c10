import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { openGate } from "../../src/gate/open.ts";
import { operator } from "../../src/people/actor.ts";
import { consoleExtension } from "../../src/server/console/extension.ts";
import { signInLink } from "../../src/server/console/link.ts";
import { startServer } from "../../src/server/start.ts";

export const policy = fileURLToPath(new URL("policy.yaml", import.meta.url));
export const ANA = "ana@acme.example";
export const BO = "bo@acme.example";

/** A real gate behind the console, on loopback. Ana approves and administers; Bo only approves. */
export async function openSite({ files, oidc, behindProxy, ...options } = {}) {
  let ahead = 0;
  const gate = await openGate({
    policy,
    data: ":memory:",
    now: () => Date.now() + ahead,
    ...options,
  });
  const core = coreOf(gate);
  const extensions = [consoleExtension(core, { files, oidc, behindProxy })];
  const server = await startServer(core, {
    extensions,
    log: pino({ level: "error" }),
    graceMs: 100,
  });
  const close = () => server.close().then(() => core.closed || gate.close());
  onTestFinished(close);
  const admin = gate.admin();
  await admin.addPerson({ email: ANA, roles: ["finance", "admin"] });
  await admin.addPerson({ email: BO, roles: ["finance"] });
  const agent = gate.agent("bot");
  const propose = (tool, args, rest) => agent.propose({ tool, args, ...rest }, randomUUID());
  const token = (email, tenant = "default") =>
    core.issue(operator(tenant, "cli"), email, "link", 3_600_000);

  async function request(path, body, headers) {
    const method = body ? "POST" : "GET";
    const sent = {
      method,
      body: body && JSON.stringify(body),
      headers: { "x-askfirst-console": "1", ...headers },
    };
    const response = await fetch(`${server.url}/console/${path}`, sent);
    const text = await response.text();
    return { status: response.status, headers: response.headers, body: text && JSON.parse(text) };
  }

  return {
    ...{ gate, core, admin, agent, propose, token, request, close },
    url: server.url,
    bo: gate.reviewer(await gate.token(BO)),
    refund: (customer, amount, rest) => propose("refund", { customer, amount }, rest),
    link: async (email, next) => signInLink(server.url, await token(email), next),
    advance(ms) {
      ahead += ms;
    },
    async finish({ id }, outcome = "succeeded") {
      await agent.claim(id, { attempt: id });
      return agent.report(id, { attempt: id, outcome });
    },
    /** Requests as that person's page would make them. */
    async as(email, tenant) {
      const { headers } = await request("sign-in", { token: await token(email, tenant) });
      const cookie = headers.get("set-cookie").split(";")[0];
      const send = (path, body, more) => request(path, body, { cookie, ...more });
      return Object.assign(send, { cookie });
    },
  };
}
