import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { definePolicy } from "../../src/index.ts";
import { consoleSettings } from "../../src/server/console/settings.ts";
import { BO, openSite } from "./site.ts";

const policy = definePolicy({
  version: 1,
  classes: { money: { approvers: "finance", escalate: { after: "1h", to: "managers" } } },
  budgets: {
    payroll: { amount: 9000, currency: "USD", per: "target", window: "24h", exceeded: "block" },
    payments: { calls: 9, per: "agent", window: "24h", exceeded: "block" },
  },
  tools: {
    pay: {
      class: "money",
      args: {
        to: "string",
        amount: { type: "money", currency: "USD", personal: true },
        pin: { type: "string", secret: true },
      },
      target: "to",
      budgets: ["payroll", "payments"],
    },
    refund: {
      class: "money",
      args: { customer: "string", amount: { type: "money", currency: "BRL" } },
      rules: [
        { name: "theirs", if: { tenant: { equals: "rival" } }, then: "block" },
        {
          name: "both",
          if: { tenant: { in: ["default", "rival"] }, amount: { above: 1000 } },
          then: "ask",
        },
        {
          name: "rest",
          if: { tenant: { notIn: ["rival"] }, amount: { above: 9000 } },
          then: "block",
        },
      ],
    },
  },
});
const salary = { to: "e_1", amount: 7123.45, pin: "7391" };

test("a budget's use gives no personal amount away", async () => {
  const site = await openSite({ policy });
  await site.bo.approve((await site.propose("pay", salary)).id, { revision: 1 });
  const { body } = await (await site.as(BO))("budgets");
  expect(JSON.stringify(body)).not.toContain("712345");
  expect(Object.fromEntries(body.map((use) => [use.name, use]))).toMatchObject({
    payroll: { hidden: true },
    payments: { counters: [{ used: 1 }] },
  });
});

test("the policy's table names no other tenant, and leaves out their rules", async () => {
  const { body } = await (await (await openSite({ policy })).as(BO))("policy");
  expect(JSON.stringify(body)).not.toContain("rival");
  const { rules } = body.tools.find(({ name }) => name === "refund");
  expect(rules.map(({ id }) => id)).toEqual(["both", "rest"]);
});

test("a preview cannot confirm a guess at a secret without a trace", async () => {
  const site = await openSite({ policy });
  const { id } = await site.propose("pay", salary);
  const bo = await site.as(BO);
  const guess = (pin) => bo(`actions/${id}/preview`, { revision: 1, args: { ...salary, pin } });
  expect((await guess("0000")).status).toBe(200);
  expect((await guess("7391")).body.code).toBe("edit_refused");
  expect((await bo(`actions/${id}/status`)).body.timeline).toMatchObject([
    { event: "action.pending" },
    { event: "command.refused", by: BO, code: "edit_refused" },
  ]);
});

test.each(["start", "callback"])(
  "a page that loads /oidc/%s locks nobody out, even with the provider down",
  async (path) => {
    const provider = createServer((_, response) => response.writeHead(503).end());
    await once(provider.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void provider.close().closeAllConnections());
    const settings = consoleSettings({
      ASKFIRST_OIDC_ISSUER: `http://127.0.0.1:${provider.address().port}`,
      ASKFIRST_OIDC_CLIENT_ID: "askfirst",
      ASKFIRST_OIDC_CLIENT_SECRET: "a secret",
      ASKFIRST_OIDC_ROLES: "{}",
    });
    const site = await openSite(settings);
    for (let count = 0; count < 10; count++) {
      const { headers } = await fetch(`${site.url}/oidc/${path}`, { redirect: "manual" });
      expect(headers.get("location")).toContain("#problem=");
    }
    expect((await site.request("sign-in", { token: await site.token(BO) })).status).toBe(204);
  },
);

test("after an escalation, an empty seat names the role that may now fill it too", async () => {
  const site = await openSite({ policy });
  const { id } = await site.refund("c_1", 400);
  const bo = await site.as(BO);
  const seats = async () => (await bo(`actions/${id}/status`)).body.seats;
  expect(await seats()).toEqual([{ roles: ["finance"], nobody: false }]);
  site.advance(3_600_000);
  await site.core.sweep("default");
  await expect
    .poll(seats, { timeout: 30_000 })
    .toEqual([{ roles: ["finance", "managers"], nobody: false }]);
});

test("a rule's condition is given in Portuguese", async () => {
  const site = await openSite({ policy });
  const { id } = await site.refund("c_1", 1500);
  await site.bo.setPreferences({ locale: "pt-BR" });
  const { basis } = (await (await site.as(BO))(`actions/${id}`)).body.action;
  expect(basis.message).toContain("o valor é maior que R$\u00a01.000,00");
});
