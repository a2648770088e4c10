import { expect, test } from "vitest";
import { deskPolicy } from "../support/desk.ts";
import { ANA, openSite } from "./site.ts";

async function openShop(locale) {
  const site = await openSite({ policy: deskPolicy() });
  const tenant = "loja";
  await site.gate.admin({ tenant }).addPerson({ email: ANA, roles: ["finance", "admin"], locale });
  const ana = await site.as(ANA, tenant);
  const refund = (amount) =>
    site.gate
      .agent("bot", { tenant })
      .propose({ tool: "refund", args: { customer: "c_1", amount } }, "key");
  return { site, ana, refund, refused: async (path, body) => (await ana(path, body)).body.detail };
}

test.each([
  [undefined, "A edição não altera nada.", /ultrapassaria o teto/, /Digite o valor/],
  ["en", "The edit changes nothing.", /\bcap\b/, /Type its amount/],
])(
  "in a Portuguese tenant, a reviewer whose own language is %s is refused in the right one",
  async (locale, unchanged, capped, unaccepted) => {
    const { refund, refused } = await openShop(locale);
    const { id, args } = await refund(9000);
    const edit = (amount) =>
      refused(`v1/actions/${id}/edit`, { revision: 1, args: { ...args, amount } });
    expect(await edit(9000)).toBe(unchanged);
    expect(await edit(30_000)).toMatch(capped);
    expect(await refused(`v1/actions/${id}/approve`, { revision: 1 })).toMatch(unaccepted);
  },
);

test("an admin hears in their language why no drill can be planted", async () => {
  const { site, ana, refused } = await openShop();
  const headers = { cookie: ana.cookie, "x-askfirst-console": "1" };
  await fetch(`${site.url}/console/v1/drills`, { method: "PATCH", headers, body: '{"on":true}' });
  expect(await refused("v1/drills", {})).toMatch(/^Nenhuma chamada recente/);
});
