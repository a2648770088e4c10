import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";
import { expect, onTestFinished, test } from "vitest";
import { words } from "../../console/src/words/index.ts";
import { consoleSettings } from "../../src/server/console/settings.ts";
import { builtFiles, inChromium, newPage, screens } from "./browser.ts";
import { ANA, BO, openSite } from "./site.ts";

const variables = (issuer) => ({
  ASKFIRST_OIDC_ISSUER: issuer,
  ASKFIRST_OIDC_CLIENT_ID: "askfirst",
  ASKFIRST_OIDC_CLIENT_SECRET: "a secret",
  ASKFIRST_OIDC_ROLES: '{"CN=Finance, O=Acme": ["finance"], "Audit": "auditor"}',
});
const FINANCE = ["CN=Finance, O=Acme"];

/** A real provider on loopback, at which `account` is whoever signs in. */
async function withProvider(account) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const site = await openSite({ files: builtFiles(), ...consoleSettings(variables(issuer)) });
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: "askfirst",
        client_secret: "a secret",
        redirect_uris: [`${site.url}/oidc/callback`],
      },
    ],
    claims: { email: ["email", "email_verified"], groups: ["groups"] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email_verified: true, ...account }),
    }),
  });
  const handle = provider.callback();
  server.on("request", async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return handle(request, response);
    const grant = new provider.Grant({ accountId: "someone", clientId: "askfirst" });
    grant.addOIDCScope("openid email groups");
    const result = { login: { accountId: "someone" }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  });
  const rolesOf = async (email) =>
    (await site.admin.people()).find((each) => each.email === email)?.roles;
  return { site, rolesOf };
}

inChromium(() => {
  test.each(screens.slice(0, 2))(
    "groups give roles, and the person lands on their action ($locale)",
    async (screen) => {
      const { site, rolesOf } = await withProvider({
        email: "Cy@acme.example",
        groups: [...FINANCE, "admin"],
      });
      const asked = await site.refund("c_1", 400);
      const { page, press } = await newPage(screen);
      await page.goto(asked.url);
      await page.getByText(words[screen.locale].access.withProvider).click();
      await press(words[screen.locale].deciding.approve);
      expect((await site.agent.get(asked.id, { wait: 30 })).votes).toMatchObject([
        { by: "cy@acme.example" },
      ]);
      expect(await rolesOf("cy@acme.example")).toEqual(["finance"]);
    },
  );

  test("leaving a group takes its role, keeps one given by hand, and `next` never leaves the console", async () => {
    const { site, rolesOf } = await withProvider({ email: ANA, groups: ["Audit"] });
    const { page, sees } = await newPage();
    await page.goto(`${site.url}/oidc/start?next=//127.0.0.1:1`);
    await sees("All clear");
    expect(page.url()).toBe(`${site.url}/`);
    expect(await rolesOf(ANA)).toEqual(["admin", "auditor"]);
  });

  test.each([
    ["is in no group", { email: BO, groups: [] }, "forbidden", []],
    ["was removed", { email: ANA, groups: FINANCE }, "forbidden", undefined],
    [
      "has an unverified address",
      { email: BO, groups: ["Audit"], email_verified: false },
      "not_eligible",
      ["finance"],
    ],
  ])("someone who %s is refused", async (_, account, refusal, roles) => {
    const { site, rolesOf } = await withProvider(account);
    await site.admin.removePerson(ANA);
    const { page, sees } = await newPage();
    await page.goto(`${site.url}/oidc/start`);
    await sees(words.en.access.refusals[refusal]);
    expect(await rolesOf(account.email)).toEqual(roles);
  });

  test("an address that only folds to someone's is not theirs", async () => {
    const { site } = await withProvider({ email: "root@stra\u00dfe.example", groups: [] });
    await site.admin.addPerson({ email: "root@strasse.example", roles: ["admin"] });
    const { page } = await newPage();
    const callback = page.waitForResponse(/oidc\/callback/);
    await page.goto(`${site.url}/oidc/start`);
    expect((await callback).headers().location).toContain("#problem=not_eligible");
  });

  test("a sign-in that another browser began is refused", async () => {
    const { site, rolesOf } = await withProvider({ email: "cy@acme.example", groups: FINANCE });
    const begun = await fetch(`${site.url}/oidc/start`, { redirect: "manual" });
    const { page, sees } = await newPage();
    await page.request.get(`${site.url}/oidc/start`, { maxRedirects: 0 });
    await page.goto(begun.headers.get("location"));
    await sees(words.en.access.refusals.provider);
    expect(await rolesOf("cy@acme.example")).toBeUndefined();
  });
});

test.each([
  ["ASKFIRST_OIDC_ISSUER", "http://id.acme.example"],
  ["ASKFIRST_OIDC_CLIENT_SECRET", ""],
  ["ASKFIRST_OIDC_ROLES", "Finance=finance"],
])("%s=%j stops the start, by name", (name, value) => {
  expect(() => consoleSettings({ ...variables("https://id.acme.example"), [name]: value })).toThrow(
    name,
  );
});
