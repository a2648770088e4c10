import { expect, test } from "vitest";
import { issueLink } from "../../src/channels/link.ts";
import { admitFromSlack } from "../../src/gate/sign-in.ts";
import { ANA, BO, openSite } from "./site.ts";

const CY = "cy@acme.example";
const tokenOf = (link) => new URLSearchParams(new URL(link).hash.slice(1)).get("token");

async function withNewcomer() {
  const site = await openSite();
  const cy = await site.admin.addPerson({ email: CY, roles: ["finance"] });
  const ana = await site.as(ANA);
  const invite = (email) => ana(`people/${email}/link`, {});
  async function enter(link) {
    const { headers } = await site.request("sign-in", { token: tokenOf(link) });
    const cookie = headers.get("set-cookie")?.split(";")[0] ?? "";
    return async () => (await site.request("me", undefined, { cookie })).status;
  }
  return { site, cy, invite, enter };
}

test("an admin invites a newcomer once, and removing and adding them does not make them new", async () => {
  const { site, invite, enter } = await withNewcomer();
  const [first, spare] = [await invite(CY), await invite(CY)];
  expect(await (await enter(first.body.link))()).toBe(200);
  expect(await (await enter(spare.body.link))()).toBe(401);
  expect((await invite(CY)).body.code).toBe("own_sign_in");
  await site.admin.removePerson(CY);
  await site.admin.addPerson({ email: CY, roles: ["finance"] });
  expect((await invite(CY.toUpperCase())).body.code).toBe("own_sign_in");
  expect((await invite(ANA)).status).toBe(200);
  expect(await (await enter(await site.link(CY)))()).toBe(200);
});

test("a token or a click in Slack counts as having signed in", async () => {
  const { site, cy, invite } = await withNewcomer();
  expect((await invite(BO)).body.code).toBe("own_sign_in");
  await admitFromSlack(site.core, cy);
  expect((await invite(CY)).body.code).toBe("own_sign_in");
});

test("in a row from 0.1.0, a person's traces say that they have signed in", async () => {
  const { site, invite } = await withNewcomer();
  await site.core.database.all("UPDATE people SET body = json_remove(body, '$.signIn')");
  expect((await invite(BO)).body.code).toBe("own_sign_in");
  expect((await invite(CY)).status).toBe(200);
});

test("an admin who used the invitation is signed out when its person comes by mail", async () => {
  const { site, cy, invite, enter } = await withNewcomer();
  const impostor = await enter((await invite(CY)).body.link);
  const real = await enter(await issueLink(site.core, cy, "/", 60_000));
  expect([await impostor(), await real()]).toEqual([401, 200]);
});
