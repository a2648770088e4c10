import { expect, test } from "vitest";
import { openDesk, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";

const [ANA, BEN, ROOT] = ["ana@example.com", "ben@example.com", "root@example.com"];
const rolesOf = async (admin, email) =>
  (await admin.people()).find((each) => each.email === email)?.roles;

onEachStore((newStore) => {
  test("adding an address that exists replaces no role, and a retry is safe", async () => {
    const { admin } = await openDesk(await newStore());
    await expect(admin.addPerson({ email: "Ben@Example.com", roles: ["ops"] })).rejects.toThrow(
      /already here, with the roles: finance.*people roles/,
    );
    await admin.addPerson({ email: BEN, roles: ["finance"] });
    expect(await rolesOf(admin, BEN)).toEqual(["finance"]);
  });

  test("a change made on a stale view neither revives a person nor undoes another change", async () => {
    const { admin } = await openDesk(await newStore());
    const stale = { roles: ["finance", "ops"], ifRoles: ["finance"] };
    await admin.changePerson(BEN, { roles: [] });
    expect(await refusal(admin.changePerson(BEN, stale))).toBe("person_changed");
    expect(await rolesOf(admin, BEN)).toEqual([]);
    await admin.removePerson(BEN);
    expect(await refusal(admin.changePerson(BEN, { roles: ["ops"] }))).toBe("person_changed");
    expect(await rolesOf(admin, BEN)).toBeUndefined();
  });

  test("a person revokes their own tokens in any letter case, and nobody else's", async () => {
    const { ben } = await openDesk(await newStore());
    expect(await refusal(ben.revokeTokens(ANA))).toBe("forbidden");
    await ben.revokeTokens("Ben@EXAMPLE.com");
    expect(await refusal(ben.whoami())).toBe("unauthorized");
  });

  test("the last admin stays, also when two step down at once", async () => {
    const { gate, admin } = await openDesk(await newStore());
    const root = await gate.person(ROOT, ["admin"]);
    expect(await refusal(root.removePerson(ROOT))).toBe("last_admin");
    expect(await refusal(admin.changePerson(ROOT, { roles: ["ops"] }))).toBe("last_admin");
    await admin.changePerson(BEN, { roles: ["admin"] });
    const both = [ROOT, BEN].map((email) => refusal(admin.changePerson(email, { roles: [] })));
    expect((await Promise.all(both)).sort()).toEqual(["last_admin", "not refused"]);
  });
});
