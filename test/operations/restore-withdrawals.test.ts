import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { operator } from "../../src/people/actor.ts";
import { openDesk, refusal } from "../support/desk.ts";
import { onEachStore, scratchFolder } from "../support/stores.ts";
import { contentsOf, on, reopen, withKeysOf } from "./stores.ts";

onEachStore((newStore) => {
  /** Takes a backup, and then takes away a key, a role, a person and a customer's data. */
  async function withdrawnSinceBackup() {
    const store = await newStore();
    const { gate, admin, refund } = await openDesk(store);
    const core = coreOf(gate);
    const issue = (kind) => core.issue(operator("default", "cli"), "ana@example.com", kind);
    const key = await admin.createKey({ name: "leaked", roles: ["executor"] });
    const secrets = [
      [key.key, "http"],
      [await issue("token"), "http"],
      [await issue("session"), "console"],
    ];
    await refund(400, "maria-silva");
    await refund(400, "someone-else");
    await admin.freeze({ agent: "other", reason: "Ask maria-silva first" });
    const file = join(scratchFolder(), "gate.backup");
    await on(store, "backup", file);

    await admin.revokeKey(key.id);
    await core.write({
      actor: operator("default", "cli"),
      name: "demote",
      run({ draft, actor }) {
        const ana = { ...draft.personByEmail("ana@example.com"), roles: ["support"] };
        draft.putPerson(ana, { event: "person.changed", actor, details: {} });
      },
    });
    await admin.removePerson("ben@example.com");
    for (const subject of ["maria-silva", "ben@example.com"]) await gate.erase({ subject });
    return { store, file, secrets, target: withKeysOf(store, await newStore()) };
  }

  it("brings back no erased data, removed person or lost role", async () => {
    const { file, target } = await withdrawnSinceBackup();
    const { stdout } = await on(target, "restore", file, "--json");
    expect(JSON.parse(stdout).repeated).toEqual({ erased: 1, people: 2 });
    const gate = await reopen(target);
    expect(await gate.admin().people()).toMatchObject([
      { email: "ana@example.com", roles: ["support"] },
    ]);
    const folder = join(target.data, "keys/withdrawn");
    const records = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
    const everything = JSON.stringify([await contentsOf(target), records]);
    expect(everything).not.toMatch(/maria-silva|ben@/);
    expect(everything).toContain("someone-else");
    expect(await gate.audit.verify()).toMatchObject({ ok: true });
  });

  it("ends every credential and says so, even with keys that record nothing", async () => {
    const { file, target, secrets } = await withdrawnSinceBackup();
    rmSync(join(target.data, "keys/withdrawn"), { recursive: true, force: true });
    expect((await on(target, "restore", file)).stdout).toContain("Ended every key, token");
    const core = coreOf(await reopen(target));
    for (const [secret, channel] of secrets) {
      expect(await refusal(core.authenticate(secret, channel))).toBe("unauthorized");
    }
  });

  it("takes nothing from someone who was added again before the backup", async () => {
    const { store } = await withdrawnSinceBackup();
    await (await reopen(store)).admin().addPerson({ email: "ben@example.com", roles: ["ops"] });
    expect((await on(store, "restore --in-place")).code).toBe(0);
    expect(await (await reopen(store)).admin().people()).toHaveLength(2);
  });
});
