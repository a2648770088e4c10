import { expect, it } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { operator } from "../../src/people/actor.ts";
import { openDesk, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";

async function pagesOf(list, query) {
  const { items, next } = await list(query);
  return next === null ? [items] : [items, ...(await pagesOf(list, { ...query, cursor: next }))];
}

const sizes = (pages) => pages.map((page) => page.length);

onEachStore((newStore) => {
  const open = async () => openDesk(await newStore());

  it("pages holds, fills each page with what the caller may see, and lists a wide hold once", async () => {
    const { gate, ana, ben, propose, refund, reject } = await open();
    const asks = Array.from({ length: 205 }, (_, n) => refund(400, `c_${n}`));
    await Promise.all((await Promise.all(asks)).map((ask) => reject(ask)));
    await gate.advance(1);
    await reject(await propose("email", { to: "a@x.example, b@x.example", body: "Hi" }));

    expect(sizes(await pagesOf(ana.holds, {}))).toEqual([200, 6]);
    expect(new Set((await ana.holds()).map(({ id }) => id)).size).toBe(206);
    const newest = async (who) => (await who.holds({ order: "newest", limit: 1 })).items[0];
    expect((await newest(ana)).action.tool).toBe("email");
    expect((await newest(ben)).action.tool).toBe("refund");
    expect(sizes(await pagesOf(ben.holds, { order: "newest", limit: 150 }))).toEqual([150, 55]);
    expect(await gate.agent("other").holds({})).toEqual({ items: [], next: null });
    expect(await refusal(ana.holds({ limit: 201 }))).toBe("invalid_request");
  });

  it("pages freezes, and shows an agent only those that can stop it", async () => {
    const { admin, bot } = await open();
    await admin.freeze({ agent: "other", reason: '{"agent":"bot"}' });
    await admin.freeze({ agent: "bot2" });
    await admin.freeze({ agent: "bot" });
    await admin.freeze({ run: "r", reason: '"agent":' });
    expect(sizes(await pagesOf(admin.freezes, { limit: 3 }))).toEqual([3, 1]);
    const pages = await pagesOf(bot.freezes, { limit: 1 });
    expect(pages.map(([{ agent, run }]) => agent ?? run).sort()).toEqual(["bot", "r"]);
  });

  it("pages people, keys and incidents", async () => {
    const { gate, admin, refund, claim } = await open();
    const api = coreOf(gate).api(operator("default", "cli"));
    for (const name of ["cy", "di", "ed"]) {
      await admin.addPerson({ email: `${name}@example.com`, roles: ["ops"] });
      await admin.createKey({ name, roles: ["agent"] });
      await api.markIncident((await claim(await refund(5, name))).action.id, {});
    }
    await admin.removePerson("cy@example.com");
    const people = await pagesOf(admin.people, { limit: 2 });
    expect(people.map((page) => page.map(({ email }) => email[0]).join(""))).toEqual(["ab", "de"]);
    expect(sizes(await pagesOf(admin.keys, { limit: 2 }))).toEqual([2, 1]);
    expect(sizes(await pagesOf(api.incidents, { limit: 2 }))).toEqual([2, 1]);
  });
});
